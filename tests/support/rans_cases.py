"""Published turbulent flows and their figures, for the validation and the benchmarks."""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np

from harness import ROOT, Array, Case, Result
from sections import block, box_of, cylinder, inlet, outlet, section

# Lee & Moser (2015): the viscosity and Cf for each Re_tau, with a half height and a mean of 1.
CHANNELS = {1000: (5e-5, 5.005e-3), 5200: (8e-6, 3.4424e-3)}
CELLS_ACROSS_SLOPE = 20
PLATE_REYNOLDS, PLATE_STATION, STATION_WIDTH = 5e6, 0.970084, 0.04
# Half of the body's frontal area, times the dynamic pressure of inputs/car.ini.
CAR_FORCE = 0.056 * 0.6 * 40**2
CAR_CYCLES = 150


def example(name: str) -> str:
    return (ROOT / "inputs" / f"{name}.ini").read_text()


def growing(first: float, length: float, ratio: float, widest: float = math.inf) -> Array:
    """Nodes from 0 to the length. The first cell has exactly its width."""
    widths = [first]
    while sum(widths) + (wider := min(ratio * widths[-1], max(widest, first))) / 2 < length:
        widths.append(wider)
    rest = np.cumsum(widths[1:])
    return np.array([0, first, *(first + (length - first) * rest / rest[-1])])


def joined(*pieces: Array) -> Array:
    """Each piece begins where the last one ends."""
    return np.concatenate([pieces[0], *(piece[1:] for piece in pieces[1:])])


def plane_grid(folder: Path, x: Array, y: Array, viscosity: float, split: int = 1) -> Case:
    """Of these nodes, with each cell split into that many along each axis."""
    case = box_of(
        f"{split * (len(x) - 1)} {split * (len(y) - 1)} 1",
        f"{x[-1] - x[0]} {y[-1] - y[0]} 1",
        viscosity,
        origin=f"{x[0]} {y[0]} 0",
        periodic="z",
    )
    for axis, nodes in (("x", x), ("y", y)):
        places = np.arange(split * (len(nodes) - 1) + 1) / split
        np.savetxt(folder / f"{axis}.txt", np.interp(places, np.arange(len(nodes)), nodes))
        case[f"grid.spacing_{axis}"] = f"file {axis}.txt"
    return case


def channel(folder: Path, friction_reynolds: int, y_plus: float) -> Case:
    """The first cell's centre lies at that y+."""
    half = growing(2 * y_plus / friction_reynolds, 1, 1.15, 0.1)
    viscosity = CHANNELS[friction_reynolds][0]
    return plane_grid(folder, np.array([0, 1]), joined(half, 2 - half[::-1]), viscosity) | {
        "grid.periodic": "x z",
        "fluid.bulk_velocity_x": 1,
        "boundary.wall.face": "ymin ymax",
    }


def aligned_channel() -> Case:
    """The channel at Re_tau 5200 between walls of the box, driven by the published friction."""
    viscosity, friction = CHANNELS[5200]
    return box_of(f"1 {CELLS_ACROSS_SLOPE} 1", "1 2 1", viscosity, periodic="x z") | {
        "fluid.acceleration": f"{friction / 2} 0 0",
        "boundary.wall.face": "ymin ymax",
    }


def sloping_channel(slope: float, offset: float) -> Case:
    """The same between solids, moved by `offset` cells. It winds round a periodic box."""
    viscosity, friction = CHANNELS[5200]
    width, angle = 2 / CELLS_ACROSS_SLOPE, math.atan(slope)
    cos, sin = math.cos(angle), math.sin(angle)
    rows = math.ceil(CELLS_ACROSS_SLOPE / cos) + 4
    columns = round(rows / slope) if slope else 4
    wave_number = 2 * math.pi / (rows * width * cos)
    phase = f"{wave_number}*({cos}*y - {sin}*x - {offset * width})"
    level = f"1 - abs(atan2(sin({phase}), cos({phase})))/{wave_number}"
    size = f"{columns * width} {rows * width} 1"
    return (
        box_of(f"{columns} {rows} 1", size, viscosity, periodic="x y z")
        | {"fluid.acceleration": f"{friction / 2 * cos} {friction / 2 * sin} 0"}
        | section("solid.wall", shape="formula", level=level)
    )


