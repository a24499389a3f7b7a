"""The section of the solids by a plane, from their volume fraction.

This is Youngs' piecewise-linear interface reconstruction: each cut cell is divided by a plane that
is normal to the gradient of the fraction, and leaves the solid exactly its share of the cell.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
import xarray as xr

from flowpost.grid import Array, midpoints, nodes_of
from flowpost.planes import Plane

UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]])
# Of a normal's components, since the formula for the volume divides by them.
LEAST_COMPONENT = 1e-4
BISECTIONS = 24


@dataclass(frozen=True)
class Section:
    # The fraction in the layer of cells that holds the plane, by its vertical and horizontal axis.
    layer: Array
    # The solid part of the plane in each cut cell.
    polygons: list[Array]


def section_of(state: xr.Dataset, plane: Plane) -> Section:
    axes = (plane.normal, *reversed(plane.axes))
    heights, y, x = (nodes_of(state, axis) for axis in axes)
    layer = int(np.clip(np.searchsorted(heights, plane.at, "right") - 1, 0, heights.size - 2))
    first = max(layer - 1, 0)
    near = state["solid"].variable.isel({plane.normal: slice(first, layer + 2)})
    share = np.nan_to_num(near.values.transpose([near.dims.index(axis) for axis in axes]))
    own = share[layer - first]
    rows, columns = np.nonzero((own > 0) & (own < 1))
    nodes = heights[first : layer + 3], y, x
    rises = [_rise(share, axis, nodes[axis])[layer - first, rows, columns] for axis in (2, 1, 0)]
    height = (plane.at - heights[layer]) / (heights[layer + 1] - heights[layer])
    is_alone = _neighbours(own)[rows, columns] == 0
    parts = _solid_parts(np.stack(rises, axis=1), own[rows, columns], is_alone, height)
    low = np.stack([x[columns], y[rows]], axis=1)
    size = np.stack([x[columns + 1], y[rows + 1]], axis=1) - low
    return Section(own, [low[n] + size[n] * part for n, part in enumerate(parts) if len(part)])


def _rise(share: Array, axis: int, nodes: Array) -> Array:
    """The change across each cell along an axis, by central differences of Youngs' 1-2-1 means."""
    smooth = np.moveaxis(np.pad(share.astype(np.float64), 1, mode="edge"), axis, 2)
    smooth = smooth[:-2] + 2 * smooth[1:-1] + smooth[2:]
    smooth = smooth[:, :-2] + 2 * smooth[:, 1:-1] + smooth[:, 2:]
    points = np.r_[nodes[0], midpoints(nodes), nodes[-1]]
    slope = (smooth[..., 2:] - smooth[..., :-2]) / (points[2:] - points[:-2])
    return np.asarray(np.moveaxis(slope * np.diff(nodes), 2, axis))


def _neighbours(layer: Array) -> Array:
    padded = np.pad(layer, 1)
    return np.asarray(padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:])


def _solid_parts(rises: Array, shares: Array, is_alone: Array, height: float) -> list[Array]:
    """Polygons in the unit square. A solid that lies within one cell is a square in its middle."""
    lengths = np.abs(rises).sum(axis=1, keepdims=True)
    normals = np.where(lengths > 0, rises / np.where(lengths > 0, lengths, 1), [0, 0, 1])
    # The solid lies where normal . point is at least this level.
    levels = normals.clip(min=0).sum(axis=1) - _depths(np.abs(normals), shares)
    excesses = normals[:, :2] @ UNIT_SQUARE.T + (normals[:, 2] * height - levels)[:, None]
    return [
        0.5 + (UNIT_SQUARE - 0.5) * np.sqrt(share) if alone else _clipped_square(excess)
        for excess, share, alone in zip(excesses, shares, is_alone, strict=True)
    ]


def _depths(normals: Array, volumes: Array) -> Array:
    """The d for which the part m . x <= d of the unit cube has each volume, by bisection.

    V(d) = sum over the corners c of (-1)^|c| max(d - m . c, 0)^3 / (6 m1 m2 m3).
    """
    normals = normals.clip(min=LEAST_COMPONENT)
    corners = np.array(list(product((0, 1), repeat=3)))
    signs, offsets = (-1) ** corners.sum(axis=1), normals @ corners.T
    depths = np.full(len(volumes), 0.5)
    for halving in range(2, BISECTIONS):
        cubes = (depths[:, None] - offsets).clip(min=0) ** 3
        is_short = cubes @ signs < 6 * normals.prod(axis=1) * volumes
        depths += np.where(is_short, 1, -1) * 0.5**halving
    return depths


def _clipped_square(excess: Array) -> Array:
    """The part of the unit square in which a linear function, given at its corners, is positive."""
    corners = []
    for here, there in ((0, 1), (1, 2), (2, 3), (3, 0)):
        if excess[here] > 0:
            corners.append(UNIT_SQUARE[here])
        if (excess[here] > 0) != (excess[there] > 0):
            way = excess[here] / (excess[here] - excess[there])
            corners.append(UNIT_SQUARE[here] + way * (UNIT_SQUARE[there] - UNIT_SQUARE[here]))
    return np.array(corners)
