"""STL files as CAD programs write them, and geometry that is not what was meant."""

import gzip

import h5py
import numpy as np
import pytest

from messages import mentions, numbers_in
from results import force_on, largest_difference, net_flow, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, sphere, stl, transient
from solid_cases import CROWDED
from stl_files import ball_triangles, binary_stl, cube_triangles, obj_file, reference_file, text_stl

TANK = box_of("16 16 16", "1 1 1", 0.1)
TUNNEL = TANK | inlet("1 0 0") | outlet()
CUBE = cube_triangles([0.25, 0.25, 0.25], [0.5, 0.75, 0.625])
CUBE_VOLUME = 0.25 * 0.5 * 0.375


def with_file(flowsolve, contents, case=TANK, status=0, **keys):
    (flowsolve.directory / "part.stl").write_bytes(contents)
    return flowsolve.run(case | stl("part", "part.stl", **keys), "--fresh", status=status)


def solid_volume(result):
    return 1 - result.summary["fluid_volume"]


FORMS = {
    "binary": binary_stl(CUBE),
    "binary that says solid": binary_stl(CUBE, b"solid part") + b"\n",
    "text": text_stl(CUBE),
    "capitals and CRLF": b"\xef\xbb\xbf " + text_stl(CUBE).upper().replace(b"\n", b"\r\n"),
    "one line": text_stl(CUBE).replace(b"facet of a ", b"").replace(b"\n", b" "),
    "repeated": binary_stl(np.concatenate([CUBE, CUBE[3:7]])),
    "degenerate": binary_stl(np.concatenate([CUBE, CUBE[:, [0, 0, 1]], CUBE[:, [2, 2, 2]]])),
    "gzipped in two members": gzip.compress(text_stl(CUBE)[:99])
    + gzip.compress(text_stl(CUBE)[99:]),
    "OBJ in UTF-16 with CRLF": obj_file({b"a": CUBE})
    .decode()
    .replace("\n", "\r\n")
    .encode("utf-16"),
    "shuffled": binary_stl(CUBE[np.random.default_rng(1).permutation(12), ::-1]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_cube_on_grid_lines_is_the_built_in_box(flowsolve, form):
    built_in = flowsolve.run(
        TUNNEL | block("part", "0.25 0.25 0.25", "0.5 0.75 0.625"), output="box"
    )
    digest = with_file(flowsolve, FORMS["binary"], TUNNEL).digest
    result = with_file(flowsolve, FORMS[form], TUNNEL)
    assert result.stderr == ""
    assert result.digest == digest
    assert largest_difference(result, built_in) < 1e-7
    assert solid_volume(result) == pytest.approx(CUBE_VOLUME)
    assert surfaces(result)["part"]["area"] == pytest.approx(0.8125)


def test_a_box_on_grid_lines_is_a_wall(flowsolve):
    small = box_of("16 12 1", "1 0.75 1", 0.05, origin="0 0.25 0", periodic="z")
    large = box_of("16 16 1", "1 1 1", 0.05, periodic="z") | block("ymin", "-1 -1 -1", "2 0.25 2")
    rest = inlet("(y - 0.25)*(1 - y)^2, 0, 0") | outlet() | {"solver.tolerance": 1e-10}
    wall, solid = flowsolve.run(small | rest), flowsolve.run(large | rest, output="solid")
    assert solid.state("u")[:, 4:] == pytest.approx(wall.state("u"), abs=1e-8)
    assert force_on(solid, "ymin")[0] == pytest.approx(force_on(wall, "ymin")[0], rel=0.05)


def test_a_fine_mesh_is_the_sphere_whatever_its_order(flowsolve):
    ball = ball_triangles(0.25, 100)
    case = TUNNEL | {"grid.cells": "24 24 24"}
    exact = flowsolve.run(case | sphere("part", "0.5 0.5 0.5", 0.25), output="exact")
    result = with_file(flowsolve, binary_stl(ball), case, translate="0.5 0.5 0.5")
    assert force_on(result, "part")[0] == pytest.approx(force_on(exact, "part")[0], rel=1e-3)
    digest, random = result.digest, np.random.default_rng(2)
    mixed = random.permuted(np.tile([0, 1, 2], (len(ball), 1)), axis=1)
    ball = random.permutation(np.take_along_axis(ball, mixed[:, :, None], 1))
    assert with_file(flowsolve, binary_stl(ball), case, translate="0.5 0.5 0.5").digest == digest


def test_a_formula_is_the_sphere(flowsolve):
    exact = flowsolve.run(TUNNEL | sphere("part", "0.4 0.5 0.5", 0.23), output="exact")
    level = "(x - 0.4)^2 + (y - 0.5)^2 + (z - 0.5)^2 - 0.23^2"
    result = flowsolve.run(TUNNEL | section("solid.part", shape="formula", level=level))
    assert force_on(result, "part")[0] == pytest.approx(force_on(exact, "part")[0], rel=2e-4)


def test_a_file_is_scaled_then_turned_then_moved(flowsolve):
    millimetres = binary_stl(cube_triangles([0, 0, 0], [500, 250, 125]))
    result = with_file(
        flowsolve, millimetres, TUNNEL, scale=0.001, rotate="90 0 90", translate="0.25 0.25 0.5"
    )
    placed = TUNNEL | block("part", "0.25 0.25 0.5", "0.375 0.75 0.75")
    assert largest_difference(flowsolve.run(placed, output="placed"), result) < 1e-7


def test_shells_that_overlap_are_one_body(flowsolve):
    other = cube_triangles([0.4, 0.4, 0.4], [0.8, 0.6, 0.6])
    result = with_file(flowsolve, binary_stl(np.concatenate([CUBE, other])))
    assert solid_volume(result) == pytest.approx(CUBE_VOLUME + 0.3 * 0.04, rel=1e-5)


def test_a_model_of_the_fluid_leaves_its_ends_open(flowsolve):
    duct = cube_triangles([1e-7, 0.2, 0.2], [1 - 1e-7, 0.8, 0.8])
    rod = cube_triangles([0.4, 0.4, 0.4], [0.6, 0.6, 0.6])
    result = with_file(flowsolve, binary_stl(np.concatenate([duct, rod])), TUNNEL, invert="yes")
    assert result.summary["fluid_volume"] == pytest.approx(0.36 - 0.008, rel=1e-5)
    assert surfaces(result)["out"]["flow_rate"] == pytest.approx(0.36, rel=1e-5)


DUCT = cube_triangles([0, 0.1, 0.1], [1, 0.9, 0.9])
SMALL_TUNNEL = TUNNEL | {"grid.cells": "10 10 10"}


def test_a_body_that_is_sunk_into_the_floor_of_its_tunnel_stays_solid(flowsolve):
    def with_body_from(floor):
        body = cube_triangles([0.3, 0.3, floor], [0.5, 0.7, 0.5])
        contents = text_stl(np.concatenate([DUCT, body]))
        return with_file(flowsolve, contents, SMALL_TUNNEL, invert="yes")

    standing, sunk = with_body_from(0.1).digest, with_body_from(0.1 - 1e-4)
    assert sunk.summary["fluid_volume"] == pytest.approx(0.64 - 0.032, rel=1e-5)
    assert (sunk.digest, sunk.stderr) == (standing, "")


def test_a_baffle_in_the_file_of_its_vessel_is_as_in_a_file_of_its_own(flowsolve):
    vessel = cube_triangles([0, 0, 0], [1, 1, 1])
    baffle = cube_triangles([0.41, 0.2, 0.2], [1, 0.8, 0.8])[:2]
    alone = with_file(flowsolve, text_stl(baffle), SMALL_TUNNEL).summary
    together = text_stl(np.concatenate([vessel, baffle]))
    result = with_file(flowsolve, together, SMALL_TUNNEL, invert="yes")
    assert force_on(result, "part")[0] > 0.5
    assert result.digest == alone["digest"]


def test_terrain_is_the_hill_of_a_formula(flowsolve):
    x, y = np.meshgrid(*[np.linspace(-0.1, 1.1, 49)] * 2)
    z = 0.1 + 0.3 * np.exp(-((x - 0.5) ** 2 + (y - 0.5) ** 2) / 0.1)
    at = np.stack([x, y, z], -1)
    squares = np.stack([at[:-1, :-1], at[1:, :-1], at[1:, 1:], at[:-1, 1:]], -2).reshape(-1, 4, 3)
    level = "z - 0.1 - 0.3*exp(-((x - 0.5)^2 + (y - 0.5)^2)/0.1)"
    hill = SMALL_TUNNEL | section("solid.part", shape="formula", level=level)
    exact = flowsolve.run(hill, output="exact")
    contents = obj_file({b"ground": squares})
    result = with_file(flowsolve, contents, SMALL_TUNNEL)
    assert mentions(result.stderr, "ground", "fill = zmin")
    assert solid_volume(result) == pytest.approx(solid_volume(exact), rel=2e-3)
    assert force_on(result, "part") == pytest.approx(force_on(exact, "part"), rel=0.01, abs=0.01)
    raised = with_file(flowsolve, contents, SMALL_TUNNEL, status=2, translate="0 0 0.3")
    assert mentions(raised.stderr, "[solid part]", "fill = zmin or zmax", "fill = none")
    roof = with_file(flowsolve, contents, SMALL_TUNNEL, translate="0 0 0.3", fill="zmax")
    assert 1 - solid_volume(roof) == pytest.approx(solid_volume(exact) + 0.3, rel=2e-3)


def test_two_pipes_make_a_tee(flowsolve):
    case = (
        box_of("32 32 16", "1 1 0.5", 0.05)
        | section("boundary.in", face="xmin", type="inlet", flow_rate=0.1)
        | outlet("ymin", "left")
        | outlet("ymax", "right")
        | cylinder("stem", "0.25 0.5 0.25", 0.2, "x", length=0.9, invert="yes")
        | cylinder("bar", "0.7 0 0.25", 0.2, "y", invert="yes")
    )
    result = flowsolve.run(case)
    assert result.stderr == ""
    assert [surfaces(result)[end]["flow_rate"] for end in ("left", "right")] == pytest.approx(
        [0.05, 0.05], rel=1e-3
    )
    volume = np.pi * 0.04 * 1.7 - 8 / 3 * 0.008
    assert result.summary["fluid_volume"] == pytest.approx(volume, rel=1e-3)


def test_a_wrapped_body_is_the_same_anywhere(flowsolve):
    case = TANK | {"grid.periodic": "x y z", "fluid.bulk_velocity_x": 1, "solver.tolerance": 1e-9}
    inside = flowsolve.run(case | sphere("ball", "0.52 0.5 0.47", 0.3), output="inside")
    across = flowsolve.run(case | sphere("ball", "0.02 1 -0.03", 0.3, wrap="yes"))
    assert force_on(across, "ball")[0] == pytest.approx(force_on(inside, "ball")[0], rel=1e-4)
    assert np.roll(across.state("u"), 8, (0, 1, 2)) == pytest.approx(inside.state("u"), abs=2e-3)


PUBLIC_FILES = {
    "cube_ascii_crlf.stl": 8,
    "halfdonut_binary_solid_header.stl": 2.343149,
    "angle_block_binary_solid_header.STL": 1.145523,
    "unit_sphere_binary.STL": 4.152741,
    "multibody_ascii_two_solids.stl": None,
    "teapot_binary_open.stl": None,
}


def centres_of_bodies(path):
    """Points that must be solid, in the files that have no volume to compare with."""
    if "teapot" in path.name:
        corners = np.frombuffer(path.read_bytes(), "<3f4, <(3,3)f4, <u2", offset=84)["f1"]
        return [np.median(corners.reshape(-1, 3), axis=0)]
    bodies = path.read_text().split("endsolid")[:2] if "multibody" in path.name else []
    lines = (
        [line.split()[1:] for line in body.splitlines() if "vertex" in line] for body in bodies
    )
    return [np.array(corners, float).mean(axis=0) for corners in lines]


@pytest.mark.parametrize("name", PUBLIC_FILES)
def test_files_from_cad_programs(flowsolve, name):
    part = stl("part", reference_file(f"stl/{name}"))
    far = flowsolve.run(TANK | {"grid.origin": "1e4 0 0"} | part, "--check").stderr
    (warning,) = (line for line in far.splitlines() if mentions(line, "[solid part]", "domain"))
    low, high = np.reshape(numbers_in(warning)[:6], (2, 3))
    size = 1.23 * (high - low)
    box = box_of(
        "64 64 64", " ".join(map(str, size)), 1, origin=" ".join(map(str, low - size / 11))
    )
    result = flowsolve.run(box | part | transient(max_steps=0), status=0)
    volume = np.prod(size) - result.summary["fluid_volume"]
    assert ("hole" in result.stderr) == ("open" in name)
    if PUBLIC_FILES[name]:
        assert volume == pytest.approx(PUBLIC_FILES[name], rel=2e-3)
    for centre in centres_of_bodies(part["solid.part.file"]):
        probed = box | part | transient(max_steps=0) | {"probe.p.at": " ".join(map(str, centre))}
        assert flowsolve.run(probed, "--fresh").summary["probes"]["p"]["u"] is None


def test_a_hole_that_a_wall_of_the_box_covers_gets_no_warning(flowsolve):
    result = with_file(flowsolve, binary_stl(CUBE[2:] - [0.25, 0, 0]))
    assert "hole" not in result.stderr
    assert solid_volume(result) == pytest.approx(CUBE_VOLUME)


def test_a_hole_is_located_and_capped(flowsolve):
    result = with_file(flowsolve, binary_stl(CUBE[2:]))
    assert mentions(result.stderr, "[solid part]", "1 hole", (4, 0.25, 0.5, 0.4375))
    assert solid_volume(result) == pytest.approx(CUBE_VOLUME)


# The contents, and the terms of the cause.
BAD_FILES = {
    "short binary": (binary_stl(CUBE)[:-30], ["truncated", (12, 11)]),
    "short text": (text_stl(CUBE)[:-60], ["truncated", 11, "endsolid"]),
    "other text": (b"x,y,z\n0,0,0\n", ["text", "'solid'"]),
    "other binary": (bytes(range(256)) * 9, ["header", 0x53525150]),
    "STEP": (b"ISO-10303-21;\nHEADER;\n", ["STEP", "export"]),
    "short gzip": (gzip.compress(text_stl(CUBE))[:-20], ["gzipped", "truncated"]),
    "absent vertex": (b"v 0 0 0\nv 1 0 0\nf 1 2 3\n", ["part.stl:3", "vertex 3"]),
    "empty": (b"", ["empty"]),
    "no triangles": (binary_stl(CUBE[:0]), ["no triangles"]),
    "not finite": (binary_stl(CUBE * np.nan), ["triangle 1", "finite"]),
    "decimal comma": (text_stl(CUBE).replace(b"0.25 ", b"0,25 ", 1), ["part.stl:4", "vertex"]),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_is_refused(flowsolve, name):
    contents, cause = BAD_FILES[name]
    result = with_file(flowsolve, contents, status=2)
    assert mentions(result.stderr, "[solid part] file", "part.stl", *cause)
    assert not result.folder.exists()


WALL = block("dam", "0.4 -1 -1", "0.6 2 2")
# The case, and the terms of the cause.
REFUSED = {
    "no outlet": (TANK | inlet("1 0 0"), ["net flow", (1, 1, 0), "type = outlet"]),
    "blocked outlet": (TUNNEL | WALL, ["net flow", "outlet", "blocks"]),
    "unequal inlets": (
        TANK | inlet("1 0 0") | inlet("0.98 0 0", "xmax", "exit"),
        ["net flow", 0.02, 0.98],
    ),
    "later inflow": (TANK | inlet("t 0 0") | transient(end_time=1), ["net flow", "time"]),
    "blowing solid": (
        TANK | sphere("pump", "0.5 0.5 0.5", 0.2, velocity="x y z"),
        ["net flow", "surfaces", "solids"],
    ),
    "no fluid": (TANK | block("all", "-1 -1 -1", "2 2 2"), ["no fluid", "invert"]),
    "distant chamber": (
        TANK | sphere("chamber", "500 500 500", 100, invert="yes"),
        ["[solid chamber]", "domain"],
    ),
    "tangential inlet": (
        TUNNEL | {"boundary.in.velocity": "0 1 0", "boundary.in.flow_rate": 1},
        ["flow_rate", "net flow"],
    ),
    "no velocity": (
        TANK | section("boundary.in", face="xmin", type="inlet"),
        ["[boundary in] velocity", "flow_rate"],
    ),
    "flow rate of x": (TUNNEL | {"boundary.in.flow_rate": "x"}, ["flow_rate", "t", "x"]),
    "no comparison": (TUNNEL | {"boundary.in.where": "y - 0.5"}, ["where", "comparison"]),
    "comparison": (
        TANK | section("solid.s", shape="formula", level="(x < 0.5)"),
        ["level", "comparison"],
    ),
    "not a number": (
        TANK | section("solid.s", shape="formula", level="sqrt(x - 0.5) - 0.1"),
        ["level", "not a number"],
    ),
    "flat box": (TANK | block("s", "0 0 0", "1 0 1"), ["[solid s] max", "min", "y"]),
    "no radius": (TANK | section("solid.s", shape="sphere", center="0 0 0"), ["radius", "missing"]),
    "unused key": (TANK | WALL | {"solid.dam.radius": 1}, ["radius", "shape = box"]),
    "shared name": (TUNNEL | sphere("in", "0 0 0", 0.2), ["[solid in]", "boundary"]),
    "no file": (TANK | stl("part", "absent.stl"), ["absent.stl", "no such file"]),
}


@pytest.mark.parametrize("name", REFUSED)
@pytest.mark.parametrize("option", ["--fresh", "--check"])
def test_impossible_geometry_is_refused(flowsolve, name, option):
    case, cause = REFUSED[name]
    result = flowsolve.run(case, option, status=2)
    assert mentions(result.stderr, *cause)
    assert not result.folder.exists()


@pytest.mark.parametrize("solver", [{}, transient(max_steps=1)])
def test_a_blocked_bulk_velocity_is_refused(flowsolve, solver):
    case = TANK | {"grid.periodic": "x", "fluid.bulk_velocity_x": 1} | WALL | solver
    assert mentions(flowsolve.run(case, status=2).stderr, "bulk_velocity_x", "solids")


def test_flows_that_nearly_balance_are_scaled(flowsolve):
    result = flowsolve.run(TANK | inlet("1 0 0") | inlet("0.995 0 0", "xmax", "exit"))
    assert mentions(result.stdout, "0.5%", "scaled")
    assert abs(net_flow(result)) < 1e-15


def test_a_file_in_millimetres_is_shown_beside_the_box(flowsolve):
    warning = with_file(flowsolve, binary_stl(1000 * CUBE)).stderr
    assert mentions(warning, "[solid part]", "domain")
    assert mentions(warning, (250, 250, 250, 500, 750, 625), (0, 0, 0, 1, 1, 1))


def test_a_patch_that_covers_no_cell_is_named(flowsolve):
    case = TANK | section("boundary.slot", face="xmin", where="abs(y - 0.5) < 0.01")
    assert mentions(flowsolve.run(case).stderr, "[boundary slot]", "no cell")


DRY_OUTLETS = {
    "its `where`": {"boundary.side.where": "abs(x - 0.5) < 0.001"},
    "later sections": section("boundary.lid", face="ymax"),
    "solids cover": block("plug", "-1 0.8 -1", "2 2 2"),
    "`on`": block("duct", "-1 -1 -1", "2 0.8 2", invert="yes"),
}


@pytest.mark.parametrize("cause", DRY_OUTLETS)
@pytest.mark.parametrize("options", [[], ["--check"]])
def test_an_outlet_that_covers_no_fluid_is_refused(flowsolve, cause, options):
    case = box_of("8 8 1", "1 1 1", 1, periodic="z") | inlet("1 0 0") | outlet()
    case |= outlet("ymax", "side") | DRY_OUTLETS[cause]
    error = flowsolve.run(case, *options, status=2).stderr
    assert mentions(error, "[boundary side]", "no cell")
    assert cause in error.lower()


def test_a_constant_turns_an_outlet_off(flowsolve):
    case = box_of("8 8 1", "1 1 1", 1, periodic="z") | inlet("1 0 0") | outlet()
    case |= outlet("ymax", "side", where="vents > 0") | {"constants.vents": 0}
    assert mentions(flowsolve.run(case).stderr, "[boundary side]", "no cell")


def plate(thickness, slope=0.0):
    level = f"abs(y - 0.41 - {slope}*(x - 0.5) - {slope / 2}*(z - 0.5)) - {thickness / 2}"
    return section("solid.plate", shape="formula", level=level)


@pytest.mark.parametrize(
    ("part", "is_thin"),
    [
        (block("plate", "-1 0.41 -1", "2 0.411 2"), True),
        (block("plate", "-1 0.4999 -1", "2 0.5001 2"), True),
        (plate(0.001, 0.4), True),
        (plate(0.04, 0.4), True),
        (plate(0.075, 0.4), False),
    ],
)
def test_a_thin_plate_does_not_leak(flowsolve, part, is_thin):
    case = TUNNEL | outlet("ymax", "vent") | part | {"boundary.in.where": "y < 0.1"}
    result = flowsolve.run(case | {"boundary.out.where": "y < 0.4"})
    assert mentions(result.stderr, "[solid plate]", "thinner") == is_thin
    assert mentions(result.stderr, 2, "regions")
    assert abs(surfaces(result)["vent"]["flow_rate"]) < 1e-7


def test_nothing_vanishes_in_silence(flowsolve):
    speck = flowsolve.run(TANK | sphere("speck", "0.51 0.52 0.51", 0.004))
    assert mentions(speck.stderr, "[solid speck]", "no surface")
    wire = cube_triangles([0.5, 0.513, 0.513], [0.95, 0.514, 0.514])
    result = with_file(flowsolve, binary_stl(np.concatenate([CUBE, wire])))
    assert mentions(result.stderr, "[solid part]", "thinner")


@pytest.mark.parametrize("solver", [{}, transient(max_steps=8)])
def test_a_hollow_sphere_has_the_flow_of_a_full_one(flowsolve, solver):
    case = TUNNEL | {"grid.cells": "24 24 24", "fluid.acceleration": "0 -1 0"} | solver
    outer = ball_triangles(0.35, 24)
    full = with_file(flowsolve, binary_stl(outer), case, translate="0.5 0.5 0.5").summary
    shell = binary_stl(np.concatenate([outer, ball_triangles(0.2, 12)]))
    hollow = with_file(flowsolve, shell, case, translate="0.5 0.5 0.5")
    assert mentions(hollow.stderr, 1, "pocket")
    assert hollow.digest == full["digest"]
    assert surfaces(hollow) == full["surfaces"]


@pytest.mark.parametrize("solver", [{"solver.tolerance": 1e-9}, transient(end_time=2)])
def test_separate_regions_have_their_own_pressure(flowsolve, solver):
    case = TANK | WALL | section("boundary.lid", face="ymax", velocity="x 0 0") | solver
    result = flowsolve.run(case | {"solid.dam.min": "0.375 -1 -1", "solid.dam.max": "0.625 2 2"})
    pressure = result.state("p")
    assert np.abs(pressure).max() > 0.1
    assert [pressure[:6].mean(), pressure[10:].mean()] == pytest.approx([0, 0], abs=1e-7)
    assert not pressure[6:10].any()


def test_outputs_show_the_solid(flowsolve):
    case = (
        TUNNEL
        | block("belt", "0.25 0.25 0.25", "0.78125 0.75 0.75", velocity="0 0 0.5")
        | {"output.fields": "velocity pressure solid", "probe.inside.at": "0.5 0.5 0.5"}
        | {
            "line.through.from": "0 0.5 0.5",
            "line.through.to": "1 0.5 0.5",
            "line.through.points": 5,
        }
    )
    result = flowsolve.run(case)
    with h5py.File(result.newest("fields")) as file:
        assert list(file["solid"][8, 8, 3:14]) == [0] + [1] * 8 + [0.5, 0]
        assert list(file["velocity"][8, 8, 8]) == [0, 0, 0.5]
        assert file["pressure"][8, 8, 8] == 0
    assert result.summary["probes"]["inside"] == dict.fromkeys("uvwp")
    assert (result.folder / "probes.csv").read_text().endswith(",,,,\n")
    rows = (result.folder / "lines/through.csv").read_text().splitlines()
    assert rows[2].startswith("0.25,0.5,0.5,0,0,0.5,")
    assert rows[3] == "0.5,0.5,0.5,,,,"
    assert result.table("forces.csv")["belt_fx"][-1] == force_on(result, "belt")[0]


def test_a_changed_file_is_another_problem(flowsolve):
    with_file(flowsolve, binary_stl(CUBE))
    (flowsolve.directory / "part.stl").write_bytes(binary_stl(0.9 * CUBE))
    assert "solid.part.file" in flowsolve.run(TANK | stl("part", "part.stl"), status=2).stderr


def test_solids_that_share_cells_feel_no_force_from_a_uniform_pressure(flowsolve):
    case = (
        TUNNEL
        | block("front", "0.2 0.3 0.3", "0.41 0.7 0.7")
        | block("back", "0.43 0.35 0.3", "0.7 0.7 0.72")
    )
    gauge = flowsolve.run(case, output="gauge")
    absolute = flowsolve.run(case | {"boundary.out.pressure": 1000})
    assert mentions(gauge.stderr, "[solid front]", "gap")
    for name in ("front", "back"):
        assert force_on(absolute, name) == pytest.approx(force_on(gauge, name), abs=0.01)


def test_an_image_spins_like_its_original(flowsolve):
    plane = box_of("32 32 1", "1 1 1", 0.1, periodic="x z")
    energies = []
    for x in (0.5, 0):
        spinner = cylinder("s", f"{x} 0.5 0", 0.2, wrap="yes", velocity=f"0.5 - y, x - {x}, 0")
        result = flowsolve.run(plane | spinner, "--fresh")
        assert np.abs(force_on(result, "s")).max() < 1e-4
        energies.append(result.summary["kinetic_energy"])
    assert energies[0] == pytest.approx(energies[1], rel=1e-4)


def test_the_case_as_understood_is_the_same_case(flowsolve):
    case = CROWDED | {"boundary.in.velocity": "0 0 0", "solver.tolerance": 1e-2}
    understood = flowsolve.run(case, "--check").stdout
    del case["boundary.in.velocity"]
    assert flowsolve.run(understood, output="again").digest == flowsolve.run(case).digest


def test_a_foreign_table_is_not_continued(flowsolve):
    case = TUNNEL | sphere("ball", "0.5 0.5 0.5", 0.2)
    table = flowsolve.run(case | {"solver.max_steps": 1}, status=4).folder / "forces.csv"
    table.write_text("my notes\n")
    assert mentions(flowsolve.run(case, status=2).stderr, "forces.csv", "--output")
    assert table.read_text() == "my notes\n"


def test_a_file_in_millimetres_that_blocks_the_way_is_named_as_such(flowsolve):
    (flowsolve.directory / "part.stl").write_bytes(
        binary_stl(cube_triangles((0.5, -100, -100), (200, 100, 100)))
    )
    result = flowsolve.run(TUNNEL | stl("part", "part.stl"), status=2)
    assert mentions(result.stderr, "[boundary out]", "no cell", "scale = 0.001")