def colebrook(reynolds: float, roughness: float) -> float:
    factor = 0.02
    for _ in range(50):
        factor = (2 * math.log10(roughness / 3.7 + 2.51 / reynolds / math.sqrt(factor))) ** -2
    return factor


def pipe(reynolds: float, roughness: float = 0, across: int = 24) -> Case:
    """Its diameter and its mean velocity are 1. Its axis is off the grid's lines."""
    cells = across * 13 // 12
    side = cells / across
    return (
        box_of(f"1 {cells} {cells}", f"1 {side} {side}", 1 / reynolds, periodic="x")
        | {"grid.origin": "0 -0.547 -0.555", "fluid.bulk_velocity_x": math.pi / 4 / side**2}
        | cylinder("wall", "0 0 0", 0.5, axis="x", invert="yes", roughness=roughness)
    )


def stream(speed: float, mixing_length: float) -> Case:
    turbulence = section("boundary.in", turbulence_intensity=0.001, turbulence_length=mixing_length)
    return inlet(f"{speed} 0 0") | turbulence | outlet()


def flat_plate(folder: Path, y_plus: float) -> Case:
    """NASA's case 2DZP. The wall `station` is the one cell at which Cf is published."""
    before, behind = PLATE_STATION - STATION_WIDTH / 2, PLATE_STATION + STATION_WIDTH / 2
    x = joined(
        -growing(0.004, 1 / 3, 1.2)[::-1],
        growing(0.004, before, 1.1, STATION_WIDTH),
        before + growing(STATION_WIDTH, 2 - before, 1),
    )
    friction_velocity = 0.037
    y = growing(2 * y_plus / (PLATE_REYNOLDS * friction_velocity), 1, 1.15)
    return (
        plane_grid(folder, x, y, 1 / PLATE_REYNOLDS)
        | stream(1, 3e-4)
        | outlet("ymax", "top")
        | section("boundary.ahead", face="ymin", type="slip")
        | section("boundary.plate", face="ymin", where="x > 0")
        | section("boundary.station", face="ymin", where=f"x > {before} && x < {behind}")
    )


def step(folder: Path, split: int = 1) -> Case:
    """Driver & Seegmiller's, as NASA's case 2DBFS. The inflow gives a speed of 1 at `reference`."""
    x = joined(
        -growing(0.02, 110, 1.25, 8)[::-1],
        growing(0.02, 10, 1.15, 0.2),
        10 + growing(0.2, 40, 1.2, 4),
    )
    half_step = growing(0.01, 0.5, 1.2, 0.08)
    y = joined(
        half_step,
        1 - half_step[::-1],
        1 + growing(0.01, 4, 1.2, 0.3),
        9 - growing(0.1, 4, 1.2, 0.3)[::-1],
    )
    height = 0.005 / split
    return (
        plane_grid(folder, x, y, 1 / 36000, split)
        | stream(0.955, 0.1)
        | block("step", "-200 -1 -1", "0 1 2")
        | {"line.floor.from": f"0 {height} 0.5", "line.floor.to": f"10 {height} 0.5"}
        | {"line.floor.points": 1001, "probe.reference.at": "-4 5 0.5"}
    )


def reattachment(result: Result) -> float:
    floor = result.table("lines/floor.csv")
    last = np.flatnonzero(floor["u"] < 0).max(initial=0)
    return float(np.interp(0, floor["u"][last : last + 2], floor["x"][last : last + 2]))


def discharge_coefficient(result: Result, beta: float) -> float:
    """Of inputs/orifice.ini."""
    probes = result.summary["probes"]
    difference = probes["upstream"]["p"] - probes["downstream"]["p"]
    return math.sqrt(1000 * (beta**-4 - 1) / (2 * difference))


def write_ahmed_body(folder: Path, slant: float) -> None:
    script = folder / "make_ahmed.py"
    script.write_text((ROOT / "inputs" / script.name).read_text())
    subprocess.run([sys.executable, script, str(slant)], check=True)
