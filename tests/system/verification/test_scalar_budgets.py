"""What enters, leaves and is made adds up, and van Leer's scheme makes no new extrema."""

import numpy as np
import pytest

import cases
from messages import mentions
from scalar_cases import (
    CARRYING,
    DUCT,
    centres,
    content,
    disc,
    flows,
    fluid_volumes,
    plane,
    snapshot,
)
from sections import outlet


def production(result, name):
    """Of the sources in DUCT."""
    return (fluid_volumes(result) * (0.3 * centres(result)[0] if name == "T" else 0.1)).sum()


def test_a_steady_budget_closes(flowsolve):
    result = flowsolve.run(DUCT)
    for name in ("T", "dye"):
        assert sum(flows(result.summary, name).values()) == pytest.approx(
            production(result, name), abs=1e-6
        )
    surfaces = result.summary["surfaces"]
    assert flows(result.summary, "dye")["strip"] == pytest.approx(-0.05 * surfaces["strip"]["area"])
    assert flows(result.summary, "dye")["ball"] == pytest.approx(
        0.02 * surfaces["ball"]["area"], rel=1e-4
    )
    assert flows(result.summary)["ymax"] == 0


@pytest.mark.parametrize("name", ["explicit duct", "implicit duct"])
def test_a_transient_budget_closes(flowsolve, name):
    result = flowsolve.run(CARRYING[name] | {"solver.divergence_tolerance": 1e-12})
    for scalar in ("T", "dye"):
        change = content(result, scalar) - content(result, scalar, 0)
        net = production(result, scalar) - sum(flows(result.summary["mean"], scalar).values())
        assert change == pytest.approx(net * result.summary["time"], rel=1e-10)


STIRRED = cases.cavity("23 19 1", 200, "tanh 1") | disc("rod", "0.43 0.52", 0.21)
STIRRED |= {
    "scalar.T.diffusivity": 1e-3,
    "scalar.T.initial": "300 + (x < 0.5)",
    "output.fields": "T solid",
}


def test_a_closed_box_gains_just_its_flux_whatever_the_divergence(flowsolve):
    case = STIRRED | {"solver.mode": "transient", "solver.end_time": 2, "output.every": 2}
    result = flowsolve.run(case | {"solid.rod.flux.T": 0.01, "solver.divergence_tolerance": 1e-3})
    gain = 0.01 * result.summary["surfaces"]["rod"]["area"] * 2
    assert content(result, "T") - content(result, "T", 0) == pytest.approx(gain, abs=1e-11)


def test_a_steady_scalar_without_a_given_value_keeps_its_mean(flowsolve):
    result = flowsolve.run(STIRRED | {"boundary.lid.flux.T": "1e-3*cos(pi*x)"})
    initial = 300 + (centres(result)[0] < 0.5)
    assert content(result, "T") == pytest.approx((fluid_volumes(result) * initial).sum(), rel=1e-9)
    assert np.ptp(snapshot(result, "T")[snapshot(result, "solid") < 1]) > 0.01


ROUGH = {"scalar.T.initial": "sin(1e4*(x+1)*y*z) > 0"}
CHANNEL = plane("40 16", "2.5 1 1") | {
    "fluid.kinematic_viscosity": 0.002,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "1 0 0",
    "boundary.in.value.T": "(y > 0.5) * (sin(20*t) > 0)",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solver.end_time": 2,
}
BOUNDED = {
    "vortex": cases.vortex(12) | ROUGH | {"initial.noise": 0.5, "solver.end_time": 5},
    "stretched": cases.cavity("24 24 1", 1000, "tanh 1.5")
    | ROUGH
    | {"scalar.T.diffusivity": 0.003, "boundary.lid.value.T": "x > 0.3", "solver.end_time": 1},
    "inlet": CHANNEL,
    "hot post": CHANNEL
    | ROUGH
    | disc("post", "0.7 0.53", 0.2, value_T=1)
    | {"scalar.T.diffusivity": 0.004},
    "blowing": CHANNEL | disc("post", "0.7 0.53", 0.2, value_T=1, velocity="x-0.7, y-0.53, 0"),
    "mixer": plane("24 24")
    | disc("rod", "0.5 0.47", 0.2, velocity="-5*(y-0.47), 5*(x-0.5), 0")
    | disc("cup", "0.5 0.5", 0.48, invert="yes")
    | {"fluid.kinematic_viscosity": 0.005, "scalar.T.initial": "x < 0.5", "solver.end_time": 2},
    "sphere": cases.vortex(14)
    | ROUGH
    | {"solid.ball.shape": "sphere", "solid.ball.center": "3 3.1 2.9", "solid.ball.radius": 2}
    | {"scalar.T.diffusivity": 0.1, "solver.end_time": 3},
}


