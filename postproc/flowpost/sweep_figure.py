"""Draws a sweep's results over its first key, with a curve for each combination of the others."""

import math
from collections import defaultdict
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flowpost.figures import label_axes, literal
from flowpost.sweep import Keys, Row, as_number, labels_of, result_names

PANEL_INCHES, PLOT_INCHES = (5.2, 3.4), (4.2, 2.6)
MOST_PANELS, MOST_NAMED_CURVES = 12, 10
# Values that span more than this factor get a logarithmic axis.
WIDE_RANGE = 50


def draw_sweep(keys: Keys, rows: Sequence[Row]) -> Figure:
    names = result_names(rows)[:MOST_PANELS]
    columns = min(len(names), 2)
    lines = math.ceil(len(names) / columns)
    size = columns * PANEL_INCHES[0], lines * PANEL_INCHES[1]
    figure = Figure(figsize=size, layout="constrained")
    for number, name in enumerate(names, 1):
        _draw_panel(figure.add_subplot(lines, columns, number), keys, rows, name)
    if any(row.results and not row.is_final for row in rows):
        figure.suptitle("a cross marks a run that has not converged", size="small")
    return figure


def _draw_panel(axes: Axes, keys: Keys, rows: Sequence[Row], name: str) -> None:
    (label, *others), typed = labels_of(keys), next(iter(keys.values()))
    numbers = [number for value in typed if (number := as_number(value)) is not None]
    are_numbers = len(numbers) == len(typed)
    places = dict(zip(typed, numbers if are_numbers else range(len(typed)), strict=True))
    curves: defaultdict[str, list[Row]] = defaultdict(list)
    for row in sorted(rows, key=lambda row: places[row.values[0]]):
        if name in row.results:
            curves[", ".join(map(" = ".join, zip(others, row.values[1:], strict=True)))].append(row)
    for title, curve in curves.items():
        _draw_curve(axes, [places[row.values[0]] for row in curve], curve, name, title)
    if are_numbers and 0 < WIDE_RANGE * min(numbers) < max(numbers):
        axes.set_xscale("log")
    if not are_numbers:
        axes.set_xlim(-0.5, len(typed) - 0.5)
    label_axes(axes, (label, name), PLOT_INCHES)
    if not are_numbers:
        axes.set_xticks(range(len(typed)), list(map(literal, typed)))
    if others and len(curves) <= MOST_NAMED_CURVES:
        axes.legend(fontsize="small")


def _draw_curve(
    axes: Axes, places: Sequence[float], rows: Sequence[Row], name: str, title: str
) -> None:
    final = [row.results[name].best if row.is_final else math.nan for row in rows]
    doubtful = [math.nan if row.is_final else row.results[name].best for row in rows]
    (line,) = axes.plot(places, final, "o-", label=literal(title))
    axes.plot(places, doubtful, "x", color=line.get_color())
    if any(bars := [row.results[name].scatter or 0 for row in rows]):
        axes.errorbar(places, final, bars, fmt="none", color=line.get_color())
