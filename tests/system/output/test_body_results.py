"""Results of solids that have patches, parts, sheets and wires."""

import math

import numpy as np
import pytest

from messages import mentions, suggestion
from result_cases import every_quantity, quantities
from sections import block, box_of, cylinder, inlet, outlet, section, transient
from stl_files import cube_triangles, obj_file
from thin_cases import SLIP_SIDES

STREAM = box_of("24 16 1", "3 2 1", 0.1, periodic="z") | inlet("1 0 0") | outlet() | SLIP_SIDES
STREAM |= {"scalar.T.diffusivity": 0.1, "boundary.in.value.T": 0}


@pytest.fixture
def car(flowsolve):
    parts = {
        b"body": cube_triangles((0.93, 0.8, -1), (1.9, 1.3, 2)),
        b"wheel 1": cube_triangles((1.03, 0.53, -1), (1.3, 0.9, 2)),
        b"wheel 2": cube_triangles((1.52, 0.45, -1), (1.8, 0.9, 2)),
    }
    (flowsolve.directory / "car.obj").write_bytes(obj_file(parts))
    return STREAM | {"solid.car.file": "car.obj", "solid.car.flux.T": 1}


def patch(name, **keys):
    return section(f"boundary.{name}", on="car", **keys)


@pytest.mark.parametrize("turbulence", ["none", "sst"])
def test_a_wall_patch_that_changes_nothing_changes_no_result(flowsolve, car, turbulence):
    case = car | {"fluid.turbulence": turbulence} | transient(max_steps=5, dt=0.02)
    case |= every_quantity(["car", "body"], ["T"])
    case |= {"result.rear.value": '"wheel 2".force_x', "result.warm.value": '"wheel 2".mean.T'}
    plain = flowsolve.run(case, output="plain").summary["results"]
    case |= patch("wheels", part="wheel*") | patch("roof", where="y > 1.29")
    case |= {"boundary.wheels.flux.T": 1, "boundary.roof.flux.T": 1}
    patched = flowsolve.run(case)
    results = patched.summary["results"]
    for name, value in plain.items():  # Where two parts meet, a cell is divided only roughly.
        slack = 1e-9 if name.startswith("car") else 0.01 * plain["car_force_x"]
        assert results[name] == pytest.approx(value, rel=0.02, abs=slack), name
    assert results["car_frontal_area_x"] == pytest.approx(0.85, rel=1e-6)
    assert mentions(patched.stdout, "on car", f"{results['car_force_x']:.6g}")
    parts = patched.summary["surfaces"]["car"]["parts"].values()
    assert sum(part["force"][0] for part in parts) == pytest.approx(results["car_force_x"])
    assert flowsolve.run(case, ranks=3, output="three").summary["results"] == results


def test_a_solid_has_its_slip_patches_but_not_its_openings(flowsolve, car):
    case = car | transient(max_steps=3) | patch("roof", where="y > 1.29", type="slip")
    case |= patch("jet", part="wheel 2", type="inlet", flow_rate=0.1)
    case |= {"boundary.jet.value.T": 0}
    case |= quantities("car.force_y", "car.area", "car.flow_rate")
    case |= {"result.blown.value": '-car."wheel 2".flow_rate'}
    summary = flowsolve.run(case).summary
    rest, roof = summary["surfaces"]["car"], summary["surfaces"]["roof"]
    assert summary["results"] == pytest.approx(
        {
            "car_force_y": rest["force"][1] + roof["force"][1],
            "car_area": rest["area"] + roof["area"],
            "car_flow_rate": 0,
            "blown": 0.1,
        }
    )
    both = flowsolve.run(case | {"boundary.jet.part": "wheel*"}, "--check", "--fresh", status=2)
    assert mentions(both.stderr, "wheel 2", suggestion("jet.flow_rate"))


