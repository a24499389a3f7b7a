"""Interrupts and kills runs, for the tests and the validation."""

import contextlib
import os
import random
import re
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cases import EVERY_OUTPUT
from harness import Case, Flowsolve, Result
from results import contents, fingerprints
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
    "result.drag.value": "ball.force_x",
}
del BUSY["output.every"]


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def living(process: subprocess.Popen[str]) -> list[int]:
    """Open MPI gives each rank a process group of its own, but they stay in the session."""
    command = ["ps", "-o", "pid=,stat=", "--sid", str(process.pid)]
    listed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    return [
        int(pid)
        for pid, state in map(str.split, listed.splitlines())
        if state[0] != "Z" or "l" in state
    ]


def kill_all(process: subprocess.Popen[str]) -> str:
    """Returns what was said on stderr, once all are gone: a dying rank still holds its lock."""
    for pid in reversed(living(process)):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    complaints = process.communicate()[1]
    wait_until(lambda: not living(process))
    return complaints


def left_behind(folder: Path) -> dict[str, object]:
    """Every file, but only the names of those that tell of the launches."""
    return dict.fromkeys(contents(folder)) | fingerprints(folder)


def signature(lock: Path) -> bytes:
    try:
        return lock.read_bytes()
    except FileNotFoundError:
        return b""


def wait_for_lock(process: subprocess.Popen[str], lock: Path, stale: bytes) -> None:
    wait_until(lambda: process.poll() is not None or signature(lock) not in (b"", stale))


def kill_often(
    flowsolve: Flowsolve, steps: int, kills: int, seed: int, rank_counts: Sequence[int]
) -> int:
    """Returns how many kills left a file half written. Each comes within 0.1 s of the lock."""
    case, draw = BUSY | {"solver.max_steps": steps}, random.Random(seed)
    whole = flowsolve.run(case, output="whole")
    folder, torn = flowsolve.directory / "out", 0
    lock = folder / "flowsolve.lock"
    for _ in range(kills):
        stale = signature(lock)
        process = flowsolve.start(case, ranks=draw.choice(rank_counts))
        wait_for_lock(process, lock, stale)
        time.sleep(draw.uniform(0, 0.1))
        complaints = kill_all(process)
        assert "flowsolve:" not in complaints, complaints
        torn += any(folder.rglob("*.partial"))
    result = flowsolve.run(case)
    assert result.digest == whole.digest
    differences = left_behind(folder).items() ^ left_behind(whole.folder).items()
    assert not differences, differences
    return torn


def interrupted(
    flowsolve: Flowsolve, case: Case, steps: int, *options: object, **how: Any
) -> Result:
    """Leaves the folder as a signal at exactly this step would. `max_steps` alone would complete
    the run, whose results would then be kept beside those of an unbroken one."""
    status = 0 if case.get("solver.mode") == "transient" else 4
    result = flowsolve.run(case | {"solver.max_steps": steps}, *options, status=status, **how)
    path = result.folder / "summary.json"
    path.write_text(re.sub(r'"status": "\w+"', '"status": "stopped"', path.read_text()))
    return result
