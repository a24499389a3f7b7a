"""What all pictures share. Figures are made without pyplot, and need no display."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LinearLocator, MaxNLocator, ScalarFormatter

from flowpost.errors import FlowpostError

DOTS_PER_INCH = 120
# The room that a tick label needs along a horizontal and a vertical axis.
LABEL_INCHES = (0.7, 0.25)
MOST_INTERVALS = 10
FORMATS = ("png", "svg", "pdf", "jpg")


def literal(name: str) -> str:
    """Matplotlib would take $ for mathematics, and hide a label that begins with _."""
    return (" " if name.startswith("_") else "") + name.replace("$", r"\$")


def space_ticks(axes: Axes, inches: tuple[float, float]) -> None:
    """Leaves room for each label in a plot of this size, and factors out their power of ten."""
    for axis, length, room in zip((axes.xaxis, axes.yaxis), inches, LABEL_INCHES, strict=True):
        if axis.get_scale() != "linear":
            continue
        intervals = min(int(length / room), MOST_INTERVALS)
        axis.set_major_locator(
            MaxNLocator(intervals, steps=[1, 2, 5, 10])
            if intervals > 1
            else LinearLocator(intervals + 1)
        )
        axis.set_major_formatter(short_labels())


def short_labels() -> ScalarFormatter:
    formatter = ScalarFormatter(useMathText=True)
    formatter.set_powerlimits((-3, 4))
    return formatter


def save(figure: Figure, path: Path) -> None:
    if path.suffix[1:].lower() not in FORMATS:
        raise FlowpostError(f"{path} must end in one of .{', .'.join(FORMATS)}")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=DOTS_PER_INCH)
