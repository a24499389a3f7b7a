"""Draws a field on the surfaces of solids.

Matplotlib shades the triangles that face the viewer, from the back to the front. They are all
about a cell in size, so that order hides what it should, and a pipe is seen from inside.
"""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, TriMesh
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from flowpost.case import Case
from flowpost.colours import Colours, choose_colours
from flowpost.figures import add_colour_bar, label_axes, literal
from flowpost.grid import AXES, Array
from flowpost.noise import surface_noise
from flowpost.sections import section_segments
from flowpost.surfaces import SHEAR, Surface, joined

# Azimuth and elevation in degrees: from upstream and from downstream, for a flow along x.
DEFAULT_EYES = ((-130.0, 25.0), (50.0, 25.0))
WIDTH_INCHES, TALLEST_INCHES = 8.4, 4.6
# To the right, upward and towards the viewer.
LIGHT = np.array([-0.35, 0.5, 0.79])
AMBIENT = 0.35
NO_VALUE = (0.6, 0.6, 0.6, 1.0)


@dataclass(frozen=True)
class SurfaceView:
    field: str
    eye: tuple[float, float] | None = None
    up: str = "z"
    colour_range: tuple[float, float] | None = None
    colormap: str | None = None


def draw_surfaces(
    surfaces: list[Surface], view: SurfaceView, case: Case | None, mark: str = ""
) -> Figure:
    """`mark` follows the title. A 2D case gets its outline, and a graph of the field."""
    body = joined(surfaces)
    field = body.field_called(view.field)
    values = body.values(field)
    noise = surface_noise(body, field)
    finite, areas = values[np.isfinite(values)], body.areas[np.isfinite(values)]
    # On a scale from zero, the ripple of an even shear or flux looks as small as it is.
    from_zero = field.startswith((SHEAR, "y_plus", "flux."))
    colours = choose_colours([finite], view.colour_range, view.colormap, noise, areas, from_zero)
    values = colours.without_noise(values)
    if case and len(case.flat_axes) == 1:
        figure, bar = _draw_outline(body, field, values, colours, case.flat_axes[0])
    else:
        figure, bar = _draw_views(body, values, colours, view)
    add_colour_bar(bar, colours, field)
    is_steady = case.is_steady if case else body.time == 0 < body.step
    moment = f"cycle {body.step}" if is_steady else f"t = {body.time:.5g}"
    figure.suptitle(literal(f"{field} on {body.name}, {moment}{mark}"))
    return figure


def _camera(eye: tuple[float, float], up: str) -> Array:
    """Its rows point to the right, upward and towards the viewer."""
    azimuth, elevation = np.radians(eye)
    right = np.array([-np.sin(azimuth), np.cos(azimuth), 0])
    towards = np.r_[np.cos(elevation) * np.array([right[1], -right[0]]), np.sin(elevation)]
    return np.roll([right, np.cross(towards, right), towards], AXES.index(up) + 1, axis=1)


def _eyes(body: Surface, view: SurfaceView) -> list[tuple[float, float]]:
    """A half model, or a ceiling, is seen from the side that it shows to the fluid."""
    if view.eye:
        return [view.eye]
    areas = np.linalg.norm(body.area_vectors, axis=1)
    _, side, up = np.roll(body.area_vectors.sum(axis=0), -AXES.index(view.up) - 1) / areas.sum()
    eyes = [(azimuth, -height if up < -0.5 else height) for azimuth, height in DEFAULT_EYES]
    if abs(side) < 0.1:
        return eyes
    return [(float(np.copysign(azimuth, side)), height) for azimuth, height in eyes]