@pytest.mark.parametrize("name", BOUNDED)
def test_van_leer_makes_no_new_extrema(flowsolve, name):
    case = {"solver.mode": "transient", "solver.diffusion": "explicit", "scalar.T.diffusivity": 0}
    case |= {"solver.divergence_tolerance": 1e-13, "output.every_steps": 3, "output.fields": "T"}
    result = flowsolve.run(case | BOUNDED[name])
    values = np.array([snapshot(result, "T", n) for n in range(len(result.steps_in("fields")))])
    assert -1e-11 < values.min() < 0.05
    assert 0.95 < values.max() < 1 + 1e-11
    assert np.abs(values[-1] - values[0]).max() > 0.3


def test_slivers_of_cells_set_no_limit_on_the_step(flowsolve):
    case = cases.cavity("32 32 1") | {"scalar.T.diffusivity": 0.05, "solver.diffusion": "explicit"}
    case |= {"solver.mode": "transient", "solver.max_steps": 40}
    alone, *among = (
        flowsolve.run(case | rod, "--fresh").table("history.csv")["dt"][-1]
        for rod in ({}, disc("rod", "0.5 0.5", 0.2501), disc("rod", "0.5 0.5", 0.2501, value_T=1))
    )
    assert min(among) > 0.7 * alone


@pytest.mark.parametrize("rod", [{}, disc("rod", "0.43 0.52", 0.21)])
def test_a_long_implicit_step_keeps_all_of_its_heat(flowsolve, rod):
    case = plane("32 32") | rod | {"fluid.kinematic_viscosity": 1, "scalar.T.diffusivity": 1}
    case |= {"solver.mode": "transient", "solver.dt": 100, "solver.end_time": 300}
    result = flowsolve.run(
        case | {"boundary.a.face": "xmin", "boundary.a.flux.T": 2, "output.fields": "T solid"}
    )
    assert content(result, "T") == pytest.approx(600, rel=1e-8)


def test_a_cusp_on_a_heated_floor_is_no_runaway(flowsolve):
    case = plane("32 32") | disc("rod", "0.5 0.2", 0.2) | {"fluid.kinematic_viscosity": 0.01}
    case |= {"scalar.T.diffusivity": 0.01, "boundary.a.face": "ymin", "boundary.a.flux.T": 1}
    result = flowsolve.run(
        case | {"solver.mode": "transient", "solver.end_time": 1, "output.fields": "T solid"}
    )
    assert content(result, "T") == pytest.approx(result.summary["surfaces"]["a"]["area"], rel=1e-5)


def test_a_value_on_the_wrong_outlet_is_never_called_converged(flowsolve):
    case = plane("32 32") | {
        "fluid.kinematic_viscosity": 0.01,
        "scalar.T.diffusivity": 0.01,
        "scalar.T.source": 1,
    }
    for name, face, pressure in (("a", "xmin", 0.1), ("b", "xmax", 0)):
        case |= outlet(face, name, pressure=pressure)
    assert mentions(
        flowsolve.run(case | {"boundary.b.value.T": 0}, status=3).stderr,
        "[scalar T]",
        "steady",
        "value.T",
    )
    assert sum(
        flows(flowsolve.run(case | {"boundary.a.value.T": 0}, "--fresh").summary).values()
    ) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(("source", "status"), [("x > 0.8", 3), ("x - 0.499", 3), ("x - 0.5", 0)])
def test_only_a_net_source_needs_a_value_where_fluid_enters(flowsolve, source, status):
    case = plane("16 16") | outlet("xmin", "a", pressure=0.1) | outlet("xmax", "b", pressure=0)
    case |= {"fluid.kinematic_viscosity": 0.01, "scalar.T.diffusivity": 0.01}
    case |= {"boundary.b.value.T": 0, "scalar.T.source": source}
    result = flowsolve.run(case, status=status, ranks=2)
    assert status == 0 or mentions(result.stderr, "value.T")


def test_a_steady_scalar_may_become_zero_and_keeps_the_mean_of_its_source(flowsolve):
    case = cases.cavity("32 32 1") | {"scalar.T.diffusivity": 0.01}
    assert flowsolve.run(case | {"scalar.T.initial": "x - 0.5"}).summary["steps"] < 20
    flowsolve.run(
        case | {"scalar.T.initial": "290 + x", "solver.max_steps": 0}, output="warm", status=4
    )
    assert snapshot(flowsolve.run(case, "--fresh", "--restart", "warm"), "T") == pytest.approx(
        290.5
    )


def test_an_automatic_step_follows_a_value_whatever_its_offset(flowsolve):
    case = plane("8 1") | {
        "fluid.kinematic_viscosity": 0,
        "scalar.T.diffusivity": 1e-4,
        "boundary.a.face": "xmin",
    }
    case |= {"grid.periodic": "y z", "solver.mode": "transient", "solver.end_time": 1000}
    plain, warm, exact = (
        snapshot(
            flowsolve.run(
                case
                | step
                | {"scalar.T.initial": offset, "boundary.a.value.T": f"{offset} + 5*sin(t/3)"},
                "--fresh",
            ),
            "T",
        )
        - offset
        for offset, step in ((0, {}), (293, {}), (0, {"solver.dt": 0.5}))
    )
    assert warm == pytest.approx(plain, abs=1e-9)
    assert plain == pytest.approx(exact, abs=0.01)
