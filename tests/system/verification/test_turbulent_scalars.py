"""Scalars in turbulent flow: eddy diffusion, wall functions, and buoyancy's work on the eddies."""

import numpy as np
import pytest

import turbulent_heat as heat
from killing import interrupted
from results import outcome
from scalar_cases import content, flows, snapshot
from sections import block, box_of, inlet, outlet, section, transient
from turbulent_heat import SST, TURBULENT_CARRYING

PRANDTLS = (0.7, 7, 1000)


def test_a_pipe_has_gnielinskis_heat_transfer(flowsolve):
    result = flowsolve.run(heat.pipe(1e5, PRANDTLS) | {"solver.tolerance": 1e-4})
    for prandtl in PRANDTLS:
        nusselt = heat.stanton(result, prandtl) * 1e5 * prandtl
        assert nusselt == pytest.approx(heat.gnielinski(1e5, prandtl), rel=0.1)


def plates(low, high, cells, **keys):
    """A channel from y = 0 to 2, in a box from `low` to `high`."""
    return (
        box_of(f"1 {cells} 1", f"1 {high - low} 1", 1e-5, periodic="x z", origin=f"0 {low} 0")
        | SST
        | {"fluid.bulk_velocity_x": 2 / (high - low), "solver.tolerance": 1e-6}
        | section("scalar.T", diffusivity=1e-5, **keys)
        | {"probe.wall.at": "0.5 0 0.5", "probe.middle.at": "0.5 1 0.5"}
    )


def solid_walls(shift, **keys):
    walls = block("low", "-1 -1 -1", "2 0 2") | block("high", "-1 2 -1", "2 3 2")
    return plates(-0.1 - shift, 2.1 - shift, 22, **keys) | walls


def box_walls(**keys):
    return plates(0, 2, 20, **keys) | {"boundary.low.face": "ymin", "boundary.high.face": "ymax"}


def rise(result):
    probes = result.summary["probes"]
    return probes["middle"]["T"] - probes["wall"]["T"]


def with_walls(case, kind, key, number):
    return case | {f"{kind}.{wall}.{key}.T": number for wall in ("low", "high")}


def test_neither_the_place_of_a_wall_nor_its_condition_matters(flowsolve):
    """By symmetry, the flux is 1 in each run. The probe finds the value of a wall with a flux."""
    rises = []
    for case, kind in ((box_walls(source=1), "boundary"), (solid_walls(0.03, source=1), "solid")):
        given = flowsolve.run(with_walls(case, kind, "value", 0), "--fresh")
        assert flows(given.summary)["low"] == pytest.approx(1, rel=0.01)
        rises.append(rise(given))
        cooled = flowsolve.run(with_walls(case, kind, "flux", -1), "--fresh")
        assert rise(cooled) == pytest.approx(rises[-1], rel=0.03)
    assert rises[1] == pytest.approx(rises[0], rel=0.02)


def test_conduction_between_cut_cells_is_exact(flowsolve):
    viscous = {"fluid.kinematic_viscosity": 1, "scalar.T.diffusivity": 1}
    viscous |= {"fluid.turbulence": "spalart_allmaras"}
    case = solid_walls(0.08) | viscous | {"solid.low.value.T": 1, "solid.high.value.T": 0}
    assert flows(flowsolve.run(case).summary)["high"] == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize("name", ["transient", "large eddies"])
def test_the_flows_of_a_transient_run_add_up_to_its_change(flowsolve, name):
    exact = {"scalar.T.source": 0, "solver.divergence_tolerance": 1e-10}
    result = flowsolve.run(TURBULENT_CARRYING[name] | exact)
    mean = result.summary["mean"]
    lost = content(result, "T", 0) - content(result, "T")
    assert sum(flows(mean).values()) * mean["duration"] == pytest.approx(lost, rel=1e-6)


@pytest.mark.parametrize("name", ["steady", "large eddies"])
def test_ranks_and_restarts_keep_the_bits(flowsolve, name):
    case = TURBULENT_CARRYING[name]
    interrupted(flowsolve, case, 2, ranks=3)
    whole = interrupted(flowsolve, case, 4, output="whole")
    assert outcome(interrupted(flowsolve, case, 4)) == outcome(whole)


