"""Scalars and buoyancy against exact solutions and published figures."""

import numpy as np
import pytest

import cases
from harness import ROOT
from messages import mentions
from results import force_on
from scalar_cases import centres, disc, flows, heated_cavity, plane, snapshot
from sections import section
from thermal_benchmarks import (
    AROUND_ONSET,
    HEATED_CAVITY_TOLERANCE,
    HORTMANN,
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
