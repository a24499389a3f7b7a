"""Scalars and buoyancy against exact solutions and published figures."""

import numpy as np
import pytest

import cases
from harness import ROOT
from messages import mentions
from results import force_on
from scalar_cases import centres, disc, flows, heated_cavity, plane, snapshot
from sections import section, transient
from thermal_benchmarks import (
    AROUND_ONSET,
    HEATED_CAVITY_TOLERANCE,
    HORTMANN,
    LAYER,
    ONSET_RAYLEIGH,
    ONSET_TOLERANCE,
    PIPE_NUSSELT,
    PIPE_TOLERANCE,
    growth_rate,
    heated_cavity_figures,
    heated_layer,
    heated_pipe,
    pipe_nusselts,
)


def orders(errors):
    return np.log2(np.array(errors[:-1]) / np.array(errors[1:]))


@pytest.mark.parametrize("rayleigh", HORTMANN)
def test_the_heated_cavity(flowsolve, rayleigh):
    result = flowsolve.run(heated_cavity(rayleigh))
    found = heated_cavity_figures(result)
    assert found == pytest.approx(HORTMANN[rayleigh], rel=HEATED_CAVITY_TOLERANCE)
    assert result.summary["steps"] <= 40


def test_the_heated_cavity_in_si_units(flowsolve):
    viscosity, diffusivity, expansion = 1.55e-5, 1.55e-5 / 0.71, 1 / 298
    side = (1e5 * viscosity * diffusivity / (9.81 * expansion * 10)) ** (1 / 3)
    case = heated_cavity(1e5, 48) | {
        "grid.size": f"{side} {side} 1",
        "fluid.kinematic_viscosity": viscosity,
        "fluid.density": 1.18,
        "fluid.gravity": "0 -9.81 0",
        "scalar.T.diffusivity": diffusivity,
        "scalar.T.expansion": expansion,
        "scalar.T.reference": 298,
        "boundary.hot.value.T": 303,
        "boundary.cold.value.T": 293,
    }
    result, plain = flowsolve.run(case), flowsolve.run(heated_cavity(1e5, 48), output="plain")
    assert 0.01 < side < 0.1
    nusselt = flows(result.summary)["cold"] / (10 * diffusivity)
    assert nusselt == pytest.approx(flows(plain.summary)["cold"], rel=1e-5)
    assert result.summary["steps"] <= plain.summary["steps"] + 2


def test_the_tolerance_is_about_a_scalars_error(flowsolve):
    case = cases.cavity("48 48 1") | {"scalar.T.diffusivity": 1e-3, "boundary.lid.value.T": "300+x"}
    exact = snapshot(flowsolve.run(case | {"solver.tolerance": 1e-10}, output="exact"), "T")
    result = flowsolve.run(case | {"solver.tolerance": 1e-4})
    assert 0 < np.abs(snapshot(result, "T") - exact).max() < 1e-3
    assert result.table("history.csv")["residual_T"][-1] < 1e-2


def test_the_onset_of_rayleigh_benard_convection(flowsolve):
    rates = [growth_rate(flowsolve.run(heated_layer(ra), "--fresh")) for ra in AROUND_ONSET]
    assert rates[0] < 0 < rates[1]
    assert np.interp(0, rates, AROUND_ONSET) == pytest.approx(ONSET_RAYLEIGH, rel=ONSET_TOLERANCE)


@pytest.mark.parametrize("mode", ["steady", "transient"])
def test_a_stable_stratification_stays_at_rest(flowsolve, mode):
    case = (
        plane("21 30", "2 1 1") | LAYER | {"grid.spacing_x": "tanh 1", "grid.spacing_y": "tanh 2"}
    )
    case |= {"scalar.T.expansion": -1e8, "scalar.T.initial": "1 - y"}
    case |= {"solver.mode": mode, "solver.max_steps": 5 if mode == "steady" else 200}
    result = flowsolve.run(case)
    free_fall = 1e4
    assert np.abs(snapshot(result, "velocity")).max() < 1e-12 * free_fall
    assert snapshot(result, "T") == pytest.approx(1 - centres(result)[1], abs=1e-11)


