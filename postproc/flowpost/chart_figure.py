"""Draws a chart, over any references."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flowpost.charts import Chart, Panel
from flowpost.figures import label_axes, literal
from flowpost.noise import without_noise
from flowpost.references import Reference

MARKERS = "os^Dv"
# About what a panel's labels take of its width, and what they leave of its height.
LABEL_INCHES, PLOT_INCHES = 1.0, 2.0
WIDTH_INCHES, SINGLE_INCHES = 10.4, 7.0
MOST_NAMES_ABOVE = 8
FEW_ROWS = 30
# An impulsive start gives forces and pressures that dwarf all later ones.
WITH_START_UP = ("forces", "probes", "results")
START_UP_SHARE = 0.02
START_UP_STRETCH = 5

NamedTables = list[tuple[str, pd.DataFrame]]


def draw_chart(
    chart: Chart, references: Sequence[Reference] = (), mark: str = "", density: float = 1
) -> Figure:
    """`mark` follows the title. The density tells a pressure from rounding errors."""
    chart = without_noise(chart, density)
    tables = [(reference.path.stem, reference.table_for(chart)) for reference in references]
    panels = _panels_with_content(chart, tables)
    # The first of an odd number, such as the residuals, has its row to itself.
    is_first_wide = len(panels) % 2 == 1
    columns = min(len(panels), 2)
    width = WIDTH_INCHES if columns > 1 else SINGLE_INCHES
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(width, 2.9 * rows + 0.6), layout="constrained")
    figure.suptitle(literal(chart.name) + mark)
    for place, panel in enumerate(panels, 1):
        is_wide = is_first_wide and place == 1
        axes = figure.add_subplot(rows, columns, (1, columns) if is_wide else place + is_first_wide)
        inches = (width / (1 if is_wide else columns) - LABEL_INCHES, PLOT_INCHES)
        has_reference = _draw_curves(axes, chart, panel, tables)
        axes.grid(alpha=0.3)
        if has_reference or panel.columns != [panel.label]:
            _add_legend(axes, inches[0])
        if chart.abscissa == "time" and chart.name in WITH_START_UP and not has_reference:
            _look_past_start_up(axes, chart, panel)
        label_axes(axes, [chart.abscissa_label, panel.label], inches)
    return figure


def _add_legend(axes: Axes, inches: float) -> None:
    """Above the plot it hides nothing, but a long one would leave no room for the plot."""
    names = axes.get_legend_handles_labels()[1]
    if len(names) > MOST_NAMES_ABOVE:
        axes.legend(fontsize="x-small", loc="upper right")
        return
    columns = max(1, int(inches / (0.07 * max(map(len, names)) + 0.3)))
    axes.legend(
        fontsize="small",
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        frameon=False,
        borderaxespad=0,
        handlelength=1,
        handletextpad=0.4,
        columnspacing=1,
    )


def _panels_with_content(chart: Chart, references: NamedTables) -> list[Panel]:
    """Curves that are zero throughout, as w is in 2D, are left out unless nothing else is left."""
    compared = {name for _, table in references for name in table.columns}
    wanted = compared | set(chart.table.columns[chart.table.fillna(0).any()])
    panels = [
        replace(panel, columns=[name for name in panel.columns if name in wanted])
        for panel in chart.panels
    ]
    filled = [panel for panel in panels if panel.columns]
    return filled or [replace(next(p for p in chart.panels if p.columns), is_logarithmic=False)]


def _draw_curves(axes: Axes, chart: Chart, panel: Panel, references: NamedTables) -> bool:
    """Tells whether a reference was among them."""
    if panel.is_logarithmic:
        axes.set_yscale("log", nonpositive="mask")
    positions = chart.table[chart.abscissa].to_numpy()
    style = ".-" if len(positions) < FEW_ROWS else "-"
    for name in panel.columns:
        (line,) = axes.plot(positions, chart.table[name].to_numpy(), style, label=literal(name))
        for (source, table), marker in zip(references, cycle(MARKERS)):
            if name in table:
                axes.plot(
                    table[chart.abscissa].to_numpy(),
                    table[name].to_numpy(),
                    marker,
                    color=line.get_color(),
                    fillstyle="none",
                    markevery=max(1, len(table) // 100),
                    label=literal(f"{name}, {source}"),
                )
    return len(axes.lines) > len(panel.columns)


def _look_past_start_up(axes: Axes, chart: Chart, panel: Panel) -> None:
    values = np.ma.masked_invalid(chart.table[panel.columns].to_numpy())
    later = values[math.ceil(START_UP_SHARE * len(values)) :].compressed()
    if len(values) < FEW_ROWS or later.size == 0:
        return
    span = np.ptp(later)
    if 0 < START_UP_STRETCH * span < np.ptp(values.compressed()):
        axes.set_ylim(later.min() - span / 4, later.max() + span / 4)
        note = "the start is off the scale"
        axes.text(0.98, 0.97, note, transform=axes.transAxes, ha="right", va="top", size="small")
