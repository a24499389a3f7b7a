"""Times cases with many sections of one kind, and with ten times as many."""

import math
import resource
import shutil
from collections.abc import Callable

from timing import print_heading, print_row

from harness import Case, Flowsolve
from sections import block, box_of, section, sphere, transient


def patch(name: str, x: float, y: float, **keys: object) -> Case:
    where = f"max(abs(x - {x}), abs(y - {y})) < 0.3"
    return section(f"boundary.{name}", where=where, **keys)


def zone(name: str, x: float, y: float) -> Case:
    keys = {"shape": "sphere", "center": f"{x} {y} 0.5", "radius": 0.35, "permeability": 0.01}
    return section(f"zone.{name}", **keys)


# The larger count of each kind, and one section of it at a place.
KINDS: dict[str, tuple[int, Callable[[str, float, float], Case]]] = {
    "probes": (9000, lambda name, x, y: section(f"probe.{name}", at=f"{x} {y} 0.5")),
    "results": (3000, lambda name, x, _: section(f"result.{name}", value=f"{x}*lid.force_x")),
    "patches": (5000, lambda name, x, y: patch(name, x, y, face="zmin")),
    "patches on a solid": (3000, lambda name, x, y: patch(name, x, y, on="floor")),
    "solids": (3000, lambda name, x, y: sphere(name, f"{x} {y} 0.5", 0.35)),
    "zones": (3000, zone),
}


def case_with(kind: str, count: int) -> Case:
    """Each section has a cube of 4 x 4 x 4 cells to itself."""
    side = math.ceil(math.sqrt(count))
    case = box_of(f"{4 * side} {4 * side} 4", f"{side} {side} 1", 0.1)
    case |= transient(dt=0.01, max_steps=5) | section("boundary.lid", face="zmax", velocity="1 0 0")
    if kind == "patches on a solid":
        case |= block("floor", "-1 -1 -1", f"{side + 1} {side + 1} 0.3")
    for n in range(count):
        case |= KINDS[kind][1](f"s{n}", n % side + 0.5, n // side + 0.5)
    return case


def processor_seconds(flowsolve: Flowsolve, case: Case) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    shutil.rmtree(flowsolve.run(case, "--fresh", "--quiet").folder)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before


def measure_growth(flowsolve: Flowsolve) -> None:
    title = "Processor seconds of a whole run with many sections, and with a tenth of them"
    print_heading(title, "kind", "count", "seconds", "with a tenth", "ratio")
    for kind, (count, _) in KINDS.items():
        few, many = (processor_seconds(flowsolve, case_with(kind, n)) for n in (count // 10, count))
        print_row(kind, count, f"{many:.2f}", f"{few:.2f}", f"{many / few:.1f}")
