"""Sheets, wires and slits that are thinner than a cell, against exact solutions."""

import math

import numpy as np
import pytest

from killing import interrupted
from messages import mentions
from results import everything, force_on, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, stl, transient
from stl_files import binary_stl, cube_triangles
from thin_cases import SLIP_SIDES, THIN, plate_in_a_stream, thinning

H = 1 / 16
LATTICE = box_of("16 16 1", "1 1 1", 1, periodic="x y z")


def formula(level, **keys):
    return section("solid.part", shape="formula", level=level, **keys)


def repeated(distance, period=1):
    """The distance from the nearest of a periodic row of planes."""
    return f"abs({distance} - {period}*floor(({distance})/{period} + 0.5))"


@pytest.mark.parametrize(
    "solver", [{}, transient(end_time=0.6), transient(end_time=1, dt=0.05, diffusion="implicit")]
)
def test_a_sheet_passes_no_shear_to_its_other_side(flowsolve, solver):
    case = box_of("2 16 1", "1 1 1", 0.5, periodic="x z") | solver
    case |= section("boundary.lid", face="ymax", type="wall", velocity="1 0 0")
    result = flowsolve.run(case | block("sheet", "-1 0.41 -1", "2 0.410001 2"))
    assert force_on(result, "sheet")[0] == pytest.approx(0.5 / 0.59, rel=1e-3)
    assert abs(result.state("u")[:, :6]).max() < 1e-6
    assert result.summary["fluid_volume"] == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("turbulence", ["none", "sst"])
def test_a_slanted_sheet_leaks_neither_fluid_nor_scalar(flowsolve, turbulence):
    case = box_of("12 10 7", "1.5 1 1", 0.05) | {"fluid.turbulence": turbulence}
    case |= formula("abs(y - 0.33 - 0.17*x - 0.11*z) - 1e-6") | {"scalar.T.diffusivity": 0.05}
    case |= inlet("1 0 0") | {"boundary.in.where": "y < 0.3", "boundary.in.value.T": 1}
    case |= outlet(where="y < 0.5") | outlet("ymax", "vent") | transient(max_steps=8)
    result = flowsolve.run(case)
    x, y, z = result.points("scalars/T")
    assert abs(surfaces(result)["vent"]["flow_rate"]) < 1e-7
    assert abs(result.state("scalars/T")[y > 0.34 + 0.17 * x + 0.11 * z]).max() < 1e-12
    area = 2 * 1.5 * math.hypot(1, 0.17, 0.11)
    assert surfaces(result)["part"]["area"] == pytest.approx(area, rel=0.02)


def test_a_curved_sheet_is_tight_where_the_grid_grazes_it(flowsolve):
    core = "(y - 0.5)^2 + (z - 0.5)^2 < 0.04"
    case = box_of("16 14 13", "1 1 1", 0.05) | inlet("1 0 0") | {"boundary.in.where": core}
    case |= formula("abs(sqrt((y - 0.5 - 0.03*x)^2 + (z - 0.5)^2) - 0.33) - 1e-5")
    result = flowsolve.run(case | outlet(where=core) | outlet("ymax", "vent"), "--check")
    assert mentions(result.stderr, 2, "regions")


# Hasimoto (1958) solved creeping flow through a row of strips. They are 8 to 10 cells wide.
@pytest.mark.parametrize("cells", [4, 4.3, 4.75])
def test_the_drag_of_strips_is_right_wherever_their_edges_lie(flowsolve, cells):
    half = cells * H
    strip = block("strip", f"0.52 {0.5 - half} -1", f"0.520001 {0.5 + half} 2")
    speed = flowsolve.run(LATTICE | strip | {"fluid.acceleration": "1e-3 0 0"}).summary
    exact = -4 * math.pi / math.log(math.sin(math.pi * half))
    assert 1e-3 / speed["mean_velocity"][0] == pytest.approx(exact, rel=0.04)


