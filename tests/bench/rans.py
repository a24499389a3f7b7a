"""Steady turbulent flows, with SST."""

import os
import re
import shlex

import numpy as np
from timing import NO_FILES, figure_in, output_of, print_heading, print_row, run_input

import rans_cases as cases
from harness import Array, Flowsolve, Result

# A figure has settled once it stays this near to its last value.
SETTLED = 0.005


def settling_index(history: Array) -> int:
    return int(np.flatnonzero(np.r_[True, np.abs(history / history[-1] - 1) > SETTLED])[-1])


def solve(flowsolve: Flowsolve, name: str, split: int) -> Result:
    """With `split` times the cells along each axis."""
    if name == "orifice":
        return run_input(flowsolve, name, {**NO_FILES, "constants.n": 50 * split}, "--fresh")
    is_step = name == "step"
    case = cases.step(flowsolve.directory, split) if is_step else cases.pipe(1e5, 0, 24 * split)
    return flowsolve.run({**case, **NO_FILES}, "--fresh")


def measure_cycles(flowsolve: Flowsolve) -> None:
    columns = "cells", "cycles", "seconds"
    print_heading("Steady RANS", "case", *columns, *(f"refined: {name}" for name in columns))
    for name in ("step", "pipe", "orifice"):
        row: list[object] = [name]
        for summary in (solve(flowsolve, name, split).summary for split in (1, 2)):
            row += [f"{summary['cells']:,}", summary["steps"], f"{summary['seconds']['solve']:.2f}"]
        print_row(*row)


def measure_step(flowsolve: Flowsolve, simplefoam: str) -> None:
    """Finds the cycle at which the reattachment settles, and then times a run that ends there."""
    case, lengths = cases.step(flowsolve.directory), []
    for cycles in range(1, 1001):
        result = flowsolve.run(case | {"solver.max_steps": cycles}, output="step", status=None)
        lengths.append(cases.reattachment(result))
        if result.status == 0:
            break
    cycles = 1 + settling_index(np.array(lengths))
    result = flowsolve.run({**case, **NO_FILES, "solver.max_steps": cycles}, "--fresh", status=None)
    ours = result.summary["seconds"]["total"]
    print(f"\nThe step's reattachment settles at {lengths[-1]:.2f}: {cycles} cycles, {ours:.2f} s.")
    if simplefoam:
        theirs = figure_in(output_of(shlex.split(simplefoam)), "seconds")
        print(f"simpleFoam took {theirs} s, {theirs / ours:.0f} times as long.")


def print_car(result: Result) -> None:
    summary, drags = result.summary, result.table("forces.csv")["car_fx"] / cases.CAR_FORCE
    settled = settling_index(drags)
    lines = re.findall(r"^cycle +(\d+) .* ([\d.]+) s$", result.stdout, re.MULTILINE)
    clock = np.interp([0, settled], *np.array(lines, dtype=float).T)
    print_row(
        f"{summary['cells']:,}",
        f"{drags[-1]:.4f}",
        f"{summary['seconds']['setup']:.1f}",
        settled,
        f"{clock[1] - clock[0]:.1f}",
        f"{summary['steps']}, {summary['status']}",
        f"{1e9 * summary['seconds']['solve'] / summary['steps'] / summary['cells']:.1f}",
        f"{summary['bytes_per_cell']:.0f}",
    )


def measure_car(flowsolve: Flowsolve) -> None:
    print_heading(
        "The Ahmed body at 25 degrees",
        "cells",
        "Cd",
        "set-up, s",
        "cycles to settle",
        "seconds to settle",
        "all cycles",
        "ns a cell and cycle",
        "bytes a cell",
    )
    cases.write_ahmed_body(flowsolve.directory, 25)
    for cells in (64, 96, 136):
        settings = {**NO_FILES, "constants.n": cells, "solver.max_steps": cases.CAR_CYCLES}
        print_car(run_input(flowsolve, "car", settings, "--fresh", status=None))


def measure_car_on_one_core(flowsolve: Flowsolve, simplefoam: str) -> None:
    """In the tunnel of car.ini, on automatic grids. The second run ends as the drag settles."""
    cases.write_ahmed_body(flowsolve.directory, 25)
    _, rest = cases.example("car").split("[fluid]")
    text = f"[grid]\nsize = 8 1 1.4\norigin = -2 0 0\naround = car\n[fluid]{rest}"
    print_heading("The Ahmed body on one core", "cell size", "cells", "Cd", "cycles", "seconds")
    for size in (0.014, 0.011, 0.008):
        options = ["--fresh", f"--set=grid.cell_size={size}"]
        result = flowsolve.run(text, *options, "--set=solver.max_steps=16", status=None)
        drags = result.table("results.csv")["Cd"]
        cycles, began = settling_index(drags), os.times()
        result = flowsolve.run(text, *options, f"--set=solver.max_steps={cycles}", status=None)
        seconds = sum(os.times()[2:4]) - sum(began[2:4])
        print_row(
            size, f"{result.summary['cells']:,}", f"{drags[-1]:.3f}", cycles, f"{seconds:.1f}"
        )
    if simplefoam:
        print(f"\nsnappyHexMesh and simpleFoam:\n{output_of(shlex.split(simplefoam))}")


def measure_rans(flowsolve: Flowsolve, simplefoam_step: str, simplefoam_car: str) -> None:
    measure_cycles(flowsolve)
    if flowsolve.device == "gpu":
        measure_car(flowsolve)
    else:
        measure_step(flowsolve, simplefoam_step)
        measure_car_on_one_core(flowsolve, simplefoam_car)
