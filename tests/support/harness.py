"""Runs the program and reads its results, for the tests and the benchmarks."""

import json
import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FLOWSOLVE", str(ROOT / "build" / "flowsolve"))
LIBRARY = Path(PROGRAM).with_name("libflowsolve.so.1")

Array = NDArray[np.float64]
# "section.key" or "section.name.key", as --set has them.
Settings = Mapping[str, object]
Case = dict[str, Any]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def digest(self) -> str:
        return str(self.summary["digest"])

    def table(self, name: str) -> Any:
        return np.atleast_1d(np.genfromtxt(self.folder / name, delimiter=",", names=True))

    def steps_in(self, subfolder: str) -> list[int]:
        return sorted(int(path.stem) for path in (self.folder / subfolder).glob("*.h5"))

    def newest(self, subfolder: str) -> Path:
        return self.folder / subfolder / f"{self.steps_in(subfolder)[-1]:09}.h5"

    def state(self, name: str) -> Array:
        """A variable of the newest checkpoint, indexed x, y, z."""
        with h5py.File(self.newest("checkpoints")) as file:
            return np.array(file["state"][name]).T

    def points(self, name: str) -> tuple[Array, ...]:
        """The x, y and z of that variable's values."""
        with h5py.File(self.newest("checkpoints")) as file:
            nodes = [np.array(file["grid"][axis]) for axis in "xyz"]
            counts = file["state"][name].shape[::-1]
        along = [
            line[:count] if name == component else (line[1:] + line[:-1]) / 2
            for line, count, component in zip(nodes, counts, "uvw", strict=True)
        ]
        return tuple(np.meshgrid(*along, indexing="ij"))


def case_text(settings: Settings) -> str:
    sections: dict[str, list[str]] = {}
    for path, value in settings.items():
        *title, key = path.split(".", 2)
        sections.setdefault(" ".join(title), []).append(f"{key} = {value}\n")
    return "".join(f"[{title}]\n{''.join(lines)}" for title, lines in sections.items())


def command_line(arguments: Sequence[object], ranks: int = 1) -> list[str]:
    launcher = [os.environ.get("MPIRUN", "mpirun"), "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, PROGRAM, *map(str, arguments)]


class Flowsolve:
    """Runs cases in one working directory."""

    def __init__(self, directory: Path, device: str = "cpu") -> None:
        self.directory = directory
        self.device = device
        self.wrapper: list[str] = []
        self.timeout = 600.0

    def _command(self, arguments: Sequence[object], ranks: int) -> list[str]:
        command = command_line(arguments, ranks)
        at = command.index(PROGRAM)
        return command[:at] + self.wrapper + command[at:]

    def launch(
        self, *arguments: object, ranks: int = 1, threads: int = 1, output: str = "out"
    ) -> Result:
        done = subprocess.run(
            self._command(arguments, ranks),
            cwd=self.directory,
            env={**os.environ, "OMP_NUM_THREADS": str(threads)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=self.timeout,
            check=False,
        )
        return Result(done.returncode, done.stdout, done.stderr, self.directory / output)

    def start(self, case: Settings, *options: object, ranks: int = 1) -> "subprocess.Popen[str]":
        """Writes case.ini and leaves it running, in a session of its own."""
        (self.directory / "case.ini").write_text(case_text(case))
        return subprocess.Popen(
            self._command(
                ["case.ini", "--output", "out", "--device", self.device, *options], ranks
            ),
            cwd=self.directory,
            env={**os.environ, "OMP_NUM_THREADS": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def run(
        self,
        case: Settings | str | bytes,
        *options: object,
        ranks: int = 1,
        threads: int = 1,
        output: str = "out",
        status: int | None = 0,
    ) -> Result:
        """Writes case.ini and runs it. Any exit status but the expected one is an error."""
        text = case if isinstance(case, str | bytes) else case_text(case)
        (self.directory / "case.ini").write_bytes(text.encode() if isinstance(text, str) else text)
        arguments = ["case.ini", "--output", output, "--device", self.device, *options]
        result = self.launch(*arguments, ranks=ranks, threads=threads, output=output)
        if status is not None and result.status != status:
            raise AssertionError(f"exit status {result.status}\n{result.stdout}\n{result.stderr}")
        return result

    def has_gpu(self) -> bool:
        case = {"grid.cells": "1 1 1", "grid.size": "1 1 1", "fluid.kinematic_viscosity": 1}
        result = self.run(case, "--device", "gpu", "--fresh", output="trial", status=None)
        return "no GPU" not in result.stderr