def test_a_slanted_sheet_is_a_smooth_wall_in_turbulent_flow(flowsolve):
    speeds = []
    for slope in (0, 0.25):
        side = math.hypot(1, slope)
        case = box_of("64 16 1", f"{4 * side} {side} 1", 1e-5, periodic="x y z")
        case |= formula(repeated(f"y - {slope}*x - 0.013", side) + " - 1e-5")
        case |= {"fluid.acceleration": f"{0.002 / side} {0.002 * slope / side} 0"}
        result = flowsolve.run(
            case | {"fluid.turbulence": "sst", "solver.tolerance": 1e-3}, "--fresh"
        )
        speeds.append(result.summary["mean_velocity"][0] * side)
    assert speeds[1] == pytest.approx(speeds[0], rel=0.06)


@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_a_sheet_costs_few_pressure_cycles(flowsolve, degrees):
    case = plate_in_a_stream(flowsolve.directory, 12, degrees, 0.01) | transient(max_steps=60)
    assert flowsolve.run(case).summary["pressure_cycles_per_step"] <= 6


@pytest.mark.parametrize(
    "sheet",
    [
        block("weir", "1.51 -1 -1", "1.510001 0.7 2"),
        block("splitter", "0.5 0.43 -1", "3.3 0.430001 2"),
        formula("abs(y - 0.3 - 0.1*x) - 1e-5"),
    ],
    ids=["across", "along", "dividing"],
)
def test_a_sheet_in_a_duct_costs_few_pressure_cycles(flowsolve, sheet):
    case = box_of("128 32 1", "4 1 1", 0.02, periodic="z") | inlet("1 0 0") | outlet() | sheet
    assert flowsolve.run(case | transient(max_steps=60)).summary["pressure_cycles_per_step"] <= 6


def test_a_plate_across_a_fast_stream_is_a_turbulent_flow(flowsolve):
    case = plate_in_a_stream(flowsolve.directory, 8, 90, 1e-5)
    assert mentions(flowsolve.run(case, "--check").stdout, "sst")


def lattice_resistance(radius):
    """Of a square array of cylinders (Hasimoto 1959)."""
    solid = math.pi * radius**2
    return -0.5 * math.log(solid) - 0.738 + solid


@pytest.mark.parametrize(
    ("cells", "centre"), [(0.02, "0.5 0.5"), (0.3, "0.53125 0.53125"), (1, "0.517 0.508")]
)
def test_a_wire_has_its_drag_and_heat_in_slow_flow(flowsolve, cells, centre):
    radius = cells * H / 2
    case = LATTICE | cylinder("wire", f"{centre} 0", radius) | {"solid.wire.value.T": 0}
    case |= {"fluid.acceleration": "1e-3 0 1e-3"} | section("scalar.T", diffusivity=1, source=1)
    result = flowsolve.run(case)
    across, _, along = result.summary["mean_velocity"]
    exact = lattice_resistance(radius) / (2 * math.pi)
    assert 2e3 * across == pytest.approx(exact, rel=0.07)
    assert 1e3 * along == pytest.approx(exact, rel=0.03)
    assert result.state("scalars/T").mean() == pytest.approx(exact, rel=0.03)
    assert force_on(result, "wire") == pytest.approx([1e-3, 0, 1e-3], abs=1e-7)
    assert surfaces(result)["wire"]["scalar_flow"]["T"] == pytest.approx(1, rel=1e-5)


@pytest.mark.parametrize("kind", ["box", "stl", "formula", "inverted", "slanted"])
def test_a_wire_is_found_between_the_grid_lines_in_any_shape(flowsolve, kind):
    low, high, radius = [0.52, 0.53, -1], [0.54, 0.55, 2], 0.59 * 0.02
    (flowsolve.directory / "wire.stl").write_bytes(binary_stl(cube_triangles(low, high)))
    distance = "sqrt((x - 0.53)^2 + (y - 0.54)^2)"
    aslant = f"sqrt((x - 0.53)^2 + 0.5*{repeated('y - z - 0.04')}^2)"
    wire = {
        "box": block("part", "0.52 0.53 -1", "0.54 0.55 2"),
        "stl": stl("part", "wire.stl"),
        "formula": formula(f"{distance} - {radius}"),
        "inverted": formula(f"{radius} - {distance}", invert="yes"),
        "slanted": formula(f"{aslant} - {radius}"),
    }[kind]
    case = box_of("8 8 8", "1 1 1", 1, periodic="x y z") | wire | {"solid.part.value.T": 0}
    result = flowsolve.run(case | section("scalar.T", diffusivity=1, source=1))
    # The slanted wires are sqrt(2) long, and form an array of 1 by 1 / sqrt(2).
    length = math.sqrt(2) if kind == "slanted" else 1
    resistance = lattice_resistance(radius * math.sqrt(length)) + 0.03 * (kind == "slanted")
    assert result.state("scalars/T").mean() == pytest.approx(
        resistance / (2 * math.pi * length), rel=0.05
    )
    assert surfaces(result)["part"]["area"] == pytest.approx(2 * math.pi * radius * length, rel=0.1)
    assert mentions(result.stderr, "[solid part]", "wire")


