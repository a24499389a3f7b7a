"""Triangulated shapes, and STL files of them or from CAD programs."""

import os
import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pytest

from harness import Array


def cube_triangles(low: Sequence[float], high: Sequence[float]) -> Array:
    """With the corners of each triangle in the same order, so half of them face inward."""
    corners = np.array([low, high], dtype=float)
    triangles = []
    for axis in range(3):
        for side in range(2):
            square = np.empty((4, 3))
            square[:, axis] = corners[side, axis]
            square[:, (axis + 1) % 3] = corners[[0, 1, 1, 0], (axis + 1) % 3]
            square[:, (axis + 2) % 3] = corners[[0, 0, 1, 1], (axis + 2) % 3]
            triangles += [square[[0, 1, 2]], square[[0, 2, 3]]]
    return np.array(triangles)


def ball_triangles(radius: float, rings: int) -> Array:
    """About 4 rings^2 triangles, with degenerate ones at the poles."""
    polar = np.linspace(0, np.pi, rings + 1)[:, None]
    around = np.arange(2 * rings) * np.pi / rings
    girth = np.where((polar > 0) & (polar < np.pi), np.sin(polar), 0)
    points = radius * np.stack(
        np.broadcast_arrays(girth * np.cos(around), girth * np.sin(around), np.cos(polar)), -1
    )
    turned = np.roll(points, -1, axis=1)
    upper = np.stack([points[:-1], points[1:], turned[:-1]], -2)
    lower = np.stack([turned[:-1], points[1:], turned[1:]], -2)
    return np.concatenate([upper, lower]).reshape(-1, 3, 3)


def binary_stl(triangles: Array, header: bytes = b"") -> bytes:
    records = np.zeros(len(triangles), [("normal", "<3f4"), ("at", "<(3,3)f4"), ("spare", "<u2")])
    records["at"] = triangles
    return header.ljust(80) + struct.pack("<I", len(triangles)) + records.tobytes()


def text_stl(triangles: Array, name: bytes = b"facet of a part") -> bytes:
    facets = (
        "facet normal 0 0 0\n outer loop\n"
        + "".join(f"  vertex {x:.9g} {y:.9g} {z:.9g}\n" for x, y, z in triangle)
        + " endloop\nendfacet\n"
        for triangle in triangles
    )
    return b"solid %s\n%sendsolid part\n" % (name, "".join(facets).encode())


def obj_file(parts: Mapping[bytes, Array]) -> bytes:
    """A group for each part, whose polygons all have the same number of corners."""
    lines = []
    for name, polygons in parts.items():
        lines.append(b"g " + name)
        for polygon in polygons:
            lines += [b"v %.9g %.9g %.9g" % tuple(corner) for corner in polygon]
            lines.append(b"f" + b"".join(b" %d" % n for n in range(-len(polygon), 0)))
    return b"\n".join(lines) + b"\n"


def reference_file(name: str) -> Path:
    path = Path(os.environ.get("FLOWSOLVE_REFERENCE", "absent")) / name
    if not path.exists():
        pytest.skip(f"FLOWSOLVE_REFERENCE does not name a folder with {name}")
    return path
