"""The box and the nodes that follow from cell_size and around."""

import re

import h5py
import numpy as np
import pytest

from messages import mentions, numbers_in, resumed_at, suggestion
from patch_cases import DRAINED, FED, pipe
from results import force_on
from sections import block, cylinder, inlet, outlet, section, sphere, stl, transient
from stl_files import binary_stl, cube_triangles

STREAM = {"fluid.kinematic_viscosity": 0.05} | inlet("1 0 0") | outlet()
BALL = {"grid.cell_size": 0.25} | STREAM | sphere("ball", "0 0 0", 0.5)
POST = section("grid", cell_size=0.125, periodic="z") | STREAM | cylinder("post", "0 0 0", 0.5)


def grid_of(flowsolve, case, steps=0):
    result = flowsolve.run(case, "--fresh", f"--set=solver.max_steps={steps}", status=None)
    assert result.status in (0, 4), result.stderr
    with h5py.File(result.newest("checkpoints")) as file:
        nodes = [np.array(file["grid"][axis]) for axis in "xyz"]
    for widths in map(np.diff, nodes):
        assert np.abs(np.diff(np.log(widths))).max(initial=0) < np.log(1.45)
    return nodes, result


def has_lines(nodes, *coordinates):
    return all(np.abs(nodes - at).min() < 1e-7 for at in coordinates)


def widest(nodes, low, high):
    return np.diff(nodes)[(nodes[1:] > low) & (nodes[:-1] < high)].max()


def printed(result, title):
    return numbers_in(re.findall(f"^# {re.escape(title)}:(.*)", result.stdout, re.MULTILINE)[0])


def test_the_room_and_the_wake_follow_the_stream(flowsolve):
    down = inlet("0 -1 0", "ymax") | outlet("ymin")
    (x, y, z), result = grid_of(flowsolve, BALL | down)
    assert [x[0], x[-1], y[0], y[-1]] == pytest.approx([-10.5, 10.5, -20.5, 10.5])
    assert x == pytest.approx(-x[::-1], abs=1e-12)
    assert np.array_equal(x, z)
    assert widest(y, -1.8, 0.5) < 0.255 < widest(y, 0.5, 1.8)
    assert mentions(result.stdout, "slip on xmin xmax zmin zmax")


def test_a_body_stands_on_its_floor(flowsolve):
    sky = section("boundary.sky", face="ymin ymax zmax", type="slip")
    case = {"grid.cell_size": 0.25} | STREAM | sky
    for foot, floor in ((0.3, 0), (-7, -7)):
        (x, y, z), result = grid_of(
            flowsolve, case | block("van", f"0 0 {foot}", f"2 1 {foot + 1}")
        )
        assert z[0] == floor
        assert has_lines(x, 0, 2) and has_lines(y, 0, 1) and has_lines(z, foot, foot + 1)
        assert mentions(result.stdout, "fixed wall on zmin")


def test_the_face_opposite_a_plane_of_symmetry_is_far_away(flowsolve):
    case = section("grid", cell_size=0.25, origin="auto 0 auto") | STREAM
    case |= section("boundary.middle", face="ymin", type="slip") | {"boundary.road.face": "zmin"}
    (_, y, z), result = grid_of(flowsolve, case | block("van", "0 -0.5 0.3", "2 0.5 1.3"))
    assert y[0] == z[0] == 0 and y[-1] > 10
    assert mentions(result.stdout, "slip on ymax zmax")


@pytest.mark.parametrize(("face", "side"), [("ymin", 1), ("ymax", -1)])
def test_the_box_ends_where_half_of_a_body_is_cut(flowsolve, face, side):
    low, high = sorted([1e-5 * side, 0.5 * side])
    (flowsolve.directory / "half.stl").write_bytes(
        binary_stl(cube_triangles([0, low, 0], [2, high, 1]))
    )
    case = {"grid.cell_size": 0.25} | STREAM | section("boundary.middle", face=face, type="slip")
    (_, y, _), result = grid_of(flowsolve, case | stl("van", "half.stl"))
    assert sorted(side * y[[0, -1]]) == pytest.approx([1e-5, 10.5])
    assert "fixed wall" not in result.stdout


