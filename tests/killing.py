"""Kills a run again and again, for the tests and the validation."""

import contextlib
import os
import random
import signal
import subprocess
import time

from cases import EVERY_OUTPUT, contents, fingerprint
from scalar_cases import DUCT_IN_TIME

# Most of its time goes into writing.
BUSY = (
    DUCT_IN_TIME
    | EVERY_OUTPUT
    | {"grid.cells": "12 8 6", "output.every_steps": 2, "checkpoint.every_steps": 3}
)
BUSY |= {
    "solver.dt": 0.004,
    "statistics.start": 0.01,
    "statistics.average": "x z",
    "slice.cut.every_steps": 5,
}
del BUSY["output.every"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def kill_all(process):
    """Open MPI gives each rank a process group of its own, but they stay in the session."""
    listed = subprocess.run(
        ["pgrep", "--session", str(process.pid)], capture_output=True, text=True, check=False
    )
    for pid in map(int, reversed(listed.stdout.split())):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return process.communicate()[1]


def left_behind(folder):
    """Every file; of the summary and the checkpoints, which tell of the launches, only the names."""
    names = contents(folder)
    return {
        name: not name.startswith(("summary", "checkpoints")) and fingerprint(folder / name)
        for name in names
    }


def kill_often(flowsolve, steps, kills, seed, rank_counts):
    """Returns how many kills left a file half written. Each falls in the first 0.1 s after the lock."""
    case, draw = BUSY | {"solver.max_steps": steps}, random.Random(seed)
    whole = flowsolve.run(case, output="whole")
    folder, torn = flowsolve.directory / "out", 0
    lock = folder / "flowsolve.lock"
    for _ in range(kills):
        stale = lock.read_bytes() if lock.exists() else b""
        process = flowsolve.start(case, ranks=draw.choice(rank_counts))
        wait_until(
            lambda: (
                process.poll() is not None
                or (lock.exists() and lock.read_bytes() not in (b"", stale))
            )
        )  # noqa: B023
        time.sleep(draw.uniform(0, 0.1))
        assert "flowsolve:" not in kill_all(process)
        torn += any(folder.rglob("*.partial"))
    result = flowsolve.run(case)
    assert result.digest == whole.digest
    assert left_behind(folder) == left_behind(whole.folder)
    return torn
