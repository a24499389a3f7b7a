"""Draws a plane of a field to scale, with its solids and streamlines."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.animation import FFMpegWriter, PillowWriter
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Curves

from flowpost.case import Case
from flowpost.colours import choose_colours
from flowpost.errors import FlowpostError, warn
from flowpost.figures import DOTS_PER_INCH, add_colour_bar, label_axes, literal
from flowpost.grid import AXES, VELOCITY, Array, midpoints, nodes_of
from flowpost.noise import slice_noise
from flowpost.outlines import Section, section_of
from flowpost.planes import Plane, cut
from flowpost.sections import solid_outlines
from flowpost.solids import find_solids
from flowpost.surfaces import Surface

SOLID_COLOUR = "#9a9a9a"
OUTLINE_COLOUR = "#404040"
LONGEST_SIDE_INCHES = 8.0
TALLEST_INCHES = 5.5
STREAMLINE_SAMPLES = 400
FRAMES_PER_SECOND = 10

# Left, right, bottom and top.
Window = tuple[float, float, float, float]


@dataclass(frozen=True)
class View:
    field: str
    plane: Plane
    streamlines: bool = False
    colour_range: tuple[float, float] | None = None
    colormap: str | None = None
    window: Window | None = None


class SlicePicture:
    """One figure, in which any of the given moments can be shown with the same colours."""

    def __init__(
        self,
        states: list[xr.Dataset],
        view: View,
        case: Case | None,
        mark: str = "",
        surfaces: Sequence[Surface] = (),
    ) -> None:
        """`mark` follows the title. The surfaces of all solids give them their exact outline."""
        self.states, self.view, self.case, self.mark = states, view, case, mark
        self.nodes = [nodes_of(states[-1], axis) for axis in view.plane.axes]
        self.window = _checked_window(view, self.nodes)
        self.solids = find_solids(states[-1], view.plane, case)
        self.section = Section(self.solids.share, []) if self.solids else None
        box = np.array([nodes[[0, -1]] for nodes in self.nodes]).T
        self.outlines = solid_outlines(list(surfaces), view.plane, box) if self.solids else None
        if self.solids and self.solids.has_cut_cells and not self.outlines:
            self.section = section_of(states[-1], view.plane)
        elif self.solids and self.solids.share.any() and not self.outlines:
            warn(
                "solids are drawn by whole cells, and look too small, since there is no solid.h5; "
                "flowsolve CASE --output NEW --restart OLD writes one"
            )
        if view.streamlines and "u" not in states[-1]:
            raise FlowpostError("streamlines need the velocity, which [output] fields left out")
        noise = slice_noise(states[-1], view.field, view.plane, case.density if case else 1)
        self.colours = choose_colours(
            map(self._visible_fluid, states), view.colour_range, view.colormap, noise
        )
        self.figure, self.axes, bar = _lay_out(self.window)
        add_colour_bar(bar, self.colours, view.field)
        self.show(states[-1])

    def show(self, state: xr.Dataset) -> None:
        self.axes.clear()
        values = np.ma.masked_invalid(
            self.colours.without_noise(cut(state, self.view.field, self.view.plane))
        )
        scale, colormap = self.colours.scale, self.colours.colormap
        self.axes.pcolormesh(*self.nodes, values, norm=scale, cmap=colormap, rasterized=True)
        if self.view.streamlines:
            self._draw_streamlines(state)
        self._draw_solids()
        self.axes.set(xlim=self.window[:2], ylim=self.window[2:])
        self.axes.set(aspect="equal", title=_title(state, self.view, self.case) + self.mark)
        label_axes(self.axes, self.view.plane.axes, _plot_inches(self.window))

    def animate(self, path: Path) -> None:
        writer = _movie_writer(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with writer.saving(self.figure, str(path), DOTS_PER_INCH):
            for state in self.states:
                self.show(state)
                writer.grab_frame()

    def _visible_fluid(self, state: xr.Dataset) -> Array:
        x, y = self.nodes
        left, right, bottom, top = self.window
        values = cut(state, self.view.field, self.view.plane)
        shown = np.outer((y[1:] > bottom) & (y[:-1] < top), (x[1:] > left) & (x[:-1] < right))
        if self.solids and self.view.field != "solid":
            shown &= self.solids.share <= 0.5
        return values[shown & np.isfinite(values)]

    def _draw_solids(self) -> None:
        if not self.section or self.view.field == "solid":
            return
        if self.outlines:
            curves = Curves.make_compound_path(
                *(Curves(loop, closed=True) for loop in self.outlines)
            )
            self.axes.add_artist(
                PathPatch(
                    curves,
                    facecolor=SOLID_COLOUR,
                    edgecolor=OUTLINE_COLOUR,
                    linewidth=0.9,
                    joinstyle="miter",
                    zorder=3.5,
                )
            )
        parts = self.section.polygons
        self.axes.add_collection(
            PolyCollection(parts, color=SOLID_COLOUR, linewidth=0, antialiased=False, zorder=3)
        )
        whole = np.ma.masked_less(self.section.layer, 1)
        grey = ListedColormap([SOLID_COLOUR])
        self.axes.pcolormesh(*self.nodes, whole, cmap=grey, zorder=3, rasterized=True)

    def _draw_streamlines(self, state: xr.Dataset) -> None:
        """Matplotlib traces them on an even grid only."""
        left, right, bottom, top = self.window
        x = np.linspace(left, right, STREAMLINE_SAMPLES)
        y = np.linspace(bottom, top, STREAMLINE_SAMPLES)
        names = [VELOCITY[AXES.index(axis)] for axis in self.view.plane.axes]
        u, v = [_resampled(cut(state, name, self.view.plane), self.nodes, x, y) for name in names]
        if self.solids:
            inside = _resampled(self.solids.share, self.nodes, x, y) > 0.5
            u[inside] = v[inside] = np.nan
        inches = _plot_inches(self.window)
        density = (max(inches[0] / 5, 0.4), max(inches[1] / 4, 0.6))
        colour = self.colours.for_lines
        self.axes.streamplot(
            x, y, u, v, color=colour, linewidth=0.6, arrowsize=0.7, density=density
        )


def _checked_window(view: View, nodes: list[Array]) -> Window:
    x, y = nodes
    left, right, bottom, top = view.window or (x[0], x[-1], y[0], y[-1])
    if not (max(left, x[0]) < min(right, x[-1]) and max(bottom, y[0]) < min(top, y[-1])):
        raise FlowpostError(
            f"the window shows nothing of the plane, which is {x[0]:g} {x[-1]:g} {y[0]:g} {y[-1]:g}"
        )
    return max(left, x[0]), min(right, x[-1]), max(bottom, y[0]), min(top, y[-1])


def _plot_inches(window: Window) -> tuple[float, float]:
    width, height = window[1] - window[0], window[3] - window[2]
    scale = min(LONGEST_SIDE_INCHES / width, TALLEST_INCHES / height)
    return width * scale, height * scale


def _resampled(values: Array, nodes: list[Array], x: Array, y: Array) -> Array:
    rows = np.array([np.interp(x, midpoints(nodes[0]), row) for row in values])
    return np.array([np.interp(y, midpoints(nodes[1]), column) for column in rows.T]).T


def _lay_out(window: Window) -> tuple[Figure, Axes, Axes]:
    """The figure, the plot and the colour bar. Fixed margins keep an animation still."""
    width, height = _plot_inches(window)
    room_x, room_y = max(width, 2.5), max(height, 1.5)
    figure = Figure(figsize=(room_x + 2.65, room_y + 1.0))

    def add(left: float, bottom: float, across: float, upward: float) -> Axes:
        total_x, total_y = figure.get_size_inches()
        return figure.add_axes(
            (left / total_x, bottom / total_y, across / total_x, upward / total_y)
        )

    return figure, add(1.0, 0.55, room_x, room_y), add(room_x + 1.2, 0.55, 0.16, room_y)


def _title(state: xr.Dataset, view: View, case: Case | None) -> str:
    nodes = nodes_of(state, view.plane.normal)
    at = 0 if abs(view.plane.at) < 1e-12 * np.ptp(nodes) else view.plane.at
    return f"{literal(view.field)} at {view.plane.normal} = {at:.5g}, {_moment(state, case)}"


def _moment(state: xr.Dataset, case: Case | None) -> str:
    if "duration" in state.attrs:
        return f"mean over {state.attrs['duration']:.5g} time units"
    if "step" not in state.coords:
        return "at all times"
    step, time = int(state.step), float(state.time)
    is_steady = case.is_steady if case else step > 0 and time == 0
    return f"cycle {step}" if is_steady else f"t = {time:.5g}"


def _movie_writer(path: Path) -> PillowWriter | FFMpegWriter:
    if path.suffix.lower() == ".gif":
        return PillowWriter(FRAMES_PER_SECOND)
    if path.suffix.lower() != ".mp4":
        raise FlowpostError(f"{path} must end in .gif or .mp4 for an animation")
    if not shutil.which("ffmpeg"):
        raise FlowpostError("an .mp4 file needs ffmpeg, which was not found; a .gif does not")
    return FFMpegWriter(FRAMES_PER_SECOND)
