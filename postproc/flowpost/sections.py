"""The section of the solids by a plane, from the triangles of their surfaces."""

from collections import defaultdict

import numpy as np

from flowpost.grid import AXES, Array
from flowpost.planes import Plane
from flowpost.surfaces import Surface

# Ends that are nearer than this share of the box count as one.
TOLERANCE = 1e-9
# An end that is nearer than this share to the rim of the box lies on it.
ON_RIM = 1e-4


def section_segments(surface: Surface, normal: int, at: float, values: Array) -> Array:
    """Rows of the points' values, at the two ends of each segment in which the plane cuts.

    Seen from the high side of the plane, the solid lies to the left of a segment.
    """
    heights = surface.points[:, normal] - at
    is_above = heights[surface.triangles] > 0
    is_cut = is_above.any(axis=1) & ~is_above.all(axis=1)
    corners, is_above = surface.triangles[is_cut], is_above[is_cut]
    nexts, next_is_above = np.roll(corners, -1, axis=1), np.roll(is_above, -1, axis=1)
    falls, rises = is_above & ~next_is_above, ~is_above & next_is_above
    low = np.stack([nexts[falls], corners[rises]], axis=1)
    high = np.stack([corners[falls], nexts[rises]], axis=1)
    way = heights[low] / (heights[low] - heights[high])
    return np.asarray(values[low] + way[..., None] * (values[high] - values[low]))


def solid_outlines(surfaces: list[Surface], plane: Plane, box: Array) -> list[Array] | None:
    """Closed curves that run anticlockwise round the solids, or None if they cannot be closed.

    `box` has the lowest and the highest corner of the plane.
    """
    normal, within = AXES.index(plane.normal), [AXES.index(axis) for axis in plane.axes]
    parts = [
        section_segments(of, normal, plane.at, (of.points[:, within] - box[0]) / (box[1] - box[0]))
        for of in surfaces
    ]
    segments = np.concatenate(parts) if parts else np.empty((0, 2, 2))
    segments = segments[:, ::-1] if plane.normal == "y" else segments
    curves = _chains(np.concatenate([segments, _bridges(segments)]))
    loops = [curve for curve in curves if np.abs(curve[0] - curve[-1]).max() <= TOLERANCE]
    arcs = [curve for curve in curves if np.abs(curve[0] - curve[-1]).max() > TOLERANCE]
    if not curves or any(_gap_to_rim(arc[end]) > ON_RIM for arc in arcs for end in (0, -1)):
        return None
    if not arcs and sum(map(_signed_area, loops)) < 0:
        loops.append(np.array([_on_rim(corner) for corner in range(5)]))
    return [box[0] + loop * (box[1] - box[0]) for loop in loops + _closed_along_rim(arcs)]


def _bridges(segments: Array) -> Array:
    """Segments across the gaps that are no longer than the others, as at the ends of a wire."""
    arcs = [curve for curve in _chains(segments) if np.abs(curve[0] - curve[-1]).max() > TOLERANCE]
    starts = np.array([arc[0] for arc in arcs if _gap_to_rim(arc[0]) > ON_RIM]).reshape(-1, 2)
    longest = np.abs(np.diff(segments, axis=1)).max(initial=0)
    bridges = []
    for end in (arc[-1] for arc in arcs if _gap_to_rim(arc[-1]) > ON_RIM):
        gaps = np.abs(starts - end).max(axis=1)
        if gaps.min(initial=np.inf) <= longest:
            bridges.append([end, starts[gaps.argmin()].copy()])
            starts[gaps.argmin()] = np.inf
    return np.array(bridges).reshape(-1, 2, 2)


def _chains(segments: Array) -> list[Array]:
    keys = np.round(segments / TOLERANCE + 0.123).astype(np.int64).tolist()
    leaving: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for index, (start, end) in enumerate(keys):
        if start != end:
            leaving[tuple(start)].append(index)
    ends = {tuple(end) for start, end in keys if start != end}
    chains = []
    for first in sorted(leaving, key=ends.__contains__):
        while leaving[first]:
            key, chain = first, []
            while leaving.get(key):
                chain.append(leaving[key].pop())
                key = tuple(keys[chain[-1]][1])
            chains.append(np.vstack([segments[chain, 0], segments[chain[-1], 1]]))
    return chains


def _signed_area(loop: Array) -> float:
    return float(loop[:-1, 0] @ loop[1:, 1] - loop[1:, 0] @ loop[:-1, 1]) / 2


def _gap_to_rim(point: Array) -> float:
    return float(min(*point, *(1 - point)))


def _way_round(point: Array) -> float:
    """From 0 to 4, anticlockwise along the rim of the unit square."""
    x, y = point
    side = int(np.argmin([y, 1 - x, 1 - y, x]))
    return side + float((x, y, 1 - x, 1 - y)[side])


def _on_rim(corner: int) -> tuple[float, float]:
    return ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0))[corner % 4]


def _closed_along_rim(arcs: list[Array]) -> list[Array]:
    """From an arc's end, the solid's outline follows the rim to the next arc's start."""
    starts = np.array([_way_round(arc[0]) for arc in arcs])
    unused, loops = set(range(len(arcs))), []
    while unused:
        index, pieces = min(unused), []
        while index in unused:
            unused.remove(index)
            end = _way_round(arcs[index][-1])
            pieces.append(arcs[index])
            index = int(np.argmin((starts - end) % 4))
            passed = range(int(end) + 1, int(end + (starts[index] - end) % 4) + 1)
            pieces.append(np.array([_on_rim(corner) for corner in passed]).reshape(-1, 2))
        loops.append(np.vstack([*pieces, pieces[0][0]]))
    return loops
