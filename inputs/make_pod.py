"""Writes pod.stl for pod.ini: a NACA 0030 profile turned about its chord, in millimetres."""

import math
from pathlib import Path

LENGTH = 200.0
RINGS, SECTORS = 80, 64

Point = tuple[float, float, float]


def point(ring: int, sector: int) -> Point:
    x = (1 - math.cos(math.pi * ring / RINGS)) / 2
    polynomial = 0.2969 * math.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4
    radius = 1.5 * polynomial if 0 < ring < RINGS else 0.0
    angle = 2 * math.pi * (sector % SECTORS) / SECTORS
    return LENGTH * x, LENGTH * radius * math.cos(angle), LENGTH * radius * math.sin(angle)


def facet(*corners: Point) -> str:
    vertices = "".join(f"vertex {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in corners)
    return f"facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n"


def main() -> None:
    facets = []
    for ring in range(RINGS):
        for sector in range(SECTORS):
            first, last = point(ring, sector), point(ring + 1, sector + 1)
            facets.append(facet(first, point(ring, sector + 1), last))
            facets.append(facet(first, last, point(ring + 1, sector)))
    Path(__file__).with_name("pod.stl").write_text(f"solid pod\n{''.join(facets)}endsolid pod\n")


if __name__ == "__main__":
    main()
