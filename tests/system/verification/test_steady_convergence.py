"""`converged` means it, and ordinary steady cases converge."""

import numpy as np
import pytest

from cases import cavity
from results import surfaces
from sections import LAMINAR, box_of, cylinder, inlet, outlet, section, transient
from steady_cases import distance, solve

# Every family; fins, narrowings and jets that need a safer method; and dye at a high Peclet number.
SEEDS = [0, 4, 8, 13, 26, 90, 101, 121, 141, 156]


@pytest.mark.parametrize("seed", SEEDS)
def test_an_ordinary_case_converges_to_within_ten_tolerances(flowsolve, seed):
    outcome = solve(flowsolve, seed)
    assert outcome.status == "converged" and outcome.cycles < 50
    assert outcome.tolerances < 10


def channel(cells, viscosity, **keys):
    """Plane Poiseuille flow whose speed in the middle is 1, on the grid too."""
    case = box_of(cells, "2 2 2", viscosity, origin="0 -1 0", periodic="x z", **keys) | LAMINAR
    return case | {"fluid.acceleration": f"2*{viscosity}, 0, 0", "probe.mid.at": "1 0 1"}


@pytest.mark.parametrize("tolerance", [1e-3, 1e-6, 1e-10])
@pytest.mark.parametrize(("cells", "viscosity"), [("16 16 16", 1e-3), ("8 24 8", 1e-5)])
def test_poiseuille_flow_has_its_speed(flowsolve, cells, viscosity, tolerance):
    summary = flowsolve.run(channel(cells, viscosity) | {"solver.tolerance": tolerance}).summary
    assert summary["probes"]["mid"]["u"] == pytest.approx(1, abs=tolerance)
    assert summary["steps"] < 10


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5])
def test_a_slow_mode_is_not_taken_for_convergence(flowsolve, tolerance):
    """From another flow, the general cycles must find it: only viscosity acts on the error."""
    case = channel("8 12 1", 1e-3)
    flowsolve.run(case | {"fluid.acceleration": "4e-3 0 0"}, output="faster")
    summary = flowsolve.run(
        case | {"initial.from": "faster", "solver.tolerance": tolerance}
    ).summary
    assert summary["probes"]["mid"]["u"] == pytest.approx(1, abs=10 * tolerance)
    assert 1 < summary["steps"] < 100


def test_a_held_flow_through_a_pipe_has_the_pressure_drop_of_poiseuille(flowsolve):
    case = box_of("6 32 32", "1 1.2 1.2", 1e-4, origin="0 -0.6 -0.6", periodic="x") | LAMINAR
    case |= cylinder("pipe", "0 0 0", 0.5, "x", invert="yes")
    summary = flowsolve.run(case | {"fluid.bulk_velocity_x": "pi/4/1.44"}).summary
    assert summary["driving_acceleration"][0] == pytest.approx(32e-4, rel=0.01)
    assert summary["steps"] < 10


def wavy_channel(**fluid):
    """Re is 1e4. The mean walls are at y = -0.9 and 1, and waves as short as the box are stable."""
    case = box_of("16 16 1", "2 2 2", 1e-4, origin="0 -1 0", periodic="x z") | LAMINAR
    case |= section("solid.wall", shape="formula", level="y + 0.9 - 0.01*sin(pi*x)")
    return case | section("fluid", **fluid) | {"probe.mid.at": "1 0 1"}


def solve_nearly_parallel(flowsolve, case):
    result = flowsolve.run(case)
    tighter = flowsolve.run(case | {"solver.tolerance": 1e-9}, output="tighter")
    assert result.summary["steps"] < 100
    assert distance(result, tighter, case) < 1e-5
    return result.summary


@pytest.mark.parametrize("spanwise", [0, 0.5])
def test_a_slightly_wavy_channel_has_nearly_the_speed_of_poiseuille(flowsolve, spanwise):
    """Between flat walls, u = (1 - y) (y + 0.9)."""
    case = wavy_channel(acceleration=f"2e-4, 0, 2e-4*{spanwise}")
    probe = solve_nearly_parallel(flowsolve, case)["probes"]["mid"]
    assert [probe["u"], probe["w"]] == pytest.approx([0.9, 0.9 * spanwise], rel=3e-3)