def test_an_internal_wave_has_its_frequency(flowsolve):
    """With equal wave numbers along and across gravity, that is N / sqrt(2)."""
    case = plane("32 32") | {"fluid.kinematic_viscosity": 0, "fluid.gravity": "0 -2 0"}
    case |= {"boundary.all.face": "xmin xmax ymin ymax", "boundary.all.type": "slip"}
    case |= {"scalar.T.diffusivity": 0, "scalar.T.expansion": 4, "scalar.T.reference": 0}
    case |= {"scalar.T.initial": "y + 1e-5*cos(pi*x)*sin(pi*y)", "scalar.T.convection": "central"}
    case |= {"solver.mode": "transient", "solver.end_time": 3, "probe.a.at": "0.1 0.5 0.5"}
    table = flowsolve.run(case).table("probes.csv")
    exact = 2e-5 * np.cos(0.1 * np.pi) * np.sin(2 * table["time"])
    assert table["a_v"] == pytest.approx(exact, abs=2e-7)


UPRIGHT = plane("32 4") | {"grid.periodic": "y z", "fluid.gravity": "0 -1 0"}
UPRIGHT |= {"fluid.kinematic_viscosity": 1, "boundary.sides.face": "xmin xmax"}
UPRIGHT |= section("scalar.T", diffusivity=1, expansion=3, reference=0.5)
UPRIGHT |= {"boundary.sides.value.T": "x"}


@pytest.mark.parametrize("solver", [{}, transient(end_time=2)])
def test_two_buoyancies_add_up_in_an_upright_slot(flowsolve, solver):
    """v'' = -(3 (x - 1/2) - 2 x), and v is 0 at the walls."""
    salt = section("scalar.salt", diffusivity=2, expansion=-1, reference=30)
    result = flowsolve.run(UPRIGHT | salt | solver | {"boundary.sides.value.salt": "30 + 2*x"})
    x = result.points("v")[0]
    assert result.state("v") == pytest.approx(x * (1 - x) * (2 * x - 7) / 12, abs=3e-4)


def test_a_mean_buoyancy_that_nothing_resists_has_no_steady_flow(flowsolve):
    """Between slip faces v' = 3 x (1 - x) / 2, if the reference is the mean."""
    case = UPRIGHT | {"boundary.sides.type": "slip"}
    result = flowsolve.run(case)
    x = result.points("v")[0]
    assert result.state("v") == pytest.approx(0.75 * x**2 - 0.5 * x**3 - 0.125, abs=3e-4)
    lighter = case | {"scalar.T.reference": 0}
    refusal = flowsolve.run(lighter, "--fresh", status=3, ranks=2).stderr
    assert mentions(refusal, "buoyancy", 1.5, "bulk_velocity_y")
    held = flowsolve.run(lighter | {"fluid.bulk_velocity_y": 0}, "--fresh")
    assert held.summary["driving_acceleration"] == pytest.approx([0, -1.5, 0], abs=1e-5)


def test_a_solid_bears_the_buoyancy_of_the_fluid_that_it_heats(flowsolve):
    case = plane("24 24") | {"grid.periodic": "x y z", "fluid.gravity": "0 -1 0"}
    case |= section("scalar.T", diffusivity=0.1, expansion=1, reference=0.5)
    case |= {"fluid.kinematic_viscosity": 0.1} | disc("rod", "0.5 0.47", 0.2, value_T=2)
    result = flowsolve.run(case)
    lift = 1.5 * result.summary["fluid_volume"]
    assert force_on(result, "rod") == pytest.approx([0, lift, 0], abs=1e-5)


def test_the_heated_pipe(flowsolve):
    nusselts = pipe_nusselts(flowsolve.run(heated_pipe()))
    assert nusselts == pytest.approx([PIPE_NUSSELT] * 4, rel=PIPE_TOLERANCE)