# The drag is Sucker & Brauer's (1975) fit to measurements, and the heat Churchill & Bernstein's.
@pytest.mark.parametrize(
    ("reynolds", "model"),
    [(1, {}), (10, transient(end_time=1)), (3000, {"fluid.turbulence": "sst"})],
)
def test_a_wire_has_its_drag_and_heat_in_a_stream(flowsolve, reynolds, model):
    diameter = 0.3 / 24
    viscosity = diameter / reynolds
    case = box_of("36 48 1", "1.5 2 1", viscosity, periodic="z") | inlet("1 0 0") | outlet()
    case |= cylinder("wire", "0.81 1.013 0", diameter / 2) | SLIP_SIDES | model
    case |= {"scalar.T.diffusivity": viscosity / 0.7, "boundary.in.value.T": 0}
    wire = surfaces(flowsolve.run(case | {"solid.wire.value.T": 1}))["wire"]
    drag = 1.18 + 6.8 / reynolds**0.89 + 1.96 / reynolds**0.5
    drag -= 4e-4 * reynolds / (1 + 3.64e-7 * reynolds**2)
    nusselt = 0.3 + 0.483 * reynolds**0.5
    assert wire["force"][0] == pytest.approx(0.5 * diameter * drag, rel=0.2)
    assert -wire["scalar_flow"]["T"] == pytest.approx(math.pi * viscosity / 0.7 * nusselt, rel=0.1)


@pytest.mark.parametrize(("cells", "run"), [(1.5, 1), (0.3, 2), (0.08, 4)])
def test_a_slanted_slit_has_the_flow_of_poiseuille(flowsolve, cells, run):
    width, secant = cells * H, math.hypot(1, 1 / run)
    case = box_of(f"{16 * run} 16 1", f"{run} 1 1", 1, periodic="x y z")
    case |= formula(f"{width / 2} - {repeated(f'y - x/{run} - 0.013')}/{secant}")
    mean = flowsolve.run(case | {"fluid.acceleration": "1 0 1"}).summary["mean_velocity"]
    exact = np.array([1 / secant, 1 / (run * secant), secant]) * width**3 / 12
    assert mean == pytest.approx(exact, rel=0.01)


def slit(kind, width):
    """Returns the solids, and the pressure drop per viscosity and flow rate."""
    long = 12 * (1 + 8 * width / (3 * math.pi)) / width**3
    thickness = {"in a sheet": 1e-6, "in a plate": H / 2}.get(kind, 1)
    floor = 0 if kind in ("at the wall", "along a sheet") else 0.51
    solids = block("top", f"0.71 {floor + width} -1", f"{0.71 + thickness} 2 2")
    if kind == "along a sheet":
        solids = block("top", f"0.71 {width} -1", f"1.71 {width + 1e-6} 2")
        solids |= block("front", f"0.71 {width} -1", "0.710001 2 2")
    if floor:
        solids |= block("bottom", "0.71 -1 -1", f"{0.71 + thickness} {floor} 2")
    return solids, long if thickness == 1 else (32 / math.pi + 12 * thickness / width) / width**2


DUCT = box_of("36 16 1", "2.25 1 1", 1, periodic="z") | inlet("1e-3 0 0") | outlet()


