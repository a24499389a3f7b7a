"""Writes ahmed.stl for car.ini: the body of Ahmed, Ramm & Faltin (1984) without its stilts, in
millimetres. An argument gives the slant's angle in degrees, which is otherwise 25."""

import math
import sys
from itertools import pairwise
from pathlib import Path

LENGTH, WIDTH, HEIGHT = 1044.0, 389.0, 288.0
CLEARANCE, NOSE_RADIUS, SLANT_LENGTH = 50.0, 100.0, 222.0
NOSE_FACETS = 48

Point = tuple[float, float, float]


def section(x: float, inset: float = 0, drop: float = 0) -> list[Point]:
    """A rectangle that is smaller than the body's by `inset` all round, and by `drop` on top."""
    side, bottom, top = WIDTH / 2 - inset, CLEARANCE + inset, CLEARANCE + HEIGHT - inset - drop
    return [(x, -side, bottom), (x, side, bottom), (x, side, top), (x, -side, top)]


def sections(slant: float) -> list[list[Point]]:
    angles = (math.pi / 2 * step / NOSE_FACETS for step in range(NOSE_FACETS + 1))
    return [
        *(
            section(NOSE_RADIUS * (1 - math.cos(a)), NOSE_RADIUS * (1 - math.sin(a)))
            for a in angles
        ),
        section(LENGTH - SLANT_LENGTH * math.cos(slant)),
        section(LENGTH, drop=SLANT_LENGTH * math.sin(slant)),
    ]


def facet(*corners: Point) -> str:
    vertices = "".join(f"vertex {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in corners)
    return f"facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n"


def main() -> None:
    rings = sections(math.radians(float(sys.argv[1]) if sys.argv[1:] else 25))
    quads = [rings[0][::-1], rings[-1]]
    for front, back in pairwise(rings):
        quads += [[front[at - 1], front[at], back[at], back[at - 1]] for at in range(4)]
    facets = "".join(facet(a, b, c) + facet(a, c, d) for a, b, c, d in quads)
    Path(__file__).with_name("ahmed.stl").write_text(f"solid ahmed\n{facets}endsolid ahmed\n")


if __name__ == "__main__":
    main()