def test_lines_fall_on_the_faces_of_meshes_and_the_edges_of_patches(flowsolve):
    triangles = [cube_triangles([0.33, 0.21, 0.4], [0.71, 0.48, 0.57])]
    triangles.append(cube_triangles([0.45, 0.3, 0.5], [0.58, 0.67, 0.83]))
    (flowsolve.directory / "steps.stl").write_bytes(binary_stl(np.concatenate(triangles)))
    windows = "max(abs(y - 0.14), abs(z - 0.2)) < 0.03 || y > 0.77 && z > 0.69"
    case = section("grid", cell_size=0.1, size="1 1 1") | STREAM | stl("steps", "steps.stl")
    (x, y, z), result = grid_of(flowsolve, case | {"boundary.in.where": windows})
    assert has_lines(x, 0.33, 0.45, 0.58, 0.71)
    assert has_lines(y, 0.11, 0.17, 0.3, 0.48, 0.67, 0.77)
    assert has_lines(z, 0.17, 0.23, 0.4, 0.5, 0.57, 0.69, 0.83)
    rate = result.summary["surfaces"]["in"]["flow_rate"]
    assert abs(rate) == pytest.approx(0.06**2 + 0.23 * 0.31, rel=1e-9)


@pytest.mark.parametrize(
    "duct",
    [
        block("duct", "1 2 3", "3 2.5 3.7"),
        section("solid.duct", shape="formula")
        | {"solid.duct.level": "max(abs(x - 2) - 1, abs(y - 2.25) - 0.25, abs(z - 3.35) - 0.35)"},
    ],
)
def test_the_box_fits_an_inverted_solid_which_keeps_its_walls(flowsolve, duct):
    case = {"grid.cell_size": 0.1, "solid.duct.invert": "yes"} | STREAM | duct
    (x, y, z), result = grid_of(flowsolve, case, steps=1)
    for nodes, ends in ((x, (1, 3)), (y, (1.9, 2.6)), (z, (2.9, 3.8))):
        assert nodes == pytest.approx(np.arange(ends[0], ends[1] + 0.05, 0.1), abs=1e-9)
    assert force_on(result, "duct")[0] > 0 == force_on(result, "ymin")[0]


def test_the_box_fits_a_terrain(flowsolve):
    corners, top = [[0, 0, 0], [4, 0, 0], [4, 3, 0], [0, 3, 0]], [2, 1, 0.5]
    hill = np.array([[corners[n], corners[n - 1], top] for n in range(4)])
    (flowsolve.directory / "hill.stl").write_bytes(binary_stl(hill))
    case = {"grid.cell_size": 0.25} | STREAM | stl("hill", "hill.stl", fill="zmin")
    nodes, result = grid_of(flowsolve, case)
    assert np.array([axis[[0, -1]] for axis in nodes]).tolist() == [[0, 4], [0, 3], [-0.25, 5.5]]
    assert result.summary["surfaces"]["in"]["area"] == pytest.approx(3 * 5.5, rel=1e-3)


def test_a_slanted_pipe_has_the_same_flow_in_the_box_that_fits_it(flowsolve):
    roomy = pipe(flowsolve.directory, 10, 1.5, 1) | FED | DRAINED
    fitted = {key: value for key, value in roomy.items() if not key.startswith("grid.")}
    drops = [
        flowsolve.run(case, "--fresh").summary["surfaces"]["in"]["mean_pressure"]
        for case in (roomy, fitted | {"grid.cell_size": 0.1})
    ]
    assert drops[1] == pytest.approx(drops[0], rel=0.02)


def test_a_given_box_gets_the_grid_of_cells(flowsolve):
    case = section("grid", size="2 1 1", periodic="z") | STREAM
    by_size = flowsolve.run(case | {"grid.cell_size": 0.1}, "--fresh").digest
    assert by_size == flowsolve.run(case | {"grid.cells": "20 10 1"}, "--fresh").digest
    mixed = {"grid.cell_size": 0.1, "grid.cells": "auto 6 auto", "grid.spacing_y": "tanh 0.5"}
    nodes, _ = grid_of(flowsolve, case | mixed | transient())
    assert [len(axis) - 1 for axis in nodes] == [20, 6, 10]


