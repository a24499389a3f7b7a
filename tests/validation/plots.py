"""The small picture of a case: our curves in colour, and the reference in black."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from PIL import Image

INCHES = (9, 3.2)
COLOURS = 64
MOST_MARKERS = 40
# How many tolerances a panel shows on each side of the value that a history settles on.
TOLERANCES_SHOWN = 3


@dataclass(frozen=True)
class Curve:
    label: str
    x: ArrayLike
    y: ArrayLike
    style: str = "-"


@dataclass(frozen=True)
class Levels:
    """Reference values with no abscissa, such as extrema. A relative tolerance is shaded."""

    label: str
    values: Sequence[float]
    tolerance: float = 0


@dataclass
class Panel:
    x_label: str
    y_label: str
    ours: list[Curve]
    points: list[Curve] = field(default_factory=list)
    levels: Levels | None = None
    y_range: tuple[float, float] | None = None
    is_log_x: bool = False


def settling(x_label: str, y_label: str, ours: Curve, levels: Levels) -> Panel:
    """A history, magnified about its reference and its own last value."""
    ends = (*levels.values, float(np.asarray(ours.y)[-1]))
    margin = TOLERANCES_SHOWN * levels.tolerance * max(map(abs, levels.values))
    shown = (np.nanmin(ends) - margin, np.nanmax(ends) + margin)
    return Panel(x_label, y_label, [ours], levels=levels, y_range=shown)


def draw(panels: Sequence[Panel]) -> bytes:
    """A PNG file."""
    with rc_context({"font.size": 8, "axes.formatter.useoffset": False}):
        figure = Figure(figsize=INCHES, layout="constrained")
        for place, panel in enumerate(panels, 1):
            draw_panel(figure.add_subplot(1, len(panels), place), panel)
        full, small = io.BytesIO(), io.BytesIO()
        figure.savefig(full, format="png", dpi=100)
    Image.open(full).convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(
        small, "png", optimize=True
    )
    return small.getvalue()


def draw_panel(axes: Axes, panel: Panel) -> None:
    for curve in panel.ours:
        axes.plot(curve.x, curve.y, curve.style, label=curve.label)
    for curve in panel.points:
        stride = 1 + np.size(curve.x) // MOST_MARKERS
        axes.plot(curve.x, curve.y, "ko", ms=4, mfc="none", markevery=stride, label=curve.label)
    if panel.levels:
        draw_levels(axes, panel.levels)
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label, ylim=panel.y_range)
    if panel.is_log_x:
        axes.set_xscale("log")
    axes.grid(color="0.88")
    axes.legend(loc="best", fontsize=7)


def draw_levels(axes: Axes, levels: Levels) -> None:
    label = levels.label + (f", ±{100 * levels.tolerance:g}%" if levels.tolerance else "")
    for index, value in enumerate(levels.values):
        axes.axhline(value, color="k", ls="--", lw=0.8, label=None if index else label)
        if reach := levels.tolerance * value:
            axes.axhspan(value - reach, value + reach, color="0.92", zorder=0)
