"""How near the kernels come to the memory's speed, and how steps scale over ranks."""

import os
import re
from pathlib import Path

from timing import output_of, print_heading, print_row, run_input, seconds_of
from transient import vortex

from harness import PROGRAM, Flowsolve

KERNELS = os.environ.get("KERNEL_BENCH", str(Path(PROGRAM).parent / "tests/bench/kernels"))
SCALING_STEPS = 8
STRONG_CELLS, WEAK_CELLS = 256, 128


def bandwidths(device: str, cells: int, ranks: int = 1) -> dict[str, float]:
    command = [os.environ.get("MPIRUN", "mpirun"), "-n", ranks, KERNELS, device, cells]
    printed = output_of(command, env=os.environ | {"OMP_NUM_THREADS": "1"})
    return {name: float(figure) for name, figure in re.findall(r"(.*): ([0-9.]+)", printed)}


def measure_kernels(device: str, cells: int) -> None:
    print_heading(f"Kernels on {cells}³ cells", "kernel", "GB/s, of the fewest bytes", "of a copy")
    found = bandwidths(device, cells)
    for name, speed in found.items():
        print_row(name, f"{speed:.0f}", f"{speed / found['copy']:.0%}")


def time_on_ranks(flowsolve: Flowsolve, ranks: int, cells: list[int]) -> tuple[float, str]:
    """The vortex, repeated as often as the cells allow; and what the ranks told each other."""
    edge = min(cells)
    settings = {**vortex(edge), "solver.max_steps": SCALING_STEPS}
    settings["grid.cells"] = " ".join(map(str, cells))
    settings["grid.size"] = ", ".join(f"{count / edge}*2*pi" for count in cells)
    result = run_input(flowsolve, "taylor_green", settings, "--fresh", "--timings", ranks=ranks)
    talk = re.search(r"Each step had (.*)\.", result.stdout)
    summary = result.summary
    return seconds_of(summary) / summary["cells"], talk[1] if talk else ""


def measure_scaling(flowsolve: Flowsolve, most_ranks: int) -> None:
    print_heading(
        f"Speed-ups: strong on {STRONG_CELLS}³ cells, weak on {WEAK_CELLS}³ a rank",
        "ranks",
        "a copy",
        "strong",
        "weak",
        "a step of the strong one has",
    )
    alone = None
    ranks, grown = 1, [WEAK_CELLS] * 3
    while ranks <= most_ranks:
        strong, talk = time_on_ranks(flowsolve, ranks, [STRONG_CELLS] * 3)
        times = (
            1 / bandwidths("cpu", STRONG_CELLS, ranks)["copy"],
            strong,
            time_on_ranks(flowsolve, ranks, grown)[0],
        )
        alone = alone or times
        print_row(
            ranks, *(f"{one / time:.2f}" for one, time in zip(alone, times, strict=True)), talk
        )
        ranks, grown = 2 * ranks, sorted([2 * grown[0], *grown[1:]])
