"""Measures the steady cavity, the Taylor-Green vortex and solids, with the default settings."""

import argparse
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import ROOT, Flowsolve, Settings

REPEATS = 3
VORTEX_DT = 5.12  # times the cells along an edge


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


def figure_from(command: list[str], label: str) -> float:
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.search(rf"{label} ([0-9.]+)", printed)
    if not found:
        raise SystemExit(f"{command[0]} printed no {label}:\n{printed}")
    return float(found[1])


def compare_with_simplefoam(command: str, seconds: float) -> None:
    theirs = figure_from([*shlex.split(command), "64"], "seconds")
    print(f"\nsimpleFoam took {theirs} s on 64³ cells, {theirs / seconds:.0f} times as long.")


def time_vortex(flowsolve: Flowsolve, cells: int, end_time: float) -> float:
    """Prints a row, and returns the nanoseconds for a cell and step."""
    settings = [f"constants.N={cells}", f"solver.dt={VORTEX_DT / cells}"]
    settings += [f"solver.end_time={end_time}", "checkpoint.keep=0", "output.fields=none"]
    case = (ROOT / "inputs" / "taylor_green.ini").read_text()
    summary = flowsolve.run(case, "--fresh", *(f"--set={setting}" for setting in settings)).summary
    seconds = summary["seconds"]["solve"] + summary["seconds"]["output"]
    nanoseconds = float(1e9 * seconds / (summary["cells"] * summary["steps"]))
    print(
        f"| {flowsolve.device} | {cells}³ | {summary['steps']} | {nanoseconds:.3f} "
        f"| {summary['pressure_cycles_per_step']:.2f} | {summary['bytes_per_cell']:.0f} |",
        flush=True,
    )
    return nanoseconds


def measure_vortex(flowsolve: Flowsolve, sizes: list[int], end_time: float, peer: str) -> None:
    print(f"\nTaylor-Green to t = {end_time}, with its history\n")
    print("| device | cells | steps | ns a cell and step | V-cycles a step | bytes a cell |")
    print("|---|---|---|---|---|---|")
    for cells in sizes:
        ours = time_vortex(flowsolve, cells, end_time)
        if peer and flowsolve.device == "gpu":
            command = [*shlex.split(peer), str(cells), "100", str(VORTEX_DT / cells)]
            theirs = figure_from(command, "ns_per_cell_step")
            print(
                f"| FFT | {cells}³ | 100 | {theirs:.3f}; ours is {ours / theirs:.2f} times that |"
            )


STREAMS: dict[str, Settings] = {
    "periodic": {"grid.periodic": "x y z", "initial.velocity": "1 0 0"},
    "inlet and outlet": {
        "grid.periodic": "y z",
        "initial.velocity": "1 0 0",
        "boundary.in.face": "xmin",
        "boundary.in.type": "inlet",
        "boundary.in.velocity": "1 0 0",
        "boundary.out.face": "xmax",
        "boundary.out.type": "outlet",
    },
}
BALL = {"solid.b.shape": "sphere", "solid.b.center": "0.4 0.5 0.5", "solid.b.radius": 0.125}
SCALAR = {"scalar.T.diffusivity": 1e-4, "scalar.T.initial": "sin(2*pi*z)"}
BUOYANT = {"fluid.gravity": "0 0 -1", "scalar.T.expansion": 1e-9, "scalar.T.reference": 0}
MODELS: dict[str, Settings] = {model: {"fluid.turbulence": model} for model in ("wale", "vreman")}
MODELS |= {"a scalar": SCALAR, "a buoyant scalar": SCALAR | BUOYANT}


