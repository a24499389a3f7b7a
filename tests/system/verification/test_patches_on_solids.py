"""Inlets, outlets, slip patches and walls that lie on solids, and outlets with a flow rate."""

import math
import re

import h5py
import numpy as np
import pytest

from killing import interrupted
from messages import mentions, suggestion
from patch_cases import (
    ACROSS,
    ALONG,
    BUSY_KINDS,
    DRAINED,
    FED,
    PIPE_FLOW,
    busy_pipe,
    channel,
    measured,
    patch,
    pipe,
    tube_parts,
)
from results import force_on, net_flow, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, transient
from stl_files import cube_triangles, obj_file

UNIT_FLOW = FED | {"boundary.in.flow_rate": 1}


def of(result, name, figure="flow_rate"):
    return surfaces(result)[name][figure]


def drop(result):
    return of(result, "in", "mean_pressure") - of(result, "out", "mean_pressure")


def test_a_slanted_pipe_has_the_flow_of_poiseuille(flowsolve):
    case = pipe(flowsolve.directory, 12, 2, 0.05) | FED | DRAINED
    case |= {"boundary.out.pressure": 7, "probe.in.at": "0 0 0"}
    case |= section("scalar.T", diffusivity=0.01, source=1) | {"boundary.in.value.T": 2}
    case |= {"result.loss.value": "in.total_pressure - out.total_pressure"}
    result = flowsolve.run(case)
    assert of(result, "in") == pytest.approx(-PIPE_FLOW, rel=1e-14)
    assert abs(net_flow(result)) < 1e-6
    assert of(result, "out", "area") == pytest.approx(PIPE_FLOW, rel=0.005)
    assert of(result, "out", "mean_pressure") == pytest.approx(7, abs=1e-4)
    assert drop(result) == pytest.approx(32 * 0.05 * 2, rel=0.03)
    assert result.summary["results"]["loss"] == pytest.approx(32 * 0.05 * 2, rel=0.04)
    assert result.summary["probes"]["in"]["u"] == pytest.approx(2 * 3 / math.sqrt(14), rel=0.03)
    assert np.linalg.norm(sum(force_on(result, name) for name in surfaces(result))) < 0.03
    carried = sum(of(result, name, "scalar_flow")["T"] for name in ("in", "out"))
    assert carried == pytest.approx(result.summary["fluid_volume"], rel=1e-5)


@pytest.mark.parametrize("viscosity", [1, 0.01])
def test_pressures_drive_a_slanted_channel(flowsolve, viscosity):
    driven = section("boundary.in", type="outlet", pressure=36 * viscosity)
    result = flowsolve.run(channel(20, viscosity) | driven | DRAINED)
    assert of(result, "out") == pytest.approx(1, rel=0.02)


def test_a_pressure_accelerates_a_plug_between_slip_patches(flowsolve):
    case = channel(20, 0.01) | DRAINED | section("boundary.in", type="outlet", pressure="6*t")
    case |= patch("sides", "duct", where=f"abs({ACROSS}) > 0.49999", type="slip")
    result = flowsolve.run(case | transient(end_time=1, dt=0.02))
    assert of(result, "out") == pytest.approx(1, rel=0.01)
    assert mentions(result.stdout, "sides: slip")
    assert result.summary["pressure_cycles_per_step"] < 9


def test_a_measured_waveform_passes_exactly(flowsolve):
    (flowsolve.directory / "pulse.csv").write_text("time;flow\r\n0;0\r\n0,2;1\r\n0,6;-0,5\r\n")
    case = (
        channel(10, 0.05)
        | UNIT_FLOW
        | DRAINED
        | transient(end_time=0.55, divergence_tolerance=1e-10)
    )
    case |= {"table.pulse.file": "pulse.csv", "boundary.in.flow_rate": "table(pulse, t)"}
    result = flowsolve.run(case | {"result.out.value": "out.flow_rate", "output.history_every": 1})
    rows = result.table("results.csv")
    assert rows["out"] == pytest.approx(
        np.interp(rows["time"], [0, 0.2, 0.6], [0, 1, -0.5]), abs=1e-7
    )


def test_a_wall_patch_has_its_own_velocity_and_scalar(flowsolve):
    case = box_of("4 24 1", "1 1.2 1", 1, origin="0 -0.113 0", periodic="x z")
    case |= block("gap", "-1 0 -1", "2 1 2", invert="yes") | {"solid.gap.value.T": 0}
    case |= patch("belt", "gap", where="y > 0.5", velocity="2 0 0") | {"boundary.belt.value.T": 3}
    result = flowsolve.run(case | {"scalar.T.diffusivity": 1})
    assert [force_on(result, name)[0] for name in ("gap", "belt")] == pytest.approx(
        [2, -2], rel=1e-4
    )
    assert of(result, "belt", "scalar_flow")["T"] == pytest.approx(-3, rel=1e-4)


