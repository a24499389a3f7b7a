"""The named parts of a file: their names, their listing and their loads."""

import gzip

import numpy as np
import pytest

from messages import mentions, numbers_in
from results import surfaces
from sections import box_of, inlet, outlet, section, transient
from stl_files import binary_stl, cube_triangles, obj_file, text_stl

# No side lies on a grid line, so that the cells along the edges have two parts.
LOW, HIGH = np.array([0.27, 0.31, 0.22]), np.array([0.61, 0.72, 0.69])
CUBE = cube_triangles(LOW, HIGH)
NAMES = [axis + end for axis in "xyz" for end in ("min", "max")]
SIDES = {name.encode(): CUBE[2 * n : 2 * n + 2] for n, name in enumerate(NAMES)}
AREAS = np.repeat(np.prod(HIGH - LOW) / (HIGH - LOW), 2)

TANK = box_of("10 10 10", "1 1 1", 0.1) | {"solid.body.file": "body"}
HEATED = (
    TANK
    | inlet("1 0.2 0")
    | outlet(pressure=3)
    | section("scalar.T", diffusivity=0.1)
    | section("scalar.c", diffusivity=0.1)
    | {"boundary.in.value.T": 0, "boundary.in.value.c": 0, "fluid.density": 2}
    | {"solid.body.value.T": 1, "solid.body.flux.c": 3}
)


def with_file(flowsolve, contents, case, *options, **settings):
    (flowsolve.directory / "body").write_bytes(contents)
    return flowsolve.run(case, *options, **settings)


def assert_parts_add_up(solid):
    parts = solid["parts"].values()
    for key in ("area", "force", "torque", "flow_rate"):
        assert np.sum([part[key] for part in parts], 0) == pytest.approx(solid[key], abs=1e-12)
    for name, flow in solid["scalar_flow"].items():
        assert sum(part["scalar_flow"][name] for part in parts) == pytest.approx(flow, rel=1e-12)
    pressure = sum(part["area"] * part["mean_pressure"] for part in parts)
    assert pressure == pytest.approx(solid["area"] * solid["mean_pressure"])


def test_each_side_of_a_box_in_still_water_has_its_own_pressure_force(flowsolve):
    case = TANK | outlet("zmax", pressure=5) | {"fluid.acceleration": "0 0 -1"}
    solid = surfaces(with_file(flowsolve, obj_file(SIDES), case))["body"]
    assert list(solid["parts"]) == NAMES
    for n, part in enumerate(solid["parts"].values()):
        height = {4: LOW[2], 5: HIGH[2]}.get(n, (LOW[2] + HIGH[2]) / 2)
        force = (6 - height) * AREAS[n] * np.eye(3)[n // 2] * (-1) ** n
        assert part["area"] == pytest.approx(AREAS[n], rel=1e-5)
        assert part["pressure_force"] == pytest.approx(force, abs=1e-3 * np.abs(force).max())
        assert part["force"] == pytest.approx(part["pressure_force"], abs=1e-6)
        assert part["mean_pressure"] == pytest.approx(6 - height, rel=2e-3)


RANS = {"fluid.turbulence": "sst", "fluid.kinematic_viscosity": 1e-4}
AVERAGED = transient(max_steps=4) | {"statistics.start": 0}
MOVING = {"solid.body.velocity": "0.1*(x - 0.4), 0.2*z, 0"}


@pytest.mark.parametrize("settings", [AVERAGED | MOVING, AVERAGED | RANS], ids=["laminar", "rans"])
def test_parts_add_up_and_leave_the_flow_alone(flowsolve, settings):
    case = HEATED | settings
    result = with_file(flowsolve, obj_file(SIDES), case)
    for solid in (surfaces(result)["body"], result.summary["mean"]["surfaces"]["body"]):
        assert_parts_add_up(solid)
    case |= {"solid.body.shape": "mesh"}
    unnamed = with_file(flowsolve, obj_file({b"": CUBE}), case, output="unnamed")
    assert unnamed.digest == result.digest
    assert "parts" not in surfaces(unnamed)["body"]


def test_two_bodies_in_one_file_have_the_loads_of_two_solids(flowsolve):
    bodies = {
        b"front": cube_triangles([0.15, 0.3, 0.3], [0.33, 0.7, 0.6]),
        b"back": cube_triangles([0.66, 0.4, 0.2], [0.85, 0.6, 0.7]),
    }
    contents = b"".join(text_stl(triangles, name) for name, triangles in bodies.items())
    parts = surfaces(with_file(flowsolve, contents, HEATED))["body"]["parts"]
    (flowsolve.directory / "back").write_bytes(text_stl(bodies[b"back"]))
    case = HEATED | section("solid.back", file="back", **{"value.T": 1, "flux.c": 3})
    apart = surfaces(with_file(flowsolve, text_stl(bodies[b"front"]), case, output="apart"))
    for part, solid in ((parts["front"], apart["body"]), (parts["back"], apart["back"])):
        for key in ("area", "force", "torque", "mean_pressure", "scalar_flow"):
            assert part[key] == pytest.approx(solid[key], rel=1e-6, abs=1e-9)
        assert part["scalar_flow"]["c"] == pytest.approx(-3 * part["area"])


def test_parts_have_the_same_bits_on_any_ranks_and_across_a_restart(flowsolve):
    case = HEATED | AVERAGED
    whole = with_file(flowsolve, obj_file(SIDES), case, output="whole").summary
    flowsolve.run(case | {"solver.max_steps": 2})
    (flowsolve.directory / "body").write_bytes(gzip.compress(obj_file(SIDES)))
    continued = flowsolve.run(case, ranks=3).summary
    assert continued["surfaces"] == whole["surfaces"]
    assert continued["mean"] == whole["mean"]


ODD_NAMES = {
    b'left, "upper" side': 'left, "upper" side',
    b"../<b>$(x) %s # 1": "../<b>$(x) %s # 1",
    "翼 Düse".encode(): "翼 Düse",
    b"T\xfcr": "Tür",
    b"a\x1b[2J\x01": r"a\x1B[2J\x01",
    b"": "unnamed",
}


@pytest.mark.parametrize("form", ["stl", "obj"])
def test_a_name_is_any_text(flowsolve, form):
    parts = dict(zip(ODD_NAMES, SIDES.values(), strict=True))
    stl = b"".join(text_stl(triangles, name) for name, triangles in parts.items())
    case = TANK | transient(max_steps=0)
    result = with_file(flowsolve, stl if form == "stl" else obj_file(parts), case)
    assert list(surfaces(result)["body"]["parts"]) == list(ODD_NAMES.values())
    listing = flowsolve.run(case, "--check").stdout
    for name, triangles, area in zip(ODD_NAMES.values(), parts.values(), AREAS, strict=True):
        figures = listing.split(f"part {name}:")[1].splitlines()[0]
        expected = [2, area, *triangles.min((0, 1)), *triangles.max((0, 1))]
        assert numbers_in(figures) == pytest.approx(expected)
    assert "millimetres" not in listing
    flowsolve.run(listing, "--check")


def test_check_says_when_the_size_suggests_millimetres(flowsolve):
    millimetres = binary_stl(1000 * CUBE)
    listing = with_file(flowsolve, millimetres, TANK, "--check").stdout
    assert mentions(listing, 470, "millimetres", "scale = 0.001")
    for meant in ({"solid.body.scale": 0.001}, {"grid.size": "1000 1000 1000"}):
        assert "millimetres" not in flowsolve.run(TANK | meant, "--check").stdout