def _draw_views(
    body: Surface, values: Array, colours: Colours, view: SurfaceView
) -> tuple[Figure, Axes]:
    cameras = [_camera(eye, view.up) for eye in _eyes(body, view)]
    centred = body.points - (body.points.min(axis=0) + body.points.max(axis=0)) / 2
    centred /= np.abs(centred).max()
    size = np.max([np.ptp(centred @ camera[:2].T, axis=0) for camera in cameras], axis=0)
    size = 1.1 * size.clip(min=0.15 * size.max())
    columns, rows = (1, len(cameras)) if size[0] > 2.2 * size[1] else (len(cameras), 1)
    inches = size * min(WIDTH_INCHES / columns / size[0], TALLEST_INCHES / rows / size[1])
    total = np.array([WIDTH_INCHES + 2.0, rows * (inches[1] + 0.5) + 0.9])
    figure = Figure(figsize=tuple(total))
    paint = colours.colormap(colours.scale(np.nan_to_num(values)))
    paint[~np.isfinite(values)] = NO_VALUE
    normals = body.normals
    for place, camera in enumerate(cameras):
        left = 0.5 + (place % columns + 0.5) * WIDTH_INCHES / columns - inches[0] / 2
        corner = np.array([left, 0.8 + (rows - 1 - place // columns) * (inches[1] + 0.5)])
        axes = figure.add_axes((*corner / total, *inches / total))
        _shade(axes, body, centred @ camera.T, camera, _lit(paint, normals @ camera.T), size)
        _draw_triad(figure.add_axes((*(corner - [0.4, 0.5]) / total, *0.8 / total)), camera)
    extent = " × ".join(f"{length:.3g}" for length in np.ptp(body.points, axis=0))
    figure.text(0.5, 0.1 / total[1], f"extent {extent}", ha="center", size="small", color="0.35")
    bar = np.array([WIDTH_INCHES + 0.75, 0.5, 0.16, total[1] - 1.2]) / np.tile(total, 2)
    return figure, figure.add_axes(tuple(bar))


def _lit(paint: Array, normals: Array) -> Array:
    brightness = AMBIENT + (1 - AMBIENT) * (1 - (1 - normals @ LIGHT).clip(0, 1.4) ** 2 / 1.4**2)
    return np.column_stack([paint[:, :3] * brightness[:, None], paint[:, 3]])


def _shade(
    axes: Axes, body: Surface, seen: Array, camera: Array, paint: Array, size: Array
) -> None:
    """`seen` has the points in the camera's frame."""
    middle = (seen.min(axis=0) + seen.max(axis=0))[:2] / 2
    (left, bottom), (right, top) = middle - size / 2, middle + size / 2
    axes.set(xlim=(left, right), ylim=(bottom, top))
    axes.set_axis_off()
    facing = body.triangles[body.area_vectors @ camera[2] > 0]
    if len(facing):
        ordered = facing[np.argsort(seen[facing, 2].sum(axis=1), kind="stable")]
        mesh = TriMesh(Triangulation(seen[:, 0], seen[:, 1], ordered), rasterized=True)
        mesh.set(facecolor=paint)
        axes.add_collection(mesh, autolim=False)


def _draw_triad(axes: Axes, camera: Array) -> None:
    axes.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5))
    axes.set_axis_off()
    for axis, (x, y) in zip(AXES, camera[:2].T, strict=True):
        if (length := np.hypot(x, y)) > 0.2:
            axes.plot([0, x], [0, y], color="0.35", linewidth=0.9)
            beyond = 1 + 0.3 / length
            axes.text(beyond * x, beyond * y, axis, ha="center", va="center", color="0.35")


def _draw_outline(
    body: Surface, field: str, values: Array, colours: Colours, flat: str
) -> tuple[Figure, Axes]:
    normal = AXES.index(flat)
    within = [axis for axis in range(3) if axis != normal]
    at = np.ptp(body.points[:, normal]) * 1e-6 + body.points[:, normal].min()
    ends = section_segments(body, normal, at, np.column_stack([body.points[:, within], values]))
    figure = Figure(figsize=(7.6, 6.2))
    outline, graph = (figure.add_axes((0.14, bottom, 0.66, 0.37)) for bottom in (0.55, 0.09))
    lines = list(ends[..., :2])
    paint = colours.colormap(colours.scale(ends[..., 2].mean(axis=1)))
    outline.add_collection(LineCollection(lines, colors="0.3", lw=6, capstyle="round"))
    outline.add_collection(LineCollection(lines, colors=paint, lw=4.5, capstyle="round"))
    extent = np.ptp(ends[..., :2], axis=(0, 1))
    inches = np.array([0.66 * 7.6, 0.37 * 6.2])
    reach = 0.56 * inches * (extent / inches).max()
    middle = ends[..., :2].min(axis=(0, 1)) + extent / 2
    (left, bottom), (right, top) = middle - reach, middle + reach
    outline.set(xlim=(left, right), ylim=(bottom, top))
    along = int(extent[1] > 2 * extent[0])
    graph.add_collection(LineCollection(list(ends[..., [along, 2]]), capstyle="round"))
    graph.autoscale()
    graph.grid(alpha=0.3)
    names = [AXES[axis] for axis in within]
    label_axes(outline, names, tuple(inches))
    label_axes(graph, [names[along], field], tuple(inches))
    return figure, figure.add_axes((0.83, 0.55, 0.022, 0.37))