def test_cells_are_fine_at_a_named_patch(flowsolve):
    case = section("grid", cell_size=0.01, size="4 2 1", periodic="z", around="in") | STREAM
    (x, y, _), _ = grid_of(flowsolve, case | {"boundary.in.where": "abs(y - 0.7) < 0.04"})
    assert max(widest(x, 0, 0.3), widest(y, 0.66, 0.74)) < 0.0102
    assert has_lines(y, 0.66, 0.74)
    assert len(x) * len(y) < 4000


def test_cells_are_fine_at_a_patch_on_a_solid(flowsolve):
    (flowsolve.directory / "bar").write_bytes(binary_stl(cube_triangles((0, 0, -1), (3, 0.4, 2))))
    case = section("grid", cell_size=0.01, size="5 2 1", origin="-1 -1 0", periodic="z") | STREAM
    case |= stl("bar", "bar") | {"grid.around": "hot"}
    case |= section("boundary.hot", on="bar", where="abs(x - 2) < 0.05 && y > 0.3")
    (x, y, _), _ = grid_of(flowsolve, case)
    assert max(widest(x, 1.95, 2.05), widest(y, 0.39, 0.41)) < 0.0102
    assert min(widest(x, 1, 1.1), widest(y, 0, 0.05)) > 0.03


def test_a_smaller_cell_size_refines_the_whole_grid_in_the_same_box(flowsolve):
    coarse, fine = (grid_of(flowsolve, POST | {"grid.cell_size": h})[0] for h in (0.04, 0.02))
    for one, other in zip(coarse[:2], fine[:2], strict=True):
        assert (one[0], one[-1]) == (other[0], other[-1])
        assert len(other) / len(one) == pytest.approx(2, abs=0.04)
        assert np.diff(one).max() / np.diff(other).max() == pytest.approx(2, abs=0.15)
    assert list(fine[2]) == [-0.5, 0.5]


def test_a_run_has_the_same_bits_on_any_ranks_and_after_a_restart(flowsolve):
    whole = flowsolve.run(POST, output="whole")
    assert whole.summary["steps"] <= 25
    flowsolve.run(POST, "--set=solver.max_steps=3", ranks=3, status=4)
    continued = flowsolve.run(flowsolve.run(POST, "--check").stdout)
    assert resumed_at(continued) == 3
    assert continued.digest == whole.digest
    changed = flowsolve.run(POST, "--set=grid.cell_size=0.1", status=2)
    assert mentions(changed.stderr, "grid.cell_size", 0.125, 0.1)


def test_check_prints_the_grid_the_blockage_and_the_y_plus_of_the_run(flowsolve):
    result = flowsolve.run(POST | {"grid.size": "20 10 1", "grid.origin": "-5 -5 0"}, "--check")
    assert printed(result, "grid along y")[:3] == [80, -5, 5]
    assert printed(result, "blockage")[0] == 10
    channel = section("grid", cell_size=0.05, size="1 1 1", periodic="x z")
    channel |= section("fluid", kinematic_viscosity=1e-5, bulk_velocity_x=1)
    expected = printed(flowsolve.run(channel, "--check"), "expected y+")[0]
    actual = flowsolve.run(channel).summary["y_plus"]["ymin"]["mean"]
    assert expected == pytest.approx(actual, rel=0.1)


@pytest.mark.parametrize(
    ("changes", "terms"),
    [
        ({"grid.cell_size": 1e-12}, ["cell_size", "too small"]),
        ({"grid.cell_size": 25}, ["cell_size", "too large", 25, 1]),
        ({"grid.cells": "4 4 4"}, ["cell_size", "cells", "not both"]),
        ({"grid.spacing_y": "tanh 1"}, ["spacing_y", "cell_size"]),
        ({"grid.around": "bal"}, ["around", suggestion("ball")]),
        (section("grid", around="ball", size="2 2 2", origin="5 5 5"), ["around", "ball"]),
        (cylinder("ball", "0 0 0", 1, "x", invert="yes"), ["size", "no end", "x"]),
    ],
)
def test_a_grid_that_cannot_be_made_is_refused(flowsolve, changes, terms):
    assert mentions(flowsolve.run(BALL | changes, status=2).stderr, *terms)
