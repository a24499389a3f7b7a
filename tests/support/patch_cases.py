"""Cases whose inlets, outlets and other patches lie on solids."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from harness import Array, Case, Result
from results import fingerprints
from sections import box_of, section, transient
from stl_files import obj_file

SLANT = (3, 2, 1)
PIPE_FLOW = math.pi / 4


def patch(name: str, on: str, **keys: object) -> Case:
    return section(f"boundary.{name}", on=on, **keys)


def unit(vector: Sequence[float] | Array) -> Array:
    scaled: Array = np.array(vector, dtype=float) / np.linalg.norm(vector)
    return scaled


def tube_parts(direction: Sequence[float], length: float, sides: int = 96) -> dict[bytes, Array]:
    """A tube from the origin, with the cross-section of a circle of diameter 1."""
    along = unit(direction)
    one = unit(np.cross(along, np.eye(3)[np.abs(along).argmin()]))
    turn = 2 * np.pi / sides
    angles = turn * np.arange(sides)[:, None]
    radius = 0.5 * math.sqrt(turn / math.sin(turn))
    ring = radius * (np.cos(angles) * one + np.sin(angles) * np.cross(along, one))
    turned, end = np.roll(ring, -1, axis=0), length * along
    return {
        b"feed end": ring[None],
        b"drain end": ring[None] + end,
        b"wall": np.stack([ring, turned, turned + end, ring + end], 1),
    }


def pipe(
    folder: Path, cells: int, length: float, viscosity: float, direction: Sequence[float] = SLANT
) -> Case:
    """Its ends are the patches `in` and `out`, which have no type yet."""
    (folder / "tube.obj").write_bytes(obj_file(tube_parts(direction, length)))
    along = unit(direction)
    margin = 0.5 * np.sqrt(1 - along**2) + 0.117
    counts = np.ceil((length * along + 2 * margin) * cells).astype(int)
    size, origin = (" ".join(map(str, values)) for values in (counts / cells, -margin))
    return (
        box_of(" ".join(map(str, counts)), size, viscosity, origin=origin)
        | section("solid.tube", file="tube.obj", invert="yes")
        | patch("in", "tube", part="feed*")
        | patch("out", "tube", part="drain end")
    )


FED = section("boundary.in", type="inlet", flow_rate="pi/4", profile="developed")
DRAINED = {"boundary.out.type": "outlet"}


def channel(cells: int, viscosity: float, length: float = 3) -> Case:
    """A plane channel of width 1 along s = 0.8 x + 0.6 y, with the ends `in` and `out`."""
    size = (0.8 * length + 1, 0.6 * length + 1.2)
    return (
        box_of(
            f"{round(size[0] * cells)} {round(size[1] * cells)} 1",
            f"{size[0]} {size[1]} 1",
            viscosity,
            origin="-0.5137 -0.6071 0",
            periodic="z",
        )
        | section(
            "solid.duct",
            shape="formula",
            level=f"max(abs(0.8*y - 0.6*x) - 0.5, abs({ALONG} - {length / 2}) - {length / 2})",
            invert="yes",
        )
        | patch("in", "duct", where=f"{ALONG} < 1e-6")
        | patch("out", "duct", where=f"{ALONG} > {length} - 1e-6")
    )


ALONG, ACROSS = "(0.8*x + 0.6*y)", "(0.8*y - 0.6*x)"


def busy_pipe(folder: Path, kind: str) -> Case:
    """A small case that reaches all kernels of such patches."""
    case = pipe(folder, 6, 2, 0.02 if kind == "pulsing" else 1e-4) | FED | DRAINED
    case |= section("scalar.T", diffusivity=0.01, expansion=0.1, reference=0)
    case |= {"fluid.gravity": "0 0 -1", "boundary.in.value.T": "1 + z", "solid.tube.value.T": 0}
    case |= patch("tap", "tube", part="wall", where="x > 0.6 && x < 1.1 && z > 0.55", type="outlet")
    case |= {"boundary.tap.flow_rate": 0.1, "result.loss.value": "in.total_pressure - out.mean.T"}
    case |= {"probe.end.at": "1.55 1.03 0.5", "checkpoint.every_steps": 1}
    if kind == "steady":
        return case | {"fluid.turbulence": "sst", "solver.max_steps": 5}
    case |= transient(max_steps=5) | {"statistics.start": 0}
    if kind == "eddies":
        return case | {"fluid.turbulence": "wale", "boundary.in.turbulence_intensity": 0.1}
    return case | {
        "boundary.in.flow_rate": "0.8*cos(t/0.02)",
        "boundary.out.pressure": "sin(t) + y",
    }


BUSY_KINDS = ("steady", "pulsing", "eddies")


def measured(result: Result) -> dict[str, object]:
    """All of such a case that must not depend on ranks, device or restarts."""
    figures = ("digest", "steps", "surfaces", "probes", "results")
    return fingerprints(result.folder) | {name: result.summary[name] for name in figures}


NOZZLE_FLOWS = {500: 5.20624e-6, 6500: 6.76811e-5}


def fda_nozzle(reynolds: int, cells: int) -> Case:
    """A quarter of it, with its sudden expansion at x = 0 and `cells` across the throat. Both ends
    lie inside the box. The pipe before it is laminar, at a third of the Reynolds number."""
    parabola = "max(1 - (y^2 + z^2)/0.006^2, 0), 0, 0"
    throat = "sqrt(y^2 + z^2) - min(max(0.002 - 0.004*(x + 0.04)/0.022685, 0.002), 0.006)"
    level = f"max(min({throat}, max(sqrt(y^2 + z^2) - 0.006, -x)), -0.12 - x, x - 0.24)"
    return (
        section(
            "grid",
            cells=f"{12 * cells} {cells} {cells}",
            size="0.37 0.0062 0.0062",
            origin="-0.125 0 0",
            spacing_x=f"focus -0.065 0.06 {8 * cells}",
            spacing_y=f"focus 0 0.0025 {5 * cells // 8}",
            spacing_z=f"focus 0 0.0025 {5 * cells // 8}",
        )
        | section("fluid", density=1056, dynamic_viscosity=0.0035)
        | section("solid.nozzle", shape="formula", level=level, invert="yes")
        | section("boundary.mirror", face="ymin zmin", type="slip")
        | patch("in", "nozzle", where="x < -0.11999", type="inlet")
        | section("boundary.in", flow_rate=NOZZLE_FLOWS[reynolds] / 4, velocity=parabola)
        | patch("out", "nozzle", where="x > 0.23999", type="outlet")
        | section("line.axis", **{"from": "-0.1 0 0"}, to="0.1 0 0", points=201)
    )