def time_stream(flowsolve: Flowsolve, cells: int, settings: Settings) -> tuple[float, float]:
    """The nanoseconds a cell and the V-cycles of a step, after the start, in the best runs."""
    case = {"grid.cells": f"{cells} {cells} {cells}", "grid.size": "1 1 1", **settings}
    case |= {"fluid.kinematic_viscosity": 0.1 / cells, "solver.mode": "transient"}
    case |= {"solver.dt": 0.4 / cells, "output.fields": "none", "checkpoint.keep": 0}
    tries = range(REPEATS)
    start, whole = (
        min(
            (flowsolve.run(case | {"solver.max_steps": steps}, "--fresh").summary for _ in tries),
            key=lambda summary: summary["seconds"]["solve"],
        )
        for steps in (40, 140)
    )
    seconds, cycles = (
        [run["seconds"]["solve"] + run["seconds"]["output"] for run in (start, whole)],
        [run["pressure_cycles_per_step"] * run["steps"] for run in (start, whole)],
    )
    return 1e7 * (seconds[1] - seconds[0]) / cells**3, (cycles[1] - cycles[0]) / 100


def measure_solids(flowsolve: Flowsolve, cells: int) -> None:
    print(f"\nA stream on {cells}³ cells: ns a cell and step (V-cycles a step)\n")
    print("| boundaries | alone | past a sphere | ratio |\n|---|---|---|---|")
    for name, stream in STREAMS.items():
        alone, past = (time_stream(flowsolve, cells, {**stream, **body}) for body in ({}, BALL))
        print(
            f"| {name} | {alone[0]:.3f} ({alone[1]:.1f}) | {past[0]:.3f} ({past[1]:.1f}) "
            f"| {past[0] / alone[0]:.2f} |",
            flush=True,
        )


def measure_models(flowsolve: Flowsolve, cells: int) -> None:
    print(f"\nThe periodic stream on {cells}³ cells: ns a cell and step\n")
    print("| with | time | ratio |\n|---|---|---|")
    alone = time_stream(flowsolve, cells, STREAMS["periodic"])[0]
    for name, settings in MODELS.items():
        time = time_stream(flowsolve, cells, {**STREAMS["periodic"], **settings})[0]
        print(f"| {name} | {time:.3f} | {time / alone:.2f} |", flush=True)


def processor_name() -> str:
    found = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return found[1] if found else "the CPU"


def gpu_name() -> str:
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split("\n")[0]


def measure(flowsolve: Flowsolve, arguments: argparse.Namespace) -> None:
    on_gpu = flowsolve.device == "gpu"
    print(f"\n## {gpu_name() if on_gpu else 'One core of ' + processor_name()}")
    if arguments.case in (None, "cavity"):
        sizes = [32, 64, 128, 256] if on_gpu else [32, 64]
        seconds = print_table(flowsolve, "The steady cubic cavity at Re 1000", sizes)
        if arguments.simplefoam and not on_gpu:
            compare_with_simplefoam(arguments.simplefoam, seconds[64])
    if arguments.case in (None, "vortex"):
        sizes = [128, 256, 512] if on_gpu else [128]
        measure_vortex(flowsolve, sizes, arguments.end_time, arguments.fft_step)
    if arguments.case in (None, "solids"):
        measure_solids(flowsolve, 256 if on_gpu else 64)
    if arguments.case in (None, "models"):
        measure_models(flowsolve, 256 if on_gpu else 64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cpu", "gpu"])
    parser.add_argument(
        "--simplefoam",
        default=os.environ.get("SIMPLEFOAM"),
        help="a command that runs simpleFoam for N cells an edge, and prints 'seconds TIME'",
    )
    parser.add_argument(
        "--fft-step",
        default=os.environ.get("FFT_STEP", ""),
        help="a command that takes CELLS STEPS DT, and prints 'ns_per_cell_step TIME'",
    )
    parser.add_argument("--case", choices=["cavity", "vortex", "solids", "models"])
    parser.add_argument("--end-time", type=float, default=10, help="of the vortex")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        for device in [arguments.only] if arguments.only else ["cpu", "gpu"]:
            flowsolve = Flowsolve(Path(directory), device)
            if device == "cpu" or arguments.only or flowsolve.has_gpu():
                measure(flowsolve, arguments)


if __name__ == "__main__":
    main()