def test_the_heated_cylinder_has_the_nusselt_number_that_its_file_gives(flowsolve):
    case = (ROOT / "inputs/heated_cylinder.ini").read_text()
    result = flowsolve.run(case, "--set", "constants.n=16")
    assert -flows(result.summary)["cylinder"] * 20 * 0.7 / np.pi == pytest.approx(2.45, rel=0.01)


def manufactured(cells, convection):
    """T = sin(2x) exp(y) in an even stream that passes all four sides of a stretched grid."""
    case = plane(f"{cells} {cells}") | {"grid.spacing_x": "tanh 1", "grid.spacing_y": "tanh_min 1"}
    case |= {"fluid.kinematic_viscosity": 1, "solver.tolerance": 1e-9}
    case |= {"scalar.T.diffusivity": 0.1, "scalar.T.convection": convection}
    case |= {"scalar.T.source": "(2*cos(2*x) + (0.3 - 0.5)*sin(2*x))*exp(y)"}
    case |= {"boundary.all.face": "xmin xmax ymin ymax", "boundary.all.type": "inlet"}
    return case | {"boundary.all.velocity": "1 -0.5 0", "boundary.all.value.T": "sin(2*x)*exp(y)"}


@pytest.mark.parametrize("convection", ["central", "quick"])
def test_second_order_in_space(flowsolve, convection):
    errors = []
    for cells in (32, 64, 128):
        result = flowsolve.run(manufactured(cells, convection), "--fresh")
        x, y, _ = centres(result)
        errors.append(np.abs(snapshot(result, "T") - np.sin(2 * x) * np.exp(y)).max())
    assert orders(errors).min() > 1.9


@pytest.mark.parametrize("convection", ["central", "quick"])
def test_second_order_in_three_dimensions_with_a_flux(flowsolve, convection):
    """T = sin(x + z - t) cos(y), between a wall with its value and one with its flux."""
    errors = []
    for cells in (12, 24):
        case = {
            "grid.cells": f"{cells} {cells} {cells}",
            "grid.size": "2*pi 1 2*pi",
            "grid.periodic": "x z",
        }
        case |= {
            "fluid.kinematic_viscosity": 0,
            "initial.velocity": "1+y, 0, -0.5",
            "grid.spacing_y": "tanh 1",
        }
        case |= {"solver.mode": "transient", "solver.end_time": 0.5, "solver.dt": 0.3 / cells}
        case |= {
            "scalar.T.diffusivity": 0.2,
            "scalar.T.convection": convection,
            "scalar.T.initial": "sin(x+z)*cos(y)",
        }
        case |= {"scalar.T.source": "((y-0.5)*cos(x+z-t) + 0.6*sin(x+z-t))*cos(y)"}
        case |= {"boundary.a.face": "ymin", "boundary.a.value.T": "sin(x+z-t)"}
        case |= {"boundary.b.face": "ymax", "boundary.b.flux.T": "-0.2*sin(x+z-t)*sin(1)"}
        result = flowsolve.run(case, "--fresh")
        x, y, z = centres(result)
        errors.append(np.abs(snapshot(result, "T") - np.sin(x + z - 0.5) * np.cos(y)).max())
    assert orders(errors).min() > 1.9


@pytest.mark.parametrize(("diffusion", "order"), [("explicit", 2.9), ("implicit", 1.9)])
def test_the_order_in_time(flowsolve, diffusion, order):
    """A wave whose decay and speed on this grid are known exactly."""
    case = plane("16 1", "2*pi 1 1") | {"grid.periodic": "x y z", "initial.velocity": "1 0 0"}
    case |= {
        "fluid.kinematic_viscosity": 0,
        "scalar.T.diffusivity": 0.3,
        "scalar.T.convection": "central",
    }
    case |= {"solver.mode": "transient", "solver.end_time": 1, "solver.diffusion": diffusion}
    case |= {"scalar.T.initial": "sin(x)", "solver.divergence_tolerance": 1e-10}
    width, errors = np.pi / 8, []
    for dt in (0.05, 0.025, 0.0125):
        result = flowsolve.run(case | {"solver.dt": dt}, "--fresh")
        decay = np.exp(-0.3 * (2 - 2 * np.cos(width)) / width**2)
        exact = decay * np.sin(centres(result)[0] - np.sin(width) / width)
        errors.append(np.abs(snapshot(result, "T") - exact).max())
    assert orders(errors).min() > order


