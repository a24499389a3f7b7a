"""Runs a case and notes its comparisons, so that one that fails does not hide the others."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from harness import Array, Flowsolve, Result, Settings
from validation.catalogue import Case
from validation.page import quantity_cells, write_page
from validation.plots import Panel, draw
from validation.records import Quantity, Record, Run, plot_path, write_record

NO_FILES = {"checkpoint.keep": 0, "output.fields": "none"}


class Recorder:
    def __init__(self, flowsolve: Flowsolve) -> None:
        self.flowsolve = flowsolve
        self.record = Record()
        self.picture = b""

    def run(
        self, case: Settings | str, changes: Settings | None = None, output: str = "out"
    ) -> Result:
        options = (f"--set={key}={value}" for key, value in (changes or {}).items())
        threads = len(os.sched_getaffinity(0))
        result = self.flowsolve.run(case, "--fresh", *options, threads=threads, output=output)
        run = describe(result)
        print(f"\n{run}\nseconds: {result.summary['seconds']}\n{result.stderr}", end="")
        self.record.runs.append(run)
        return result

    def compare(
        self,
        name: str,
        ours: float,
        reference: float,
        tolerance: float,
        source: str,
        is_relative: bool = True,
    ) -> None:
        ours, reference = float(ours), float(reference)
        error = ours / reference - 1 if is_relative else ours - reference
        quantity = Quantity(name, ours, reference, source, error, tolerance, is_relative)
        print(" | ".join(quantity_cells(quantity)))
        self.record.quantities.append(quantity)

    def compare_curves(
        self, name: str, ours: Array, reference: Array, tolerance: float, source: str
    ) -> None:
        worst = np.abs(ours / reference - 1).argmax()
        self.compare(f"{name}, at its worst", ours[worst], reference[worst], tolerance, source)

    def skip(self, name: str) -> None:
        self.record.skipped.append(name)

    def plot(self, *panels: Panel) -> None:
        self.picture = draw(panels)
        self.record.has_plot = True

    def save(self, folder: Path, case: Case) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_record(folder, case, self.record)
        if self.record.has_plot:
            plot_path(folder, case).write_bytes(self.picture)
        else:
            plot_path(folder, case).unlink(missing_ok=True)
        write_page(folder)


def describe(result: Result) -> Run:
    def printed(pattern: str) -> str:
        return str(re.findall(pattern, result.stdout, re.MULTILINE)[0])

    return Run(
        grid=printed(r"^grid +(.+?) = "),
        device=printed(r"^runs on +(.+?), \d+ rank"),
        steps=result.summary["steps"],
        is_steady=printed(r"^solver +(\w+)") == "steady",
        digest=result.digest,
    )


def reason(error: Exception) -> str:
    """Other messages than an assertion's first line may hold the paths of this computer."""
    lines = str(error).splitlines() if isinstance(error, AssertionError) else []
    return lines[0] if lines else type(error).__name__


@contextmanager
def recorded(flowsolve: Flowsolve, case: Case, folder: Path) -> Iterator[Recorder]:
    """Saves the record, and then asserts its comparisons. An interrupt keeps the old record."""
    recorder = Recorder(flowsolve)
    try:
        yield recorder
    except Exception as error:
        recorder.record.failure = reason(error)
        recorder.save(folder, case)
        raise
    recorder.save(folder, case)
    if not recorder.record.has_passed:
        missed = [quantity for quantity in recorder.record.quantities if not quantity.holds]
        raise AssertionError(f"beyond the tolerance: {missed}" if missed else "nothing compared")
