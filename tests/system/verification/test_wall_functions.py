"""Steady RANS flows with wall functions, against published friction and conservation."""

import math

import numpy as np
import pytest

from killing import interrupted
from messages import mentions
from rans_cases import CHANNELS, channel, colebrook, pipe, sloping_channel
from results import everything, force_on, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section
from turbulent_cases import turbulent_case


@pytest.mark.parametrize("model", ["sst", "spalart_allmaras"])
@pytest.mark.parametrize("y_plus", [1, 100])
def test_a_channel_has_the_simulated_friction(flowsolve, model, y_plus):
    result = flowsolve.run(channel(flowsolve.directory, 5200, y_plus) | {"fluid.turbulence": model})
    assert force_on(result, "wall")[0] == pytest.approx(CHANNELS[5200][1], rel=0.05)
    assert result.summary["y_plus"]["wall"]["mean"] == pytest.approx(y_plus, rel=0.03)
    assert result.summary["steps"] < 50


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_pipe_has_colebrooks_friction_by_default(flowsolve, precision):
    case = pipe(1e5, 1e-3) | {"solver.precision": precision, "solver.tolerance": 1e-4}
    summary = flowsolve.run(case).summary
    assert (summary["turbulence"], summary["status"]) == ("sst", "converged")
    factor = 8 / math.pi * summary["surfaces"]["wall"]["force"][0]
    assert factor == pytest.approx(colebrook(1e5, 1e-3), rel=0.06)


def test_a_slanted_wall_has_no_form_drag_and_a_smooth_stress(flowsolve):
    summary = flowsolve.run(sloping_channel(1 / 2, 0.3) | {"solver.tolerance": 1e-3}).summary
    stress = summary["wall_shear_stress"]["wall"]
    assert stress["mean"] == pytest.approx(CHANNELS[5200][1] / 2, rel=0.06)
    assert stress["std"] < 0.03 * stress["mean"]


def test_a_wall_through_the_grids_nodes_has_the_drag_of_one_beside_them(flowsolve):
    case = box_of("40 60 1", "2 3 1", 1e-5, periodic="z") | inlet("0.8 0.6 0") | outlet()
    case |= section("solid.wall", shape="formula", level="0.5 - abs(0.8*y - 0.6*x)")
    case |= {"fluid.turbulence": "sst", "solver.tolerance": 1e-3}
    through, beside = (
        force_on(flowsolve.run(case | {"grid.origin": f"-0.51 {y} 0"}, "--fresh"), "wall")[0]
        for y in (-1.22, -1.217)
    )
    assert through == pytest.approx(beside, rel=0.05)


def test_the_flow_behind_a_roofs_edge_needs_no_fallback(flowsolve):
    """The wind hardly rises or falls just ahead of the edge."""
    case = section("grid", cell_size=6, size="300 100 100", origin="-100 0 0", around="tower")
    case |= {"fluid.kinematic_viscosity": 1.5e-5} | block("tower", "0 -10 0", "20 10 39")
    case |= inlet("0.86*log(1 + z/0.03), 0, 0") | outlet()
    case |= section("boundary.sky", face="ymin ymax zmax", type="slip")
    result = flowsolve.run(case | {"solver.tolerance": 1e-4})
    assert not mentions(result.stdout, "going on with")


def test_the_flow_between_baffles_of_one_cell_converges(flowsolve):
    """Each baffle lies inside the cells of the coarse levels."""
    case = box_of("96 32 1", "3 1 1", 1e-5, periodic="z") | inlet("1 0 0") | outlet()
    case |= block("low", "0.52 -1 -1", "0.545 0.7 2") | block("high", "1.02 0.3 -1", "1.045 2 2")
    assert flowsolve.run(case | {"solver.max_steps": 150}).summary["status"] == "converged"


def test_the_torque_passes_from_a_turning_cylinder_to_the_one_around_it(flowsolve):
    case = (
        box_of("80 80 1", "4.2 4.2 1", 1e-6, origin="-2.1 -2.1 0", periodic="z")
        | cylinder("drum", "0 0 0", 2, invert="yes")
        | cylinder("shaft", "0 0 0", 1, velocity="-y, x, 0")
    )
    loads = surfaces(flowsolve.run(case | {"solver.tolerance": 1e-3}))
    assert loads["drum"]["torque"][2] == pytest.approx(-loads["shaft"]["torque"][2], rel=0.05)