def annulus(cells, inner):
    """T = log(r) + x / r^2, about a centre that is off the grid's."""
    case = plane(f"{cells} {cells}", "2.1 2.1 1", "-1.03 -1.06 0") | {
        "fluid.kinematic_viscosity": 1
    }
    case |= {"scalar.T.diffusivity": 2, "output.fields": "T solid", "solver.tolerance": 1e-8}
    case |= disc("outer", "0 0", 1, invert="yes", value_T="log(x^2+y^2)/2 + x/(x^2+y^2)")
    return case | disc("inner", "0 0", 0.4, **inner) | {"probe.wall.at": "0.24 0.32 0.5"}


INNER = {"value": {"value_T": "log(0.4) + x/0.16"}, "flux": {"flux_T": "-2*(1/0.4 - x/0.4^3)"}}


@pytest.mark.parametrize("inner", INNER)
def test_conduction_between_cylinders_is_second_order(flowsolve, inner):
    errors = []
    for cells in (32, 64, 128, 256):
        result = flowsolve.run(annulus(cells, INNER[inner]), "--fresh")
        x, y, _ = centres(result)
        error = snapshot(result, "T") - np.log(x**2 + y**2) / 2 - x / (x**2 + y**2)
        errors.append(np.sqrt(np.mean(error[snapshot(result, "solid") < 0.4] ** 2)))
        assert result.summary["steps"] < 15
    assert orders(errors).mean() > 1.85
    assert flows(result.summary)["inner"] == pytest.approx(4 * np.pi, rel=5e-4)
    assert result.summary["probes"]["wall"]["T"] == pytest.approx(np.log(0.4) + 1.5, abs=2e-3)


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_a_transient_run_settles_on_the_same_flow_of_heat(flowsolve, diffusion):
    case = annulus(48, INNER["value"]) | {"solver.mode": "transient", "solver.end_time": 0.25}
    del case["solver.tolerance"]
    result = flowsolve.run(case | {"solver.diffusion": diffusion, "fluid.kinematic_viscosity": 0})
    assert flows(result.summary)["inner"] == pytest.approx(4 * np.pi, rel=3e-3)


def test_the_eddy_diffusivity(flowsolve):
    """At the centre of plane strain, a parabola rises at twice the diffusivity."""
    case = {
        "grid.cells": "9 9 9",
        "grid.size": "9 9 9",
        "grid.origin": "-4.5 -4.5 -4.5",
        "grid.periodic": "z",
    }
    case |= {
        "fluid.kinematic_viscosity": 0,
        "fluid.turbulence": "vreman",
        "initial.velocity": "x -y 0",
    }
    case |= {"boundary.all.face": "xmin xmax ymin ymax", "boundary.all.type": "inlet"}
    case |= {"boundary.all.velocity": "x -y 0", "boundary.all.value.T": "z^2"}
    case |= {
        "scalar.T.diffusivity": 0.01,
        "scalar.T.turbulent_prandtl": 0.5,
        "scalar.T.initial": "z^2",
    }
    case |= {"solver.mode": "transient", "solver.dt": 1e-3, "solver.max_steps": 1}
    rise = snapshot(flowsolve.run(case), "T")[4, 4, 4]
    assert rise == pytest.approx(2e-3 * (0.01 + 0.07 / np.sqrt(2) / 0.5), rel=1e-6)
