"""Chooses the colours for a field."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap, Normalize

from flowpost.errors import FlowpostError, warn
from flowpost.grid import Array

# A few extreme values, as vorticity has at a wall, would leave all the rest one colour.
OUTLIER_PERCENT = 2
OUTLIER_STRETCH = 2.5
SURFACE_REACH = 0.5
# Values count as having both signs if the weaker side reaches this share of the stronger.
TWO_SIGNED_SHARE = 0.2


@dataclass(frozen=True)
class Colours:
    scale: Normalize
    colormap: Colormap
    # The ends beyond which there are values, in the words of a colour bar's `extend`.
    exceeded: str
    # The value of a field that varies only by rounding.
    uniform: float | None = None

    def without_noise(self, values: Array) -> Array:
        return values if self.uniform is None else np.where(np.isnan(values), values, self.uniform)

    @property
    def for_lines(self) -> str:
        """Black or white, whichever stands out."""
        red, green, blue, _ = self.colormap(0.5)
        return "black" if (red + green + blue) / 3 > 0.6 else "white"


def choose_colours(
    frames: Iterable[Array],
    limits: tuple[float, float] | None,
    colormap: str | None,
    noise: float = 0,
    areas: Array | None = None,
    from_zero: bool = False,
) -> Colours:
    """One scale for the finite values of all frames, which are uniform if they vary by `noise`.

    With `areas`, the one frame is a surface's, whose points have those.
    """
    percents = [0, OUTLIER_PERCENT, 100 - OUTLIER_PERCENT, 100]
    marks = [
        np.percentile(values, percents) if areas is None else _marks_of_surface(values, areas)
        for values in frames
        if values.size
    ]
    if not marks:
        warn("there is no fluid with finite values to show")
        marks = [np.zeros(len(percents))]
    marks += [np.zeros(len(percents))] if from_zero else []
    least, usual_low = np.min(marks, axis=0)[:2]
    usual_high, most = np.max(marks, axis=0)[2:]
    uniform = None
    if most - least <= noise and not limits:
        uniform = least = most = usual_low = usual_high = float(most) if abs(most) > noise else 0.0
    stretch = OUTLIER_STRETCH if areas is None else 1
    has_outliers = 0 < stretch * (usual_high - usual_low) < most - least
    low, high = limits or _limits(*((usual_low, usual_high) if has_outliers else (least, most)))
    if not low < high:
        raise FlowpostError("the range of the colours needs its lower end first")
    name = colormap or ("RdBu_r" if low == -high else "viridis")
    if name not in colormaps:
        raise FlowpostError(f"Matplotlib has no colour map '{name}'; try viridis or RdBu_r")
    exceeded = ("neither", "min", "max", "both")[int(least < low) + 2 * int(most > high)]
    return Colours(Normalize(low, high), colormaps[name], exceeded, uniform)


def _marks_of_surface(values: Array, areas: Array) -> Array:
    """The least value, the ends of the scale, and the largest.

    The extremes on a body matter, so the scale reaches a little beyond what most of its area has.
    """
    order = np.argsort(values)
    percents = 100 * np.cumsum(areas[order]) / areas.sum()
    low, high = np.interp([OUTLIER_PERCENT, 100 - OUTLIER_PERCENT], percents, values[order])
    least, most = values[order[[0, -1]]]
    reach = SURFACE_REACH * (high - low)
    return np.array([least, max(least, low - reach), min(most, high + reach), most])


def _limits(low: float, high: float) -> tuple[float, float]:
    reach = max(-low, high)
    if low == high:
        margin = 0.01 * abs(reach) or 1.0
        return low - margin, high + margin
    return (-reach, reach) if min(-low, high) > TWO_SIGNED_SHARE * reach else (low, high)
