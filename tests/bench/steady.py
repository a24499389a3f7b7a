"""The steady cubic cavity."""

import shlex
from typing import Any

from timing import NO_FILES, REPEATS, figure_in, output_of, print_heading, print_row, run_input

from harness import Flowsolve


def solve_cavity(flowsolve: Flowsolve, cells: int, spacing: str) -> Any:
    """The summary of the median run, by time."""
    settings = {**NO_FILES, "grid.cells": f"{cells} {cells} {cells}"}
    settings |= {f"grid.spacing_{axis}": spacing for axis in "xyz"}
    summaries = [
        run_input(flowsolve, "cavity", settings, "--fresh").summary for _ in range(REPEATS)
    ]
    return sorted(summaries, key=lambda summary: summary["seconds"]["solve"])[REPEATS // 2]


def measure_steady(flowsolve: Flowsolve, sizes: list[int], simplefoam: str) -> None:
    print_heading(
        "The steady cubic cavity at Re 1000",
        "cells",
        "spacing",
        "cycles",
        "seconds",
        "bytes a cell",
    )
    seconds = {}
    for cells in sizes:
        for spacing in ("uniform", "tanh 2"):
            summary = solve_cavity(flowsolve, cells, spacing)
            seconds[cells, spacing] = summary["seconds"]["solve"]
            print_row(
                f"{cells}³",
                spacing,
                summary["steps"],
                f"{seconds[cells, spacing]:.3f}",
                f"{summary['bytes_per_cell']:.0f}",
            )
    if simplefoam:
        theirs = figure_in(output_of([*shlex.split(simplefoam), 64]), "seconds")
        ratio = theirs / seconds[64, "uniform"]
        print(f"\nsimpleFoam took {theirs} s on 64³ cells, {ratio:.0f} times as long.")