@pytest.mark.parametrize(
    ("kind", "model"),
    [
        ("at the wall", {}),
        ("at the wall", {"fluid.turbulence": "sst"}),
        ("between blocks", transient(end_time=0.5)),
        ("in a sheet", {}),
        ("in a plate", {}),
        ("along a sheet", {}),
    ],
)
def test_a_slit_has_its_pressure_drop(flowsolve, kind, model):
    solids, resistance = slit(kind, 0.3 * H)
    result = flowsolve.run(DUCT | solids | model)
    assert surfaces(result)["in"]["mean_pressure"] == pytest.approx(1e-3 * resistance, rel=0.08)


def test_a_slit_has_the_pressure_drop_of_a_power_law_at_every_step(flowsolve):
    width = 0.3 * H
    case = thinning(DUCT) | inlet("0.02 0 0") | slit("between blocks", width)[0]
    result = flowsolve.run(case | transient(max_steps=20))
    stress = 0.05 * ((2 + 1 / 0.4) * 2 * 0.02 / width**2) ** 0.4
    assert surfaces(result)["in"]["mean_pressure"] == pytest.approx(2 * stress / width, rel=0.2)
    force = result.table("forces.csv")["top_fx"][1:]
    assert force == pytest.approx(force[-1], rel=0.05)


def test_a_slit_that_is_too_fine_is_refused_if_it_is_the_only_way(flowsolve):
    solids, _ = slit("at the wall", 0.01 * H)
    refusal = flowsolve.run(DUCT | solids, status=2).stderr
    assert mentions(refusal, "slit", 0.000625, "no other way", "Cells of 0.0063")
    beside = flowsolve.run(DUCT | solids | {"solid.top.max": "1.71 0.5 2"}).stderr
    assert mentions(beside, "slit", "passes no flow")
    assert not mentions(beside, "no other way")


CHANNEL = box_of("32 16 1", "2 1 1", 0.05, periodic="z") | inlet("1 0 0") | outlet()


def test_a_ring_that_touches_the_floor_starts_smoothly(flowsolve):
    case = box_of("15 12 9", "2 1 1", 0.05, spacing_x="tanh 1.2") | inlet("1 0 0") | outlet()
    case |= formula("(sqrt((x-1.456)^2+(y-0.8)^2)-0.25)^2+(z-0.1)^2-0.01")
    drag = flowsolve.run(case | transient(max_steps=8)).table("forces.csv")["part_fx"]
    assert np.all(np.diff(drag[1:]) < 0)
    assert drag[1] < 3 * drag[-1]


@pytest.mark.parametrize("gap", [0, 0.04, 0.15])
@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_the_pressure_does_not_swing_in_the_gap_below_a_roller(flowsolve, gap, diffusion):
    case = CHANNEL | cylinder("roller", f"0.77 {0.2 + gap * H} 0", 0.2)
    result = flowsolve.run(case | transient(max_steps=30, diffusion=diffusion))
    lift = result.table("forces.csv")["roller_fy"][2:]
    assert lift == pytest.approx(lift[-1], rel=0.35)


def test_a_bulk_velocity_is_held_through_a_slit_also_across_a_restart(flowsolve):
    solids, resistance = slit("between blocks", 0.3 * H)
    case = box_of("36 16 1", "2.25 1 1", 1, periodic="x z") | solids | transient(max_steps=12)
    case |= {"fluid.bulk_velocity_x": 1e-3}
    whole = flowsolve.run(case, output="whole")
    drive = whole.table("history.csv")["acceleration_x"]
    flow_rate = whole.summary["mean_velocity"][0]
    assert 2.25 * drive[-4:] == pytest.approx(flow_rate * resistance, rel=0.08)
    interrupted(flowsolve, case, 5, "--split", "1,3,1", ranks=3)
    assert everything(flowsolve.run(case, "--split", "3,1,1", ranks=3)) == everything(whole)


@pytest.mark.parametrize("name", THIN)
def test_ranks_and_restarts_change_no_bit(flowsolve, name):
    whole = flowsolve.run(THIN[name], output="whole")
    interrupted(flowsolve, THIN[name], 2, "--split", "1,3,1", ranks=3)
    assert everything(flowsolve.run(THIN[name], "--split", "3,1,1", ranks=3)) == everything(whole)
