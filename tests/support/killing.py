"""Interrupts and kills runs, for the tests and the validation."""

import contextlib
import os
import random
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from cases import EVERY_OUTPUT
from harness import Case, Flowsolve, Result
from results import assert_same, contents, everything, fingerprints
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
        time.sleep(0.004)


def living(process: subprocess.Popen[str]) -> list[int]:
    """Open MPI gives each rank a process group of its own, but they stay in the session."""
    found = []
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        with contextlib.suppress(ProcessLookupError, FileNotFoundError):
            if os.getsid(pid) == process.pid:
                status = Path(f"/proc/{pid}/status").read_text()
                found += [] if "State:\tZ" in status and "Threads:\t1\n" in status else [pid]
    return found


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


def newest_checkpoint(folder: Path) -> int:
    names = os.listdir(folder / "checkpoints") if (folder / "checkpoints").exists() else []
    return max((int(name[:-3]) for name in names if name.endswith(".h5")), default=-1)


def kill_once(
    flowsolve: Flowsolve, case: Case, whole: Result, draw: random.Random, ranks: int
) -> bool:
    """Returns whether the kill came before the end. It comes at any moment of the start, or soon
    after a new checkpoint, so that the run advances however busy the machine is."""
    folder = flowsolve.directory / "out"
    lock = folder / "flowsolve.lock"
    stale, reached, started = signature(lock), newest_checkpoint(folder), time.monotonic()
    process = flowsolve.start(case, ranks=ranks)
    try:
        wait_for_lock(process, lock, stale)
        span = (time.monotonic() - started) / 2
        if draw.random() < 0.7:
            wait_until(lambda: process.poll() is not None or newest_checkpoint(folder) > reached)
            reached, span = newest_checkpoint(folder), span / 2
        time.sleep(draw.uniform(0, span))
    finally:
        complaints = kill_all(process)
    said = {line for line in complaints.splitlines(keepends=True) if "flowsolve:" in line}
    assert all(line in whole.stderr for line in said), complaints
    assert newest_checkpoint(folder) >= reached, f"the checkpoint of step {reached} is lost"
    return lock.exists()


def assert_ends_as(whole: Result, flowsolve: Flowsolve, case: Case) -> None:
    result = flowsolve.run(case, status=whole.status)
    assert_same(*(everything(run) | left_behind(run.folder) for run in (whole, result)))
    shutil.rmtree(result.folder)


def kill_often(
    flowsolve: Flowsolve, case: Case, whole: Result, kills: int, rank_counts: Sequence[int]
) -> int:
    """Kills the run and lets it go on, and starts it anew whenever it has ended as `whole` did.
    Returns how many kills left a file half written."""
    draw, torn = random.Random(whole.digest), 0
    while kills:
        if kill_once(flowsolve, case, whole, draw, draw.choice(rank_counts)):
            kills -= 1
            torn += any((flowsolve.directory / "out").rglob("*.partial"))
            if kills:
                continue
        assert_ends_as(whole, flowsolve, case)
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