def test_a_held_flow_through_a_wavy_channel_has_nearly_the_drop_of_poiseuille(flowsolve):
    summary = solve_nearly_parallel(flowsolve, wavy_channel(bulk_velocity_x="1.9^3/12"))
    assert summary["driving_acceleration"][0] == pytest.approx(2e-4, rel=0.02)


def test_a_slightly_wavy_pipe_has_nearly_the_speed_of_poiseuille(flowsolve):
    case = box_of("8 12 12", "2 2 2", 1e-4, origin="0 -1 -1", periodic="x") | LAMINAR
    case |= section("solid.wall", shape="formula", level="0.9 + 0.01*sin(pi*x) - sqrt(y^2+z^2)")
    summary = flowsolve.run(
        case | {"fluid.acceleration": "4e-4 0 0", "probe.mid.at": "1 0 0"}
    ).summary
    assert summary["probes"]["mid"]["u"] == pytest.approx(0.81, rel=0.01)
    assert summary["steps"] < 100


def test_a_wavy_channel_has_the_same_bits_on_two_ranks(flowsolve):
    case = wavy_channel(bulk_velocity_x=0.6) | {"solver.tolerance": 1e-3}
    alone, shared = (flowsolve.run(case, "--fresh", ranks=n).summary["digest"] for n in (1, 2))
    assert alone == shared


@pytest.mark.parametrize(("peclet", "source"), [(1600, 0), (16000, 0), (5000, -1e-11)])
def test_the_core_of_an_eddy_is_uniform_whatever_the_start(flowsolve, peclet, source):
    """By the theorem of Prandtl and Batchelor."""
    case = cavity("48 48 1") | section("scalar.T", diffusivity=f"1/(48*{peclet})", source=source)
    case |= {"boundary.lid.value.T": 1} | section("boundary.floor", face="ymin", **{"value.T": 0})
    fields = []
    for initial in (0, 1, "1 - exp(-20*((x-0.6)^2 + (y-0.7)^2))"):
        result = flowsolve.run(case | {"scalar.T.initial": initial}, "--fresh")
        assert result.summary["steps"] < 30
        fields.append(result.state("scalars/T"))
        assert np.ptp(fields[-1][24:35, 30:39]) < 1e-5
        flows = [surface["scalar_flow"]["T"] for surface in surfaces(result).values()]
        assert abs(sum(flows)) < 1e-4 * max(flows)
    assert np.ptp(fields, axis=0).max() < 2e-5


def test_creeping_flow_through_a_narrowing_has_the_drop_that_it_settles_on(flowsolve):
    case = box_of("64 16 1", "4 1 1", 1, origin="-2 -0.5 -0.5", periodic="z") | outlet()
    case |= section("boundary.in", face="xmin", type="inlet", flow_rate=0.01)
    case |= section("solid.wall", shape="formula", level="0.48 - 0.37*exp(-x^2/0.25) - abs(y)")
    steady = flowsolve.run(case, output="steady")
    settled = flowsolve.run(case | transient(end_time=1.5))
    drops = [surfaces(result)["in"]["mean_pressure"] for result in (steady, settled)]
    assert drops[0] == pytest.approx(drops[1], rel=1e-4)
    assert steady.summary["steps"] < 15


def test_a_tank_drains_through_a_small_hole(flowsolve):
    case = box_of("16 16 16", "1 1 1", 1e-4) | inlet("1/64 0 0")
    result = flowsolve.run(case | outlet(where="abs(y-0.5) < 0.0625 && abs(z-0.5) < 0.0625"))
    assert surfaces(result)["out"]["flow_rate"] == pytest.approx(1 / 64, rel=1e-5)
    assert result.summary["steps"] < 50


def test_a_flow_converges_alike_in_either_direction(flowsolve):
    case = box_of("48 16 1", "3 1 1", 5e-3, periodic="z")
    forth = flowsolve.run(case | inlet("y < 0.5, 0, 0") | outlet(), output="forth")
    back = flowsolve.run(case | inlet("-(y < 0.5), 0, 0", "xmax") | outlet("xmin"))
    assert np.abs(forth.state("u") + back.state("u")[::-1]).max() < 2e-5
    assert abs(forth.summary["steps"] - back.summary["steps"]) <= 3