def test_the_torque_about_a_body_does_not_depend_on_the_origin(flowsolve):
    torques = []
    for height in (0, 64):
        case = box_of("48 24 1", "4 2 1", 1e-5, origin=f"-1 {height - 1} 0", periodic="z")
        case |= inlet("1 0 0") | outlet() | {"fluid.turbulence": "sst", "solver.max_steps": 6}
        case |= section("solid.pod", shape="formula", level=f"x^2 + 9*(y - {height})^2 - 0.3")
        pod = surfaces(flowsolve.run(case, "--fresh", status=None))["pod"]
        torques.append((pod["torque"][2] + height * pod["force"][0]) / pod["force"][0])
    assert torques[1] == pytest.approx(torques[0], abs=1e-3)


def test_the_walls_take_all_of_the_driving_force(flowsolve):
    """But for the transposed stress, which is left out next to walls."""
    case = (
        box_of("36 20 1", "2 1 1", 1e-5, periodic="x z")
        | {"fluid.acceleration": "0.02 0 0", "fluid.turbulence": "sst"}
        | block("rib", "0.41 -1 -1", "0.63 0.17 2")
        | cylinder("rod", "1.3 0.55 0", 0.14)
    )
    result = flowsolve.run(case)
    total = sum(load["force"][0] for load in surfaces(result).values())
    assert total == pytest.approx(0.02 * result.summary["fluid_volume"], rel=0.02)


@pytest.mark.parametrize("seed", [4, 9, 13, 14, 21, 45])
def test_ordinary_cases_converge_and_to_their_tolerance(flowsolve, seed):
    case = turbulent_case(seed)
    loose = flowsolve.run(case | {"solver.tolerance": 1e-3})
    rough = loose.state("u")
    tight = flowsolve.run(case)
    assert tight.summary["status"] == "converged" and tight.summary["steps"] < 80
    assert np.abs(rough - tight.state("u")).max() < 1e-2 * np.abs(rough).max()


def test_loads_that_only_swing_are_reported_as_their_mean_and_spread(flowsolve):
    case = turbulent_case(182) | {"grid.cells": "52 20 1", "probe.middle.at": "1 0 0"}
    case["result.square.value"] = "middle.u^2"
    whole = flowsolve.run(case, output="whole")
    summary = whole.summary
    assert summary["status"] == "stationary"
    history = whole.table("probes.csv")["middle_u"][-summary["spread"]["cycles"] :]
    assert len(history) >= 50
    assert summary["probes"]["middle"]["u"] == pytest.approx(history.mean(), rel=1e-9)
    assert summary["spread"]["probes"]["middle"]["u"] == pytest.approx(history.std(), rel=1e-6)
    assert summary["spread"]["surfaces"]["body0"]["force"][0] > 0
    assert summary["results"]["square"] == pytest.approx((history**2).mean(), rel=1e-9)
    assert summary["spread"]["results"]["square"] == pytest.approx((history**2).std(), rel=1e-6)

    interrupted(flowsolve, case, summary["steps"] - 30)
    resumed = flowsolve.run(case)
    assert everything(resumed) == everything(whole)
    assert resumed.summary["spread"] == summary["spread"]

    more = case | {"probe.added.at": "0.5 0 0"}
    sampled = flowsolve.run(more, "--restart", whole.folder, output="sampled").summary
    assert sampled["probes"]["middle"] == summary["probes"]["middle"]
    assert sampled["spread"]["probes"]["added"]["u"] is None
    assert math.isfinite(sampled["probes"]["added"]["u"])

    longer = flowsolve.run(case | {"result.late.value": "middle.u"})
    assert longer.summary["status"] == "stationary"
    late = longer.table("results.csv")["late"][-50:]
    assert longer.summary["results"]["late"] == pytest.approx(late.mean(), rel=1e-9)


def test_eddies_that_nothing_limits_are_no_solution(flowsolve):
    case = {
        "grid.cells": "16 16 1",
        "grid.size": "1 1 1",
        "grid.periodic": "x y z",
        "fluid.kinematic_viscosity": 1e-6,
        "fluid.acceleration": "sin(2*pi*y), 0, 0",
        "fluid.turbulence": "k_epsilon",
    }
    assert mentions(flowsolve.run(case, status=4).stderr, "eddy viscosity", "wale")
