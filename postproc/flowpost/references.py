"""Measured or published values to draw under a run's curves."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from flowpost.charts import Chart
from flowpost.errors import FlowpostError
from flowpost.run import existing


@dataclass(frozen=True)
class Reference:
    path: Path
    table: pd.DataFrame

    def columns_for(self, chart: Chart) -> list[str]:
        """It belongs to a chart if it has the abscissa and a curve, by their columns' names."""
        return [
            name for name in chart.curves if name in self.table and chart.abscissa in self.table
        ]


def read_reference(path: Path) -> Reference:
    """Takes # comments, and a spreadsheet's semicolons and decimal commas, or tabs."""
    text = existing(path).read_text(encoding="utf-8-sig", errors="replace")
    lines = [line for line in text.splitlines() if line.strip() and line.lstrip()[0] != "#"]
    if len(lines) < 2:
        raise FlowpostError(f"{path} needs a row of column names, and then rows of numbers")
    separator = max(",;\t", key=lines[0].count)
    try:
        table = pd.read_csv(io.StringIO("\n".join(lines)), sep=separator, dtype=str, comment="#")
    except (ValueError, csv.Error) as error:
        raise FlowpostError(f"cannot read {path} as CSV: {str(error).strip()}") from error
    numbers = {
        name.strip(): pd.to_numeric(table[name].str.strip().str.replace(",", "."), errors="coerce")
        for name in table.columns
    }
    return Reference(path, pd.DataFrame(numbers).astype(float).dropna(axis="columns", how="all"))


def check_reference(reference: Reference, charts: list[Chart]) -> None:
    if any(reference.columns_for(chart) for chart in charts):
        return
    wanted = [
        f"  {chart.name}: {chart.abscissa} and any of {', '.join(chart.curves)}" for chart in charts
    ]
    found = ", ".join(reference.table.columns) or "none"
    raise FlowpostError(
        f"{reference.path} fits no plot. Its columns of numbers are {found}; the plots take\n"
        + "\n".join(wanted)
    )