def test_a_wall_patch_has_its_own_roughness(flowsolve):
    case = box_of("1 24 1", "1 1.2 1", 1e-5, origin="0 -0.113 0", periodic="x z")
    case |= {"fluid.bulk_velocity_x": 1, "fluid.turbulence": "sst"}
    floor = block("floor", "-1 -1 -1", "2 0 2")
    apart = flowsolve.run(
        case | floor | block("top", "-1 1 -1", "2 2 2", roughness=0.01), output="a"
    )
    case |= block("floor", "-1 0 -1", "2 1 2", invert="yes")
    patched = flowsolve.run(case | patch("top", "floor", where="y > 0.5", roughness=0.01))
    for name in ("floor", "top"):
        assert force_on(patched, name)[0] == pytest.approx(force_on(apart, name)[0], rel=1e-4)


def test_a_power_law_fluid_between_two_pressures(flowsolve):
    case = channel(20, 1) | DRAINED | section("boundary.in", type="outlet", pressure=6 * 8**0.5)
    del case["fluid.kinematic_viscosity"]
    case |= section("fluid", density=1, viscosity_model="power_law", consistency=1, flow_index=0.5)
    assert of(flowsolve.run(case), "out") == pytest.approx(1, rel=0.03)


def test_a_turbulent_channel_enters_developed(flowsolve):
    result = flowsolve.run(channel(20, 1e-5, length=6) | UNIT_FLOW | DRAINED)
    assert result.summary["turbulence"] == "sst"
    dean = 0.073 * 1e5**-0.25
    assert force_on(result, "duct") @ [0.8, 0.6, 0] / 6 == pytest.approx(dean, rel=0.08)
    assert drop(result) == pytest.approx(6 * dean, abs=0.01)


@pytest.mark.parametrize("solver", [{}, transient(end_time=0.02)], ids=["steady", "transient"])
def test_an_outlet_of_the_box_takes_its_flow_rate(flowsolve, solver):
    case = box_of("48 16 1", "3 1 1", 0.1, periodic="z") | outlet("xmin", "in") | solver
    case |= outlet(flow_rate=1, name="out")
    result = flowsolve.run(case)
    assert (of(result, "out"), of(result, "in")) == pytest.approx((1, -1), rel=1e-5)
    if not solver:
        assert drop(result) == pytest.approx(36 * 0.1, rel=0.015)


def test_the_flow_divides_as_the_resistances_say(flowsolve):
    """Fluid is blown in at the middle of a channel, and one end has the pressure 36."""
    case = channel(10, 1, length=6) | DRAINED | section("boundary.in", type="outlet", pressure=36)
    case |= patch("feed", "duct", where=f"abs({ALONG} - 3) < 0.3", type="inlet", flow_rate=2)
    by_pressure = flowsolve.run(case, output="pressure")
    assert of(by_pressure, "out") - of(by_pressure, "in") == pytest.approx(1, rel=0.05)
    metered = {"boundary.in.pressure": 0, "boundary.in.flow_rate": of(by_pressure, "in")}
    assert drop(flowsolve.run(case | metered)) == pytest.approx(36, rel=0.01)


def test_a_slanted_outlet_has_the_head_of_its_fluid(flowsolve):
    case = channel(10, 0.1) | UNIT_FLOW | DRAINED | {"probe.p.at": "2.4 1.5 0.5"}
    level = flowsolve.run(case, output="level").summary["probes"]["p"]
    case |= {"fluid.acceleration": "0 -30 0", "fluid.gravity": "0 -10 0", "boundary.in.value.T": 1}
    case |= section("scalar.T", diffusivity=1, expansion=1, reference=0)
    heavy = flowsolve.run(case).summary["probes"]["p"]
    assert (heavy["u"], heavy["v"]) == pytest.approx((level["u"], level["v"]), abs=0.005)
    assert heavy["p"] - level["p"] == pytest.approx(20 * 0.3, abs=20 * 0.01)


@pytest.mark.parametrize("end", [2, 2.25])
def test_a_cap_may_lie_in_a_face_of_the_box(flowsolve, end):
    (flowsolve.directory / "tube.obj").write_bytes(obj_file(tube_parts((1, 0, 0), 2)))
    case = box_of(f"{round(8 * end)} 12 12", f"{end} 1.1 1.1", 0.1, origin="0 -0.55 -0.55")
    case |= section("solid.tube", file="tube.obj", invert="yes") | FED | DRAINED
    result = flowsolve.run(
        case | patch("in", "tube", part="feed end") | patch("out", "tube", part="d*")
    )
    assert [of(result, name, "area") for name in ("in", "out")] == pytest.approx(
        [PIPE_FLOW] * 2, 0.005
    )
    assert drop(result) == pytest.approx(32 * 0.1 * 2, rel=0.04)
    with h5py.File(result.newest("fields")) as file:
        on_axis = file["velocity"][6, 6, :16, 0]
    assert on_axis == pytest.approx(on_axis[8], rel=0.02)


