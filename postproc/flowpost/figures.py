"""What all pictures share. Figures are made without pyplot, and need no display."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from flowpost.colours import Colours
from flowpost.errors import FlowpostError

DOTS_PER_INCH = 120
# The room for a character of a tick label, for the gap between two labels, and for a line.
CHARACTER_INCHES, GAP_INCHES, LINE_INCHES = 0.092, 0.25, 0.28
MOST_INTERVALS = 10
# Labels leave out a power of ten if they would have more digits, and an offset that is this many
# times their range.
MOST_DIGITS, LEAST_OFFSET = 6, 2000
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
MINUS = "\N{MINUS SIGN}"
FORMATS = ("png", "svg", "pdf", "jpg")


def literal(name: str) -> str:
    """Matplotlib would take $ for mathematics, and hide a label that begins with _."""
    return (" " if name.startswith("_") else "") + name.replace("$", r"\$")


def label_axes(axes: Axes, names: Sequence[str], inches: tuple[float, float]) -> None:
    """Gives a plot of this size its names, and as many ticks as fit. Its limits must be final."""
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    for axis, name, length in zip((axes.xaxis, axes.yaxis), names, inches, strict=True):
        _label_axis(axis, name, length)


def add_colour_bar(axes: Axes, colours: Colours, name: str) -> None:
    inches = 0.9 * axes.bbox.height / axes.figure.dpi
    mappable = ScalarMappable(colours.scale, colours.colormap)
    axes.figure.colorbar(mappable, cax=axes, extend=colours.exceeded)
    _label_axis(axes.yaxis, name, inches)


def _label_axis(axis: Axis, name: str, inches: float) -> None:
    """A power of ten, and any offset, go into the name, where they collide with nothing."""
    if axis.get_scale() != "linear":
        axis.set_label_text(literal(name))
        return
    low, high = sorted(axis.get_view_interval())
    offset = 0.0
    reach = max(-low, high)
    if reach > LEAST_OFFSET * (high - low):
        offset = round((low + high) / 2, -math.ceil(math.log10(high - low)))
        sign = MINUS if offset > 0 else "+"
        name = f"{name} {sign} {abs(offset):.15g}"
    digits = math.floor(math.log10(max(offset - low, high - offset)))
    power = 0 if -3 < digits < MOST_DIGITS or name == "cycle" else 3 * (digits // 3)
    if power:
        name = f"{f'({name})' if offset else name} / 10{str(power).translate(SUPERSCRIPTS)}"
    ends = (low - offset) / 10**power, (high - offset) / 10**power
    ticks, labels = _fitting_ticks(ends, inches, isinstance(axis, XAxis), name == "cycle")
    axis.set_ticks(np.clip(offset + np.array(ticks) * 10**power, low, high), labels)
    axis.set_label_text(literal(name))


def _fitting_ticks(
    ends: tuple[float, float], inches: float, is_horizontal: bool, are_whole: bool
) -> tuple[list[float], list[str]]:
    low, high = ends
    slack = 1e-9 * (high - low)
    for intervals in range(MOST_INTERVALS, 0, -1):
        locator = MaxNLocator(intervals, steps=[1, 2, 5, 10], integer=are_whole, min_n_ticks=1)
        found = locator.tick_values(low, high)
        step = found[1] - found[0]
        decimals = max(0, -math.floor(math.log10(step) + 1e-6))
        ticks = [float(tick) for tick in found if low - slack <= tick <= high + slack]
        labels = [f"{round(tick, decimals) + 0:.{decimals}f}".replace("-", MINUS) for tick in ticks]
        room = CHARACTER_INCHES * max(map(len, labels), default=0) + GAP_INCHES
        if inches * step / (high - low) >= (room if is_horizontal else LINE_INCHES):
            return ticks, labels
    return ticks[:1], labels[:1]


def save(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise FlowpostError(f"{path} must end in one of .{', .'.join(FORMATS)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=DOTS_PER_INCH)
