"""The surfaces of solids: their shape, their values, their integrals and their files."""

import h5py
import numpy as np
import pytest

import flowpost
from messages import mentions
from results import fingerprints, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, sphere, stl, transient
from solid_cases import OBSTRUCTED
from stl_files import binary_stl, cube_triangles
from thin_cases import THIN

STREAM = box_of("24 14 14", "2 1 1", 0.02) | inlet("1 0 0") | outlet()
ROUGHLY = {"solver.tolerance": 1e-3}
HEAT = {"scalar.T.diffusivity": 0.03, "boundary.in.value.T": 300, "scalar.T.initial": 300}
BALL = sphere("body", "0.7 0.52 0.47", 0.26)
TURBULENT = {"fluid.kinematic_viscosity": 1e-5, "fluid.turbulence": "sst"}
BRIEF = transient(max_steps=3)
TILTED = stl("body", "cube.stl", rotate="17 28 39", translate="0.8 0.5 0.5")


def areas_of(surface):
    return np.linalg.norm(surface.area_vectors, axis=1)


def integral(surface, values):
    return areas_of(surface) @ values[surface.triangles].mean(axis=1)


def adjustment(result, name):
    with h5py.File(result.newest(f"surfaces/{name}")) as file:
        return file.attrs["adjustment"]


def write_cube(flowsolve, *halves):
    shells = [cube_triangles([-half] * 3, [half] * 3) for half in halves]
    (flowsolve.directory / "cube.stl").write_bytes(binary_stl(np.concatenate(shells)))


def assert_integrals_match(result, name, *patches):
    surface = flowpost.surface(result.folder, name)
    reported = [surfaces(result)[part] for part in (name, *patches)]
    at_centroids = {key: of[surface.triangles].mean(axis=1) for key, of in surface.fields.items()}
    forces = at_centroids["wall_shear_stress"] * areas_of(surface)[:, None]
    forces -= at_centroids["pressure"][:, None] * surface.area_vectors
    torque = np.cross(surface.points[surface.triangles].mean(axis=1), forces).sum(axis=0)
    for found, load in ((forces.sum(axis=0), "force"), (torque, "torque")):
        wanted = np.sum([part[load] for part in reported], axis=0)
        assert np.linalg.norm(found - wanted) < 0.01 * np.linalg.norm(wanted)
    for scalar in reported[0]["scalar_flow"]:
        flow = sum(part["scalar_flow"][scalar] for part in reported)
        assert integral(surface, surface.fields[f"flux.{scalar}"]) == pytest.approx(-flow)
    return surface


BODIES = {
    "laminar": BALL | ROUGHLY | HEAT | {"solid.body.value.T": 350, "fluid.density": 3},
    "eddies": BALL | BRIEF | TURBULENT | {"fluid.turbulence": "wale"},
    "absolute": BALL | BRIEF | {"boundary.out.pressure": 1e5, "solver.precision": "single"},
    "spinning": BALL | BRIEF | {"solid.body.velocity": "4*(0.52 - y), 4*(x - 0.7), 0"},
    "rans": TILTED | TURBULENT | HEAT | BRIEF | {"solid.body.flux.T": "1 + x"},
    "on_the_floor": block("body", "0.5 0.3 -1", "1 0.7 0.4") | ROUGHLY | TURBULENT,
    "joined": BALL | BRIEF | cylinder("rod", "0.75 0.5 0.5", 0.13),
}


@pytest.mark.parametrize("name", BODIES)
def test_the_integrals_are_the_reported_loads_with_little_adjustment(flowsolve, name):
    write_cube(flowsolve, 0.22)
    result = flowsolve.run(STREAM | BODIES[name])
    surface = assert_integrals_match(result, "body")
    assert adjustment(result, "body") < 0.1
    along = np.einsum("ij,ij->i", surface.fields["wall_shear_stress"], surface.normals)
    assert np.abs(along).max() < 1e-12
    if "y_plus" in result.summary:
        mean = integral(surface, surface.fields["y_plus"]) / areas_of(surface).sum()
        assert mean == pytest.approx(result.summary["y_plus"]["body"]["mean"], rel=0.03)


