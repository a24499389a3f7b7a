"""Takes figures from the results of a run, and compares runs."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from harness import Array, Result


def surfaces(result: Result) -> Any:
    return result.summary["surfaces"]


def force_on(result: Result, name: str) -> Array:
    return np.array(surfaces(result)[name]["force"])


def net_flow(result: Result) -> float:
    return sum(surface["flow_rate"] for surface in surfaces(result).values())


def order_of(errors: Sequence[float] | Array) -> float:
    """The slope of the errors, on grids of which each is twice as fine as the one before."""
    return float(-np.polyfit(np.arange(len(errors)), np.log2(np.abs(errors)), 1)[0])


def largest_difference(one: Result, other: Result) -> float:
    return float(max(np.abs(one.state(name) - other.state(name)).max() for name in "uvw"))


def contents(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def centreline_extrema(result: Result) -> Array:
    """The least u on the vertical centreline, and the most and least v on the horizontal one."""

    def peak(values: Array, positions: Array) -> float:
        at = values.argmax()
        fit = np.polyfit(positions[at - 1 : at + 2] - positions[at], values[at - 1 : at + 2], 2)
        return float(fit[2] - fit[1] ** 2 / (4 * fit[0]))

    def middle(values: Array, axis: int) -> Array:
        count = values.shape[axis]
        return np.asarray((values.take((count - 1) // 2, axis) + values.take(count // 2, axis)) / 2)

    u, v = middle(middle(result.state("u"), 2), 0), middle(middle(result.state("v"), 2), 1)
    y, x = result.points("u")[1][0, :, 0], result.points("v")[0][:, 0, 0]
    return np.array([-peak(-u, y), peak(v, x), -peak(-v, x)])


def outcome(result: Result) -> dict[str, object]:
    """All that must not depend on ranks, threads, device or restarts."""
    files = ["history.csv", "probes.csv", "lines/across.csv", "fields.xmf"]
    figures = ["digest", "steps", "kinetic_energy", "max_divergence", "mean_velocity", "probes"]
    return {name: (result.folder / name).read_text() for name in files} | {
        name: result.summary[name] for name in figures
    }


def fingerprint(path: Path) -> str:
    """Of a file's bytes or, since HDF5 arranges a parallel file differently, of its datasets."""
    if path.suffix != ".h5":
        return hashlib.sha256(path.read_bytes()).hexdigest()
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        datasets = [file[name][()].tobytes() for name in names if name != "grid"]
    return hashlib.sha256(b"".join(datasets)).hexdigest()


def fingerprints(folder: Path) -> dict[str, object]:
    """Of every file but the checkpoints and the summary, which tell of the launches."""
    names = (name for name in contents(folder) if not name.startswith(("checkpoints", "summary")))
    return {name: fingerprint(folder / name) for name in names}


def unsteady_outcome(result: Result) -> dict[str, object]:
    """The files, and the summary's figures."""
    figures = ["digest", "steps", "time", "mean", "pressure_cycles_per_step"]
    return fingerprints(result.folder) | {name: result.summary[name] for name in figures}


def everything(result: Result) -> dict[str, object]:
    """All that must not depend on ranks, threads, device or restarts."""
    figures = ["digest", "steps", "fluid_volume", "kinetic_energy", "probes", "surfaces", "mean"]
    figures += ["results", "sampling"]
    return fingerprints(result.folder) | {name: result.summary.get(name) for name in figures}


def assert_same(expected: Mapping[str, object], found: Mapping[str, object]) -> None:
    names = [name for name in {**expected, **found} if expected.get(name, 0) != found.get(name, 0)]
    assert not names, f"these differ: {', '.join(names)}"


def cells_along_axes(result: Result) -> list[int]:
    with h5py.File(result.newest("checkpoints")) as file:
        return [len(file["grid"][axis]) - 1 for axis in "xyz"]
