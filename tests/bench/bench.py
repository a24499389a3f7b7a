"""Measures the steady solver on the cubic cavity at Re 1000, with its default settings."""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import ROOT, Flowsolve

REPEATS = 3


def solve_cavity(flowsolve: Flowsolve, cells: int, spacing: str) -> Any:
    """The summary of the median run, by time."""
    settings = [f"grid.cells={cells} {cells} {cells}", "checkpoint.keep=0", "output.fields=none"]
    settings += [f"grid.spacing_{axis}={spacing}" for axis in "xyz"]
    options = ["--fresh", *(f"--set={setting}" for setting in settings)]
    case = (ROOT / "inputs" / "cavity.ini").read_text()
    summaries = [flowsolve.run(case, *options).summary for _ in range(REPEATS)]
    return sorted(summaries, key=lambda summary: summary["seconds"]["solve"])[REPEATS // 2]


def print_table(flowsolve: Flowsolve, title: str, sizes: list[int]) -> dict[int, float]:
    """Returns the seconds on the uniform grids."""
    print(f"\n{title}\n\n| cells | spacing | cycles | seconds | times uniform | bytes a cell |")
    print("|---|---|---|---|---|---|")
    uniform: dict[int, float] = {}
    for cells in sizes:
        for spacing in ("uniform", "tanh 2"):
            summary = solve_cavity(flowsolve, cells, spacing)
            seconds = summary["seconds"]["solve"]
            ratio = seconds / uniform.setdefault(cells, seconds)
            print(
                f"| {cells}³ | {spacing} | {summary['steps']} | {seconds:.3f} | {ratio:.2f} "
                f"| {summary['bytes_per_cell']:.0f} |",
                flush=True,
            )
    return uniform


def compare_with_peer(command: str, seconds: float) -> None:
    printed = subprocess.run(
        [*shlex.split(command), "64"], capture_output=True, text=True, check=True
    ).stdout
    found = re.search(r"seconds ([0-9.]+)", printed)
    if not found:
        raise SystemExit(f"{command} printed no time:\n{printed}")
    print(f"\n{printed.strip()}\nflowsolve is {float(found[1]) / seconds:.0f} times as fast.")


def processor_name() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else "the CPU"


def gpu_name() -> str:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split("\n")[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cpu", "gpu"])
    parser.add_argument(
        "--simplefoam",
        default=os.environ.get("SIMPLEFOAM"),
        help="a command that runs simpleFoam for N cells an edge, and prints 'seconds TIME'",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        flowsolve = Flowsolve(Path(directory))
        if arguments.only != "gpu":
            seconds = print_table(flowsolve, f"One core of {processor_name()}", [32, 64])
            if arguments.simplefoam:
                compare_with_peer(arguments.simplefoam, seconds[64])
        if arguments.only == "gpu" or (arguments.only is None and flowsolve.has_gpu()):
            print_table(Flowsolve(Path(directory), "gpu"), gpu_name(), [32, 64, 128, 256])


if __name__ == "__main__":
    main()