def test_a_hollow_cube_at_an_angle_has_its_exact_outside_and_its_buoyancy(flowsolve):
    write_cube(flowsolve, 0.22, 0.11)
    case = box_of("24 14 14", "2 1 1", 1) | TILTED | transient(max_steps=1, dt=1e-3)
    result = flowsolve.run(case | {"fluid.acceleration": "0 0 -10", "fluid.density": 2})
    surface = assert_integrals_match(result, "body")
    assert areas_of(surface).sum() == pytest.approx(6 * 0.44**2, rel=0.01)
    assert np.abs(surface.area_vectors.sum(axis=0)).max() < 1e-12
    head = surface.fields["pressure"] + 20 * surface.points[:, 2]
    assert np.std(head) < 20 / 14 / 8  # An eighth of the rise across a cell


@pytest.mark.parametrize("model", [{}, TURBULENT], ids=["laminar", "turbulent"])
def test_a_developed_pipe_flow_is_even_all_round(flowsolve, model):
    case = box_of("3 20 20", "0.2 1.2 1.2", 0.1, periodic="x") | model
    case |= cylinder("pipe", "0 0.61 0.58", 0.5, "x", invert="yes") | {
        "fluid.acceleration": "1 0 0"
    }
    case |= section("scalar.T", diffusivity=0.1, source=1) | {"solid.pipe.value.T": 7}
    surface = flowpost.surface(flowsolve.run(case | {"solver.tolerance": 1e-4}).folder, "pipe")
    assert np.hypot(*(surface.points[:, 1:] - [0.61, 0.58]).T) == pytest.approx(0.5, rel=2e-3)
    assert surface.fields["wall_shear_stress"][:, 0] == pytest.approx(0.25, rel=0.05)
    assert surface.fields["flux.T"] == pytest.approx(-0.25, rel=0.05)
    assert set(surface.fields["T"]) == {7}
    y_plus = 0.5 * 0.03 / case["fluid.kinematic_viscosity"]
    assert surface.fields["y_plus"] == pytest.approx(y_plus, rel=0.03)


def test_a_turning_cylinder_has_couettes_stress_and_the_temperature_of_its_flux(flowsolve):
    case = box_of("40 40 1", "2.2 2.2 1", 1, periodic="z", origin="-1.09 -1.12 0")
    case |= cylinder("outer", "0 0 0", 1, invert="yes") | {"solid.outer.value.T": 0}
    case |= cylinder("inner", "0 0 0", 0.5, velocity="-y, x, 0") | {"solid.inner.flux.T": 3}
    result = flowsolve.run(case | {"scalar.T.diffusivity": 2})
    inner, outer = (flowpost.surface(result.folder, name) for name in ("inner", "outer"))
    assert inner.values("wall_shear_stress") == pytest.approx(8 / 3, rel=0.05)
    assert outer.values("wall_shear_stress") == pytest.approx(2 / 3, rel=0.05)
    assert inner.fields["T"] == pytest.approx(0.75 * np.log(2), rel=0.01)
    assert inner.fields["flux.T"] == pytest.approx(3, rel=0.005)


def test_a_heated_wall_in_turbulent_flow_has_the_temperature_of_a_probe_on_it(flowsolve):
    case = box_of("2 24 1", "1 1.2 1", 1e-5, periodic="x z") | TURBULENT
    case |= block("floor", "-1 -1 -1", "2 0.17 2") | {"fluid.acceleration": "0.01 0 0"}
    case |= {"scalar.T.diffusivity": 1.4e-5, "solid.floor.flux.T": 1, "probe.on.at": "0.5 0.17 0.5"}
    result = flowsolve.run(case | {"boundary.top.face": "ymax", "boundary.top.value.T": 0})
    found = flowpost.surface(result.folder, "floor").fields["T"]
    assert found == pytest.approx(result.summary["probes"]["on"]["T"], rel=0.01)


