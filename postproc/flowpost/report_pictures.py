"""Chooses and draws a report's pictures of the body and of the flow."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from flowpost.datasets import open_result
from flowpost.grid import AXES, VELOCITY, cell_counts, nodes_of
from flowpost.markup import Html, element, picture
from flowpost.noise import surface_noise
from flowpost.planes import Plane, choose_plane, field_names, speed_name
from flowpost.run import Run
from flowpost.slice_figure import SlicePicture, View, Window
from flowpost.solids import with_solid_field
from flowpost.surface_figure import SurfaceView, draw_surfaces
from flowpost.surfaces import SHEAR, Surface, joined, outline_surfaces

NOT_PICTURED = (*VELOCITY, "solid", "vorticity")
IN_ONE_PLANE = ("pressure", "vorticity_z", "q_criterion", "eddy_viscosity")
# A close-up reaches this many times a body's size beyond it, and must magnify by at least as much.
# It reaches further along the wake.
CLOSE_UP, WAKE = 1.5, 5.0


def body_picture(run: Run, surfaces: list[Surface]) -> Iterator[Html]:
    """Of the pressure or, where that is uniform, as in a developed flow, of the shear."""
    if surfaces:
        body = _bodies(run, surfaces)
        yield _surface_picture(run, body, _surface_fields(run, body)[0])


def surface_pictures(run: Run, surfaces: list[Surface]) -> Iterator[Html]:
    if not surfaces:
        return
    body = _bodies(run, surfaces)
    yield from (_surface_picture(run, body, name) for name in _surface_fields(run, body)[1:])
    shown = {surface.name for surface in body}
    if walls := [surface for surface in surfaces if surface.name not in shown]:
        yield from (_surface_picture(run, walls, name) for name in _surface_fields(run, walls))


def _bodies(run: Run, surfaces: list[Surface]) -> list[Surface]:
    """Those that stand in the flow or, if there are none, those that enclose it."""
    enclosing = run.case.enclosing_surfaces if run.case else set()
    return [surface for surface in surfaces if surface.name not in enclosing] or surfaces


def _surface_fields(run: Run, surfaces: list[Surface]) -> list[str]:
    """Those that vary, and at least one."""
    body = joined(surfaces)
    skipped = () if run.summary.get("y_plus") else ("y_plus",)
    names = dict.fromkeys(("pressure", SHEAR, *body.fields))
    varying = [
        name
        for name in names
        if name not in skipped and not np.ptp(body.values(name)) <= surface_noise(body, name)
    ]
    return varying or [SHEAR]


def _surface_picture(run: Run, surfaces: list[Surface], field: str) -> Html:
    figure = draw_surfaces(surfaces, SurfaceView(field), run.case, run.mark)
    return picture(figure, f"{field} on {', '.join(surface.name for surface in surfaces)}")


def field_pictures(run: Run, state: xr.Dataset | None, surfaces: list[Surface]) -> Iterator[Html]:
    if state is None:
        yield element("p", "There is no snapshot or checkpoint to show.")
        return
    states, outlines = with_solid_field([state], run), outline_surfaces(run)
    body = _bodies(run, surfaces)
    for view in _views(state, body):
        close_up = replace(view, window=_close_up(run, state, view.plane, body))
        for shown in dict.fromkeys([view, close_up] if view.streamlines else [close_up]):
            drawn = SlicePicture(states, shown, run.case, run.mark, outlines)
            description = f"{view.field} across {view.plane.normal}"
            if drawn.colours.uniform is None:
                yield picture(drawn.figure, description)
            else:
                yield element("p", f"The {description} is {drawn.colours.uniform:.6g} throughout.")


def mean_picture(run: Run, surfaces: list[Surface]) -> Iterator[Html]:
    """Of the speed, unless the statistics are also means along an axis of the picture."""
    if not (path := run.folder / "statistics.h5").exists():
        return
    mean, body = open_result(path), _bodies(run, surfaces)
    is_whole = np.prod(cell_counts(mean)) == run.summary.get("cells")
    plane = _plane_through(mean, body) if is_whole else choose_plane(mean)
    if all(mean.sizes[axis] > 1 for axis in plane.axes):
        view = View(speed_name(mean), plane, True, window=_close_up(run, mean, plane, body))
        outlines = outline_surfaces(run) if is_whole else []
        drawn = SlicePicture(with_solid_field([mean], run), view, run.case, run.mark, outlines)
        yield picture(drawn.figure, "the mean flow")


def _plane_through(state: xr.Dataset, body: list[Surface], normal: str | None = None) -> Plane:
    """It keeps to the default, unless that misses the middle half of the body."""
    plane = choose_plane(state, normal)
    if not body:
        return plane
    heights = joined(body).points[:, AXES.index(plane.normal)]
    middle = float(heights.min() + heights.max()) / 2
    return plane if abs(plane.at - middle) < np.ptp(heights) / 4 else Plane(plane.normal, middle)


def _close_up(run: Run, state: xr.Dataset, plane: Plane, body: list[Surface]) -> Window | None:
    if not body:
        return None
    within = [AXES.index(axis) for axis in plane.axes]
    points = joined(body).points[:, within]
    extent = np.ptp(points, axis=0)
    size = max(np.sqrt(extent.prod()), extent.max() / 2)
    stream = np.nan_to_num(np.array(run.summary.get("mean_velocity", [0, 0, 0]), float))
    is_wake = np.outer(stream[within], [-1, 1]) > np.linalg.norm(stream) / 2
    box = np.array([nodes_of(state, axis)[[0, -1]] for axis in plane.axes])
    window = np.stack([points.min(axis=0), points.max(axis=0)], axis=1)
    window += size * np.where(is_wake, WAKE, CLOSE_UP) * [-1, 1]
    window = window.clip(box[:, :1], box[:, 1:])
    if size == 0 or CLOSE_UP * np.ptp(window, axis=1).max() > np.ptp(box, axis=1).max():
        return None
    left, right, bottom, top = window.ravel()
    return left, right, bottom, top


def _views(state: xr.Dataset, body: list[Surface]) -> Iterator[View]:
    """Each field in the main plane, and in 3D the first one and the scalars in all three."""
    plane = _plane_through(state, body)
    in_plane = [f"vorticity_{axis}" for axis in plane.axes if "vorticity" in field_names(state)]
    names = [name for name in field_names(state) if name not in (*NOT_PICTURED, *in_plane)]
    is_3d = all(state.sizes[axis] > 1 for axis in AXES)
    for name in names:
        yield View(name, plane, streamlines=name == speed_name(state))
        if is_3d and (name == names[0] or name not in IN_ONE_PLANE):
            yield from (View(name, _plane_through(state, body, axis)) for axis in plane.axes)
