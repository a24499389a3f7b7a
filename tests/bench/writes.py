"""Times checkpoints and snapshots against plain synced writes of as many bytes."""

import os
import shutil
import time
from pathlib import Path
from statistics import median

from timing import REPEATS, print_heading, print_row, run_input

from harness import Flowsolve, Result, Settings

STEPS = 3
PIECE_BYTES = 8 << 20

QUIET: Settings = {
    "solver.max_steps": STEPS,
    "output.every": "",
    "output.history_every": 1000,
    "output.fields": "none",
    "checkpoint.keep": 0,
}
# The folder of each kind of file, and the settings that write one at every step.
KINDS: dict[str, tuple[str, Settings]] = {
    "checkpoint": ("checkpoints", {"checkpoint.keep": STEPS + 1, "checkpoint.every_steps": 1}),
    "snapshot": ("fields", {"output.fields": "velocity pressure", "output.every_steps": 1}),
}
SPLITS = {"1,1,1": 1, "1,1,2": 2, "2,1,1": 2}  # and their ranks


def run_vortex(flowsolve: Flowsolve, cells: int, split: str, settings: Settings) -> Result:
    changes = {**QUIET, "constants.N": cells, **settings}
    options = ("--fresh", f"--split={split}")
    return run_input(flowsolve, "taylor_green", changes, *options, ranks=SPLITS[split])


def time_plain_writes(folder: Path, sizes: list[int]) -> float:
    piece = memoryview(os.urandom(PIECE_BYTES))
    folder.mkdir()
    began = time.perf_counter()
    for number, size in enumerate(sizes):
        with (folder / str(number)).open("wb") as file:
            for first in range(0, size, PIECE_BYTES):
                file.write(piece[: size - first])
            file.flush()
            os.fsync(file.fileno())
    seconds = time.perf_counter() - began
    shutil.rmtree(folder)
    return seconds


def measure_kind(flowsolve: Flowsolve, cells: int, split: str, kind: str, otherwise: float) -> None:
    """`otherwise` is the time for output in a run that writes neither kind."""
    folder, settings = KINDS[kind]
    ours, plain = [], []
    for _ in range(REPEATS):
        result = run_vortex(flowsolve, cells, split, settings)
        sizes = [path.stat().st_size for path in (result.folder / folder).glob("*.h5")]
        ours.append((result.summary["seconds"]["output"] - otherwise) / len(sizes))
        shutil.rmtree(result.folder)
        plain.append(time_plain_writes(result.folder, sizes) / len(sizes))
    print_row(
        flowsolve.device,
        split,
        kind,
        f"{1e-6 * sizes[0]:.0f}",
        f"{median(ours):.3f}",
        f"{median(plain):.3f}",
        f"{median(ours) / median(plain):.2f}",
    )


def measure_writes(flowsolve: Flowsolve, cells: int) -> None:
    title = f"Writing the Taylor-Green vortex on {cells}³ cells"
    print_heading(
        title, "device", "split", "file", "MB", "seconds", "plain synced write", "times that"
    )
    for split in SPLITS:
        otherwise = run_vortex(flowsolve, cells, split, {}).summary["seconds"]["output"]
        for kind in KINDS:
            measure_kind(flowsolve, cells, split, kind, otherwise)