def write_sheet(flowsolve):
    square = cube_triangles([0, -0.25, -0.2], [0, 0.25, 0.2])[:2]
    (flowsolve.directory / "sheet.stl").write_bytes(binary_stl(square))


@pytest.mark.parametrize(
    ("model", "rotate", "most"),
    [({}, "10 0 25", 0.05), (TURBULENT, "10 0 25", 0.1), (TURBULENT, "0 0 0", 0.05)],
)
def test_a_sheet_has_two_sides_that_bear_the_force_on_its_edges(flowsolve, model, rotate, most):
    write_sheet(flowsolve)
    case = STREAM | BRIEF | HEAT | model | {"solid.body.value.T": 301}
    result = flowsolve.run(case | stl("body", "sheet.stl", rotate=rotate, translate="0.7 0.5 0.5"))
    surface = assert_integrals_match(result, "body")
    assert adjustment(result, "body") < most
    is_front = surface.area_vectors[:, 0] < 0
    sides = areas_of(surface)[is_front].sum(), areas_of(surface)[~is_front].sum()
    assert sides == pytest.approx((0.2, 0.2), rel=0.04)
    pressure = surface.fields["pressure"][surface.triangles].mean(axis=1)
    assert np.percentile(pressure[is_front], 25) > np.percentile(pressure[~is_front], 75)


def test_a_wire_is_a_tube_that_is_as_warm_as_its_flux_makes_it(flowsolve):
    case = STREAM | HEAT | ROUGHLY | cylinder("body", "0.7 0.52 0.5", 0.004)
    held = flowsolve.run(case | {"solid.body.value.T": 301}, output="held")
    surface = assert_integrals_match(held, "body")
    assert areas_of(surface).sum() == pytest.approx(0.008 * np.pi, rel=1e-3)
    assert adjustment(held, "body") < 0.1
    flux = -surfaces(held)["body"]["scalar_flow"]["T"] / (0.008 * np.pi)
    heated = flowpost.surface(flowsolve.run(case | {"solid.body.flux.T": flux}).folder, "body")
    assert np.mean(heated.fields["T"]) == pytest.approx(301, abs=0.05)


def test_the_form_drag_of_a_strut_is_no_shear_on_it_or_on_its_body(flowsolve):
    across = "(x - 0.7)^2 + (y - 0.52)^2"
    level = f"min(sqrt({across} + (z - 0.47)^2) - 0.26, sqrt({across}) - 0.02)"
    case = STREAM | TURBULENT | BRIEF | section("solid.body", shape="formula", level=level)
    result = flowsolve.run(case)
    assert mentions(result.stderr, "wire")
    surface = assert_integrals_match(result, "body")
    shear = surface.values("wall_shear_stress")
    # A cylinder's laminar shear peaks at about 3 U^2 / sqrt(Re). Its drag, as shear, is 0.16 U^2.
    assert shear.max() < 3 / np.sqrt(0.04 / 1e-5)
    assert adjustment(result, "body") < 0.02


def test_each_patch_has_its_own_surface_and_a_solid_includes_its_walls(flowsolve):
    case = box_of("24 12 12", "2 1 1", 0.1) | section("scalar.T", diffusivity=0.1) | ROUGHLY
    case |= cylinder("pipe", "1 0.5 0.5", 0.4, "x", length=1.7, invert="yes")
    case |= section("boundary.in", on="pipe", where="x < 0.1501", type="inlet", flow_rate=0.5)
    case |= section("boundary.out", on="pipe", where="x > 1.8499", type="outlet")
    case |= section("boundary.band", on="pipe", where="abs(x - 1) < 0.31")
    result = flowsolve.run(case | {"boundary.in.value.T": 0, "boundary.band.value.T": 1})
    areas = {"pipe": 0.8 * 1.7, "band": 0.8 * 0.62, "in": 0.16, "out": 0.16}
    for name, area in areas.items():
        found = areas_of(flowpost.surface(result.folder, name)).sum()
        assert found == pytest.approx(np.pi * area, rel=0.01)
    for name, *patches in (("pipe", "band"), ("band",), ("in",)):
        assert_integrals_match(result, name, *patches)
        assert adjustment(result, name) < 0.25