def test_a_steady_scalar_in_an_eddy_is_as_exact_as_promised(flowsolve):
    """The flows add up to the source, and the error is within ten tolerances."""
    case = (
        box_of("36 12 1", "12 2 1", 2e-5, periodic="z")
        | SST
        | inlet("1 0 0")
        | outlet()
        | block("step", "-1 -1 -1", "1.1 0.95 2")
        | {"boundary.in.value.T": 0, "solid.step.value.T": 1, "output.fields": "T"}
        | section("boundary.roof", face="ymax")
        | {"boundary.roof.value.T": 2}
        | section("scalar.T", diffusivity=3e-6, source=1)
    )
    rough = snapshot(flowsolve.run(case | {"solver.tolerance": 1e-3}), "T")
    result = flowsolve.run(case | {"solver.tolerance": 1e-6}, "--fresh")
    assert sum(flows(result.summary).values()) == pytest.approx(24 - 1.1 * 0.95, rel=1e-5)
    assert np.abs(rough - snapshot(result, "T")).max() < 1e-2 * np.ptp(rough)


@pytest.mark.parametrize("model", ["sst", "k_epsilon"])
def test_stable_layers_damp_the_eddies_and_unstable_ones_feed_them(flowsolve, model):
    """The channel is one cell long, so no rolls can form."""
    case = box_walls(reference=0.5) | {"boundary.low.value.T": 0, "boundary.high.value.T": 1}
    case |= {"fluid.gravity": "0 -1 0", "fluid.turbulence": model, "solver.tolerance": 1e-4}
    heat_flows, energies = [], []
    for expansion in (0.05, 0, -0.05):
        result = flowsolve.run(case | {"scalar.T.expansion": expansion}, "--fresh")
        heat_flows.append(flows(result.summary)["low"])
        energies.append(result.state("turbulence_k")[0, 10, 0])
    assert heat_flows[0] < heat_flows[1] < heat_flows[2]
    assert energies[0] < 0.9 * energies[1] and energies[2] > 1.1 * energies[1]


@pytest.mark.parametrize("squared_frequency", [1, -1])
def test_homogeneous_turbulence_in_a_stratification(flowsolve, squared_frequency):
    """Without shear or walls, SST has its outer constants. With s = N^2 / Pr_t,

    d(omega)/dt = max(s, -gamma s) - beta omega^2,   d(ln k)/dt = -s / omega - beta* omega
    """
    case = (
        box_of("1 4 1", "1 1 1", 1e-5, periodic="x z")
        | SST
        | transient(dt=0.005, end_time=3)
        | section("scalar.T", diffusivity=1e-5, initial="y", reference=0.5)
        | section("boundary.ends", face="ymin ymax", type="slip")
        | {"boundary.ends.value.T": "y", "scalar.T.expansion": squared_frequency}
        | {"fluid.gravity": "0 -1 0", "initial.velocity": "1 0 0"}
        | {"output.fields": "k omega", "output.every_steps": 300}
    )
    result = flowsolve.run(case)
    stratification = squared_frequency / 0.85
    limit = np.sqrt(max(stratification, -0.44 * stratification) / 0.0828)
    times = np.linspace(0, 1.5, 1001)
    start = np.arctanh(snapshot(result, "omega", 1).mean() / limit)
    omega = limit * np.tanh(start + 0.0828 * limit * times)
    assert snapshot(result, "omega") == pytest.approx(omega[-1], rel=0.005)
    growth = np.log(snapshot(result, "k") / snapshot(result, "k", 1))
    exact = -1.5 * np.mean(stratification / omega + 0.09 * omega)
    assert growth == pytest.approx(exact, rel=0.01)


def test_cells_that_miss_a_buoyant_jet_still_pass_its_heat(flowsolve):
    height, difference, viscosity, diffusivity = 3, 20, 1.5e-5, 2.1e-5
    room = {
        "grid.cells": "20 15 1",
        "grid.size": f"4 {height} 1",
        "grid.periodic": "z",
        "fluid.kinematic_viscosity": viscosity,
        "fluid.gravity": "0 -9.81 0",
        **section(
            "scalar.T", diffusivity=diffusivity, initial=293, expansion="1/293", reference=293
        ),
        **{"boundary.hot.face": "xmin", "boundary.hot.value.T": 293 + difference / 2},
        **{"boundary.cold.face": "xmax", "boundary.cold.value.T": 293 - difference / 2},
    }
    rayleigh = 9.81 / 293 * difference * height**3 / (viscosity * diffusivity)
    heat_flow = flowsolve.run(room).summary["surfaces"]["cold"]["scalar_flow"]["T"]
    nusselt = heat_flow / (diffusivity * difference)
    assert nusselt == pytest.approx(0.046 * rayleigh ** (1 / 3), rel=0.2)  # MacGregor & Emery 1969