def test_a_tolerance_below_rounding_is_not_claimed(flowsolve):
    summary = flowsolve.run(cavity("12 12 1") | {"solver.tolerance": 1e-20}, status=4).summary
    assert summary["reason"] == "rounding" and summary["steps"] < 100


def test_a_run_that_begins_far_too_fast_finds_poiseuille_flow(flowsolve):
    case = channel("8 16 8", 1e-3)
    flowsolve.run(case | {"fluid.acceleration": "0.09 0 0"}, output="faster")
    summary = flowsolve.run(case, "--restart", "faster").summary
    assert summary["probes"]["mid"]["u"] == pytest.approx(1, abs=1e-5)


def obstructed_channel(speed, height, viscosity):
    case = box_of("48 16 1", f"{4 * height} {height} 1", viscosity, periodic="z")
    case |= inlet(f"{speed} 0 0") | outlet()
    return case | cylinder("c", f"{1.5 * height} {height / 2} 0", 0.3 * height)


@pytest.mark.parametrize(("speed", "height", "viscosity"), [(1e-4, 1e-3, 10), (1e-9, 10, 1e-4)])
def test_creeping_flow_has_one_drag_in_any_units(flowsolve, speed, height, viscosity):
    """That of Stokes is a multiple of viscosity times speed."""
    plain = flowsolve.run(obstructed_channel(1, 1, 1e4), output="plain")
    result = flowsolve.run(obstructed_channel(speed, height, viscosity))
    drags = [surfaces(run)["c"]["force"][0] for run in (plain, result)]
    assert drags[1] / (viscosity * speed) == pytest.approx(drags[0] / 1e4, rel=1e-3)
    assert surfaces(result)["out"]["flow_rate"] == pytest.approx(speed * height, rel=1e-5)


def heated_layer(viscosity, diffusivity, lift, floor, lid):
    case = box_of("32 32 1", "1 1 1", viscosity, periodic="z") | {"fluid.gravity": "0 -1 0"}
    case |= section("scalar.T", diffusivity=diffusivity, expansion=lift, reference=floor)
    case |= section("boundary.floor", face="ymin", **{"value.T": floor})
    return case | section("boundary.lid", face="ymax", **{"value.T": lid})


def test_a_tank_of_water_that_is_warm_above_rests_in_layers(flowsolve):
    result = flowsolve.run(heated_layer(1e-6, 1.4e-7, 2e-3, 290, 300))
    height = result.points("p")[1]
    assert np.abs(result.state("scalars/T") - (290 + 10 * height)).max() < 1e-5
    assert np.abs(result.state("v")).max() < 1e-9


@pytest.mark.parametrize("prandtl", [1e4, 1e20])
def test_a_roll_in_a_very_viscous_layer_has_the_published_heat_flow(flowsolve, prandtl):
    """Case 1a of Blankenbach et al. 1989: Ra = 1e4, and Nu = 4.884."""
    case = heated_layer(prandtl, 1, 1e4 * prandtl, 1, 0)
    case |= {"scalar.T.initial": "1 - y + 0.01*cos(pi*x)*sin(pi*y)"}
    case |= section("boundary.sides", face="xmin xmax")
    case |= {f"boundary.{name}.type": "slip" for name in ("floor", "lid", "sides")}
    flow = surfaces(flowsolve.run(case))["lid"]["scalar_flow"]["T"]
    assert flow == pytest.approx(4.884, rel=0.02)


def test_water_under_the_atmosphere_rests_and_lifts_a_body(flowsolve):
    case = box_of("24 24 1", "1 1 1", 1e-6, periodic="z") | outlet("ymax", pressure=101325)
    case |= {"fluid.density": 1000, "fluid.acceleration": "0 -9.81 0"}
    result = flowsolve.run(case | cylinder("c", "0.5 0.4 0", 0.2))
    assert surfaces(result)["c"]["force"][1] == pytest.approx(9810 * np.pi * 0.04, rel=1e-3)
    assert np.abs(result.state("v")).max() < 1e-8