@pytest.mark.parametrize("kind", BUSY_KINDS)
def test_the_bits_are_the_same_on_three_ranks_and_after_a_restart(flowsolve, kind):
    case, status = busy_pipe(flowsolve.directory, kind), 4 * (kind == "steady")
    whole = flowsolve.run(case, output="whole", status=status)
    interrupted(flowsolve, case, 2, ranks=3)
    assert measured(flowsolve.run(case, status=status)) == measured(whole)


def test_the_listed_ends_of_an_open_tube_take_patches_and_are_then_no_holes(flowsolve):
    case = pipe(flowsolve.directory, 6, 6, 0.1, (4, 1, 0))
    case = {key: value for key, value in case.items() if not key.startswith("boundary")}
    parts = tube_parts((4, 1, 0), 6)
    del parts[b"drain end"]
    (flowsolve.directory / "tube.obj").write_bytes(re.sub(rb"(?m)^g .*", b"", obj_file(parts)))
    listed = flowsolve.run(case, "--check")
    assert mentions(listed.stderr, "1 hole")
    ends = dict(re.findall(r"(\w+) end of area 0.785.*\n#\s+where = (.*)", listed.stdout))
    assert listed.stdout.count("end of area") == 2
    case["fluid.dynamic_viscosity"] = case.pop("fluid.kinematic_viscosity")
    case["fluid.density"] = 2
    case |= patch("in", "tube", where=ends["flat"], type="inlet", flow_rate=1)
    case |= patch("out", "tube", where=ends["open"], type="outlet")
    result = flowsolve.run(case | transient(max_steps=0))
    areas = [surfaces(result)[name]["area"] for name in ("in", "out")]
    assert areas == pytest.approx([math.pi / 4] * 2, rel=0.03)
    assert "hole" not in result.stderr


ROUND = box_of("8 8 1", "2 2 1", 1, origin="-1 -1 0", periodic="z") | cylinder("rod", "0 0 0", 0.5)
BLOWING = ROUND | outlet() | patch("a", "rod", type="inlet", flow_rate=1)
REFUSED = {
    "no such solid": (BLOWING | {"boundary.a.on": "rods"}, ["rods", suggestion("rod")]),
    "face and on": (BLOWING | {"boundary.a.face": "xmin"}, ["face", "on"]),
    "neither": (ROUND | {"boundary.a.type": "slip"}, ["face", "on", "missing"]),
    "part on the box": (ROUND | outlet(part="a"), ["part", "on"]),
    "no parts": (BLOWING | {"boundary.a.part": "top"}, ["part", "rod", "where"]),
    "nothing picked": (BLOWING | {"boundary.a.where": "x > 0.6"}, ["[boundary a]", "rod", "where"]),
    "on a wire": (
        ROUND | cylinder("wire", "0.8 0.8 0", 0.01) | patch("a", "wire", type="slip"),
        ["[boundary a]", "[solid wire]", "finer"],
    ),
    "bent": (BLOWING | {"boundary.a.profile": "developed"}, ["profile", "flat"]),
    "no way out": (ROUND | patch("a", "rod", type="inlet", flow_rate=1), ["no way out"]),
    "rate and pressure": (ROUND | outlet(flow_rate=1, pressure=2), ["flow_rate", "pressure"]),
    "all metered": (ROUND | inlet("1 0 0") | outlet(flow_rate=1), ["every outlet", "flow_rate"]),
    "inviscid": (
        BLOWING | transient(max_steps=1) | {"fluid.kinematic_viscosity": 0},
        ["viscosity"],
    ),
    "backflow's value": (
        ROUND
        | patch("a", "rod", type="outlet")
        | {"scalar.T.diffusivity": 1, "boundary.a.value.T": 1},
        ["value.T", "backflow"],
    ),
}


def test_an_inlet_on_a_wire_is_refused_by_the_name_of_its_part(flowsolve):
    parts = {
        b"hub": cube_triangles((-0.5, -0.5, -1), (0, 0, 2)),
        b"spoke": cube_triangles((0.6, 0.6, -1), (0.62, 0.62, 2)),
    }
    (flowsolve.directory / "rod.obj").write_bytes(obj_file(parts))
    case = {key: value for key, value in BLOWING.items() if not key.startswith("solid")}
    result = flowsolve.run(case | {"solid.rod.file": "rod.obj"}, "--check", status=2)
    assert mentions(result.stderr, "[boundary a]", "wire", "spoke")


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_done_is_refused(flowsolve, name):
    case, terms = REFUSED[name]
    assert mentions(flowsolve.run(case, "--check", status=2).stderr, *terms)


def test_a_part_is_picked_by_any_of_its_names(flowsolve):
    case = pipe(flowsolve.directory, 4, 2, 1) | FED | DRAINED
    refused = flowsolve.run(case | {"boundary.out.part": "Drain"}, "--check", status=2)
    assert mentions(refused.stderr, "'Drain'", "'drain end'", "'wall'")
    ends = flowsolve.run(case | {"boundary.out.part": "wall, *rain*"})
    assert of(ends, "out", "area") == pytest.approx(2.25 * math.pi, rel=0.05)
    again = flowsolve.run((ends.folder / "resolved_case.txt").read_text(), output="again")
    assert again.digest == ends.digest