def test_wires_and_sheets_cast_shadows_that_do_not_count_twice(flowsolve):
    wires = [(0.53, 1.53), (1.53, 1.53), (0.53, 0.53), (2.53, 0.92)]
    level = "max(abs(y - 0.1 - 0.5*x) - 1e-4, abs(x - 1.6) - 0.3)"
    for x, y in wires:
        level = f"min({level}, sqrt((x - {x})^2 + (y - {y})^2) - 0.01)"
    case = STREAM | transient(max_steps=0) | section("solid.rig", shape="formula", level=level)
    case |= cylinder("lone", "2.53 0.33 0", 0.004)
    case |= quantities("rig.frontal_area_x", "lone.frontal_area_y")
    areas = flowsolve.run(case).summary["results"].values()
    assert list(areas) == pytest.approx([0.3 + 2 * 0.02, 0.008], rel=5e-3)


@pytest.mark.parametrize("diffusivity", [0.1, 1e-3])
def test_a_wire_with_the_flux_of_a_warm_one_is_as_warm(flowsolve, diffusivity):
    case = STREAM | cylinder("wire", "1.03 0.98 0", 0.01) | block("sill", "1 -1 -1", "1.1 0.7 2")
    case |= {"scalar.T.diffusivity": diffusivity} | quantities("wire.mean.T", "wire.flow.T")
    warm = flowsolve.run(case | {"solid.wire.value.T": 1}, output="warm").summary["results"]
    flux = -warm["wire_flow_T"] / (2 * math.pi * 0.01)
    heated = flowsolve.run(case | {"solid.wire.flux.T": flux}).summary["results"]
    assert np.array([warm["wire_mean_T"], heated["wire_mean_T"]]) == pytest.approx(1, rel=0.05)


@pytest.mark.parametrize("turbulence", ["none", "sst"])
def test_a_moving_patch_on_a_wire_has_the_loads_of_a_wire_of_its_own(flowsolve, turbulence):
    fixed, moving = (f"sqrt((x - 1.03)^2 + (y - {y})^2) - 0.01" for y in (0.62, 1.41))
    case = STREAM | {"fluid.turbulence": turbulence} | transient(max_steps=3, dt=0.02)
    case |= section("solid.car", shape="formula", level=fixed)
    case |= quantities(*(f"spoke.{name}" for name in ("force_x", "force_y", "area", "flow.T")))
    keys = {"velocity": "3 1 0", "value.T": 1}
    apart = case | section("solid.spoke", shape="formula", level=moving, **keys)
    joined = case | {"solid.car.level": f"min({fixed}, {moving})"}
    joined |= patch("spoke", where="y > 1", **keys)
    expected = flowsolve.run(apart, output="apart").summary["results"]
    assert expected["spoke_force_x"] < 0
    assert flowsolve.run(joined).summary["results"] == pytest.approx(expected, rel=1e-6)


def test_a_wheel_that_is_sunk_into_a_still_road_makes_no_fluid(flowsolve):
    case = STREAM | {"grid.cells": "48 32 1"} | block("road", "-1 -1 -1", "4 0.3 2")
    case |= cylinder("wheel", "1.2 0.55 0", 0.3, velocity="-3*(y - 0.55), 3*(x - 1.2), 0")
    case |= section("slice.cut", normal="x", at=1.1)
    case |= quantities("cut.flow_rate", "out.flow_rate", "road.force_y", "wheel.force_y")
    results = flowsolve.run(case).summary["results"]
    assert [results["cut_flow_rate"], results["out_flow_rate"]] == pytest.approx([1.7, 1.7], 1e-5)
    assert max(abs(results["road_force_y"]), abs(results["wheel_force_y"])) < 10


def test_a_piston_in_a_still_pipe_moves_the_fluid_that_it_displaces(flowsolve):
    case = box_of("12 16 16", "0.75 1 1", 0.1) | outlet() | quantities("out.flow_rate")
    case |= cylinder("pipe", "0 0.51 0.49", 0.4, axis="x", invert="yes")
    case |= block("piston", "-1 -1 -1", "0.33 2 2", velocity="1 0 0")
    case |= quantities("piston.flow_rate", "pipe.flow_rate")
    flows = list(flowsolve.run(case).summary["results"].values())
    assert flows == pytest.approx(math.pi * 0.4**2 * np.array([1, -1, 0]), rel=1e-3)
