"""Decides which curves of a table share a panel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flowpost.grid import AXES, VELOCITY
from flowpost.histories import Tables, is_steady

COVARIANCES = ("uu", "vv", "ww", "uv", "uw", "vw")


@dataclass(frozen=True)
class Panel:
    label: str
    columns: list[str]
    is_logarithmic: bool = False


@dataclass(frozen=True)
class Chart:
    name: str
    table: pd.DataFrame
    abscissa: str
    panels: list[Panel]

    @property
    def is_over_cycles(self) -> bool:
        """The column `step` is the abscissa only in a steady run, where it counts cycles."""
        return self.abscissa == "step"

    @property
    def abscissa_label(self) -> str:
        return "cycle" if self.is_over_cycles else self.abscissa

    @property
    def curves(self) -> list[str]:
        return [name for panel in self.panels for name in panel.columns]


def make_charts(tables: Tables) -> dict[str, Chart]:
    """One for each table that has rows. The history's is called `residuals`."""
    history = tables.get("history", pd.DataFrame())
    clock = "step" if is_steady(history) else "time"
    read = {name: history if name == "history" else tables[name] for name in tables}
    charts = [_chart(name, table, clock) for name, table in read.items() if len(table)]
    return {chart.name: chart for chart in charts if chart.abscissa in chart.table}


def _chart(name: str, table: pd.DataFrame, clock: str) -> Chart:
    if name == "history":
        return Chart("residuals", table, clock, _history_panels(table))
    if name == "results":
        columns = table.columns.drop(["step", "time"])
        return Chart(name, table, clock, [Panel(column, [column]) for column in columns])
    if name == "forces":
        return Chart(name, table, clock, _force_panels(table))
    if name == "probes":
        return Chart(name, table, clock, _probe_panels(table))
    if name == "profiles":
        return Chart(name, table, table.columns[0], _sample_panels(list(table.columns[1:])))
    return _line_chart(name, table)


def _history_panels(table: pd.DataFrame) -> list[Panel]:
    residuals = [name for name in table.columns if name.startswith(("residual_", "error_"))]
    accelerations = [name for name in table.columns if name.startswith("acceleration_")]
    singles = ["kinetic_energy"] if residuals else ["kinetic_energy", "dt", "courant"]
    return [
        Panel("residual", residuals, is_logarithmic=True),
        *(Panel(name, [name]) for name in singles if name in table),
        Panel("max_divergence", ["max_divergence"], is_logarithmic=True),
        Panel("driving acceleration", accelerations),
    ]


def _force_panels(table: pd.DataFrame) -> list[Panel]:
    return [
        Panel(f"force along {axis}", [name for name in table.columns if name.endswith(f"_f{axis}")])
        for axis in AXES
    ]


def _probe_panels(table: pd.DataFrame) -> list[Panel]:
    """A probe's columns are u, v, w, p and the scalars, and any name may hold underscores."""
    columns = list(table.columns)
    by_variable: dict[str, list[str]] = {}
    prefix = None
    for place, column in enumerate(columns):
        if columns[place : place + 4] == [column[:-1] + part for part in "uvwp"]:
            prefix = column[:-1]
        if prefix:
            by_variable.setdefault(column.removeprefix(prefix), []).append(column)
    return [Panel(variable, columns) for variable, columns in by_variable.items()]


def _line_chart(name: str, table: pd.DataFrame) -> Chart:
    points = table.reindex(columns=list(AXES)).to_numpy()
    spans = np.ptp(points, axis=0)
    varying = [axis for axis, span in zip(AXES, spans, strict=True) if span > 1e-9 * spans.max()]
    panels = _sample_panels([column for column in table.columns if column not in AXES])
    if len(varying) == 1:
        return Chart(name, table, varying[0], panels)
    distance = np.linalg.norm(points - points[0], axis=1)
    abscissa = "arc length" if "distance" in table else "distance"
    return Chart(name, table.assign(**{abscissa: distance}), abscissa, panels)


def _sample_panels(columns: list[str]) -> list[Panel]:
    shared = {
        name: Panel(label, [column for column in columns if column in names])
        for label, names in (("velocity", VELOCITY), ("covariance", COVARIANCES))
        for name in names
    }
    return [
        shared.get(name, Panel(name, [name]))
        for name in columns
        if name not in shared or name == shared[name].columns[0]
    ]