def test_a_wall_in_a_periodic_face_is_written_once(flowsolve):
    case = box_of("8 8 8", "1 1 1", 1, periodic="x y z") | {"fluid.acceleration": "1 0 0"}
    result = flowsolve.run(case | block("body", "0 0.25 0.25", "0.5 0.75 0.75") | BRIEF)
    assert areas_of(assert_integrals_match(result, "body")).sum() == pytest.approx(1.5, rel=1e-4)


@pytest.mark.parametrize(
    "case",
    [
        OBSTRUCTED["explicit"] | {"grid.cells": "21 12 11"},
        STREAM | BALL | TURBULENT | HEAT | {"solid.body.value.T": 1} | BRIEF,
        THIN["turbulent"],
    ],
    ids=["laminar", "turbulent", "thin"],
)
def test_the_files_are_the_same_on_three_ranks_and_across_a_restart(flowsolve, case):
    solids = " ".join({key.split(".")[1] for key in case if key.startswith("solid.")})
    case = case | {"output.surfaces": solids, "output.every_steps": 2, "solver.max_steps": 4}
    whole = flowsolve.run(case, output="whole")
    flowsolve.run(case | {"solver.max_minutes": 1e-9}, status=None)
    parts = flowsolve.run(case, ranks=3)
    assert fingerprints(parts.folder / "surfaces") == fingerprints(whole.folder / "surfaces")
    for name in solids.split():
        assert parts.steps_in(f"surfaces/{name}") == [0, 2, 4]
        assert_integrals_match(parts, name)


def test_a_surface_that_threads_share_is_the_same_as_on_one(flowsolve):
    case = STREAM | transient(max_steps=1) | {"grid.cells": "48 24 24"}
    case |= cylinder("pipe", "1 0.5 0.5", 0.4, "x", invert="yes")
    one, three = (flowsolve.run(case, threads=n, output=f"on_{n}") for n in (1, 3))
    assert len(flowpost.surface(one.folder, "pipe").points) > 2000  # POINTS_WORTH_THREADS
    assert fingerprints(three.folder / "surfaces") == fingerprints(one.folder / "surfaces")


def test_the_key_chooses_the_solids_and_other_files_are_left_alone(flowsolve):
    case = STREAM | BALL | sphere("other", "1.5 0.5 0.5", 0.2) | sphere("away", "9 9 9", 1)
    case |= transient(max_steps=1) | {"output.every_steps": 1}
    folder = (result := flowsolve.run(case)).folder / "surfaces"
    assert sorted(path.name for path in folder.glob("*.xmf")) == ["body.xmf", "other.xmf"]
    assert result.steps_in("surfaces/body") == [1]
    (folder / "other.xmf").write_text("mine")
    assert mentions(flowsolve.run(case, "--fresh", status=2).stderr, "other.xmf", "in the way")
    flowsolve.run(case | {"output.surfaces": "none"}, "--fresh")
    assert (folder / "other.xmf").read_text() == "mine"
    assert not (folder / "body.xmf").exists() and not result.steps_in("surfaces/body")
    refused = flowsolve.run(case | {"output.surfaces": "bodyy"}, status=2)
    assert mentions(refused.stderr, "surfaces", "did you mean 'body'")
    assert mentions(flowsolve.run(STREAM | {"output.surfaces": "a"}, status=2).stderr, "no [solid]")
