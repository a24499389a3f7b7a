"""Runs the flowsolve program on variants of a case."""

import os
import shlex
import shutil
import signal
import subprocess
import threading
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from itertools import dropwhile, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from flowpost.case import Case, parse_case
from flowpost.errors import FlowpostError, warn
from flowpost.run import FINAL, Run, existing

# After these exit statuses, the folder's summary is that of this very case.
WITH_SUMMARY = (0, 3, 4)
PREFIX, WARNING = "flowsolve: ", "warning: "
# Such a line begins mpirun's own report.
LAUNCHER_RULES = ("-----", "=====")
# Open MPI 4 and 5 would bind the ranks of all jobs to the same cores.
UNBOUND = {
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


@dataclass(frozen=True)
class Variant:
    folder: Path
    # By "section.key".
    settings: Mapping[str, str]

    @property
    def options(self) -> list[str]:
        return [f"--set={key}={value}" for key, value in self.settings.items()]


@dataclass(frozen=True)
class Outcome:
    variant: Variant
    # None if the program refused the case, or failed.
    run: Run | None
    message: str

    @property
    def status(self) -> str:
        return self.run.status if self.run else "failed"

    @property
    def is_final(self) -> bool:
        return self.status in FINAL


@dataclass
class Launcher:
    """The program itself continues each run, and refuses a folder that holds another case."""

    command: Sequence[str]
    case: Path
    settings: Sequence[str] = ()
    is_fresh: bool = False
    jobs: int = 1
    _running: set["subprocess.Popen[str]"] = field(default_factory=set)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _is_stopping: bool = False

    def resolve(self, options: Sequence[str] = ()) -> Case:
        """The case as the program understands it."""
        with TemporaryDirectory() as empty:
            status, printed, errors = self._launch([*options, "--check", f"--output={empty}"])
        if status != 0:
            raise FlowpostError(_cause(status, errors))
        return parse_case(printed, "", self.case)

    def solve(self, variants: Sequence[Variant]) -> Generator[Outcome, None, None]:
        """In the order in which they end. Ctrl-C lets each run write its checkpoint."""
        if self._keeps_no_checkpoint(variants[0]):
            self.settings = [*self.settings, "checkpoint.keep=1"]
        shares = _shares_of_cores(self.jobs)
        with ThreadPoolExecutor(
            self.jobs, initializer=lambda: os.sched_setaffinity(0, shares.pop())
        ) as pool:
            try:
                runs = as_completed([pool.submit(self._solve, variant) for variant in variants])
                for run in tqdm(runs, total=len(variants), unit="case", leave=False, disable=None):
                    yield run.result()
            finally:
                self._stop()

    def _keeps_no_checkpoint(self, variant: Variant) -> bool:
        """Without one, the program could not tell that a folder's run is complete."""
        try:
            case = self.resolve(variant.options)
        except FlowpostError:
            return False
        return case.sections.get("checkpoint", {}).get("keep") == "0"

    def _solve(self, variant: Variant) -> Outcome:
        options = [f"--output={variant.folder}", "--quiet", *["--fresh"] * self.is_fresh]
        status, _, errors = self._launch([*variant.options, *options])
        run = Run(variant.folder)
        if status not in WITH_SUMMARY or not run.summary:
            return Outcome(variant, None, _cause(status, errors))
        for line in errors.splitlines():
            if line.startswith(PREFIX + WARNING):
                warn(f"{variant.folder.name}: {line.removeprefix(PREFIX + WARNING)}")
        return Outcome(variant, run, _cause(status, errors) if status else run.caveat or "")

    def _launch(self, options: Sequence[str]) -> tuple[int, str, str]:
        case = f"./{self.case}" if str(self.case).startswith("-") else str(self.case)
        words = [*self.command, case, *(f"--set={setting}" for setting in self.settings), *options]
        with self._lock:
            if self._is_stopping:
                return -signal.SIGTERM, "", ""
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                env=(UNBOUND if self.jobs > 1 else {}) | dict(os.environ),
            )
            self._running.add(process)
        printed, errors = process.communicate()
        with self._lock:
            self._running.remove(process)
        return process.returncode, printed, errors

    def _stop(self) -> None:
        with self._lock:
            self._is_stopping = True
            for process in self._running:
                process.terminate()


def find_launcher(
    command: str | None, case: Path, settings: Sequence[str], is_fresh: bool, jobs: int
) -> Launcher:
    try:
        words = shlex.split(command) if command else [os.environ.get("FLOWSOLVE", "flowsolve")]
    except ValueError as error:
        raise FlowpostError(f"--command {command}: {error}") from error
    if not words or not shutil.which(words[0]):
        raise FlowpostError(
            f"the program '{' '.join(words[:1])}' was not found. Install flowsolve with "
            "`make install`, or name it, as in --command build/flowsolve"
        )
    return Launcher(words, existing(case), settings, is_fresh, jobs)


def _shares_of_cores(jobs: int) -> list[list[int]]:
    """A run inherits the cores of the thread that starts it, and fits its threads to them."""
    cores = sorted(os.sched_getaffinity(0))
    each = max(1, len(cores) // jobs)
    return [cores[job * each % len(cores) :][:each] for job in range(jobs)]


def _cause(status: int, errors: str) -> str:
    """The program's own error, without its warnings or a launcher's report."""
    lines = [line for line in errors.splitlines() if not line.startswith(PREFIX + WARNING)]
    onward = dropwhile(lambda line: not line.startswith(PREFIX), lines)
    own = list(takewhile(lambda line: not line.startswith(LAUNCHER_RULES), onward))
    ending = f"signal {-status}" if status < 0 else f"status {status}"
    lines = own or [f"the program ended with {ending}.", *lines]
    return " ".join(line.removeprefix(PREFIX).strip() for line in lines).strip()
