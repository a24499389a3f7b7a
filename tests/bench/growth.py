"""Times cases with many sections of one kind, and with ten times as many."""

import math
import resource
import shutil
from collections.abc import Callable
from pathlib import Path

from timing import print_heading, print_row

from harness import Case, Flowsolve
from sections import block, box_of, cylinder, section, sphere, stl, transient
from stl_files import cube_triangles, text_stl


def patch(name: str, x: float, y: float, **keys: object) -> Case:
    where = f"max(abs(x - {x}), abs(y - {y})) < 0.3"
    return section(f"boundary.{name}", where=where, **keys)


def zone(name: str, x: float, y: float) -> Case:
    keys = {"shape": "sphere", "center": f"{x} {y} 0.5", "radius": 0.35, "permeability": 0.01}
    return section(f"zone.{name}", **keys)


def result(name: str, x: float, y: float) -> Case:
    probe = section(f"probe.{name}", at=f"{x} {y} 0.5")
    return probe | section(f"result.{name}_r", value=f"{name}.u*lid.force_x")


def spinning(name: str, x: float, y: float) -> Case:
    return sphere(name, f"{x} {y} 0.5", 0.35, velocity=f"{y} - y, x - {x}, 0")


def part(name: str, x: float, y: float) -> bytes:
    corners = cube_triangles((x - 0.3, y - 0.3, 0.3), (x + 0.3, y + 0.3, 0.7))
    return text_stl(corners, name.encode())


# The larger count of each kind, and one section of it at a place.
KINDS: dict[str, tuple[int, Callable[[str, float, float], Case]]] = {
    "probes": (9000, lambda name, x, y: section(f"probe.{name}", at=f"{x} {y} 0.5")),
    "results": (3000, result),
    "constants": (19000, lambda name, x, _: section("constants", **{name: f"{x}*first"})),
    "patches": (5000, lambda name, x, y: patch(name, x, y, face="zmin")),
    "patches on a solid": (3000, lambda name, x, y: patch(name, x, y, on="floor")),
    "solids": (3000, lambda name, x, y: sphere(name, f"{x} {y} 0.5", 0.35)),
    "spinning solids": (3000, spinning),
    "wires": (3000, lambda name, x, y: cylinder(name, f"{x + 0.07} {y + 0.04} 0.5", 0.02)),
    "parts": (3000, lambda *_: {}),
    "zones": (3000, zone),
}


def case_with(kind: str, count: int, folder: Path) -> Case:
    """Each section has a cube of 4 x 4 x 4 cells to itself."""
    side = math.ceil(math.sqrt(count))
    case = box_of(f"{4 * side} {4 * side} 4", f"{side} {side} 1", 0.1)
    case |= transient(dt=0.01, max_steps=5) | section("boundary.lid", face="zmax", velocity="1 0 0")
    if kind == "patches on a solid":
        case |= block("floor", "-1 -1 -1", f"{side + 1} {side + 1} 0.3")
    if kind == "constants":
        case |= {"constants.first": 1, "grid.cells": "4 4 4"}
    places = [(f"s{n}", n % side + 0.5, n // side + 0.5) for n in range(count)]
    if kind == "parts":
        (folder / "parts.stl").write_bytes(b"".join(part(*place) for place in places))
        case |= stl("file", folder / "parts.stl")
    for place in places:
        case |= KINDS[kind][1](*place)
    return case


def processor_seconds(flowsolve: Flowsolve, case: Case) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    shutil.rmtree(flowsolve.run(case, "--fresh", "--quiet").folder)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def measure_growth(flowsolve: Flowsolve) -> None:
    title = "Processor seconds of a whole run with many sections, and with a tenth of them"
    print_heading(title, "kind", "count", "seconds", "with a tenth", "ratio")
    for kind, (count, _) in KINDS.items():
        cases = (case_with(kind, n, flowsolve.directory) for n in (count // 10, count))
        few, many = (processor_seconds(flowsolve, case) for case in cases)
        print_row(kind, count, f"{many:.2f}", f"{few:.2f}", f"{many / few:.1f}")
