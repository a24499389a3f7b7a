"""The triangles of a solid's surface, with the flow's values at their points."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray

from flowpost.errors import FlowpostError, warn
from flowpost.grid import AXES, Array
from flowpost.hdf5 import reading
from flowpost.run import Run, open_run, step_files

SHEAR = "wall_shear_stress"
ALIASES = {"p": "pressure", "shear": SHEAR, "y+": "y_plus", "yplus": "y_plus"}
ALIASES |= {f"shear_{axis}": f"{SHEAR}_{axis}" for axis in AXES}


@dataclass(frozen=True)
class Surface:
    name: str
    step: int
    time: float
    points: Array
    # The indices of each triangle's points, anticlockwise as seen from the fluid.
    triangles: NDArray[np.int64]
    fields: dict[str, Array]

    @cached_property
    def area_vectors(self) -> Array:
        """Of each triangle, into the fluid."""
        first, second, third = self.points[self.triangles.T]
        return np.cross(second - first, third - first) / 2

    @property
    def areas(self) -> Array:
        """Of each point."""
        thirds = np.repeat(np.linalg.norm(self.area_vectors, axis=1) / 3, 3)
        return np.asarray(np.bincount(self.triangles.ravel(), thirds, len(self.points)), float)

    @property
    def normals(self) -> Array:
        """Of each point, into the fluid."""
        corners, vectors = self.triangles.ravel(), np.repeat(self.area_vectors, 3, axis=0)
        sums = np.stack([np.bincount(corners, part, len(self.points)) for part in vectors.T], 1)
        lengths = np.linalg.norm(sums, axis=1, keepdims=True)
        return np.asarray(sums / np.where(lengths > 0, lengths, 1))

    def field_called(self, name: str) -> str:
        """The full name of a field, or of a component of the shear."""
        known = [*self.fields, *(f"{SHEAR}_{axis}" for axis in AXES)]
        found = name if name in known else ALIASES.get(name.lower(), name.lower())
        if found not in known:
            raise FlowpostError(f"{self.name} has no field '{name}', only {', '.join(known)}")
        return found

    def values(self, field: str) -> Array:
        """One number for each point: of a vector, its magnitude."""
        if field not in self.fields:
            return self.fields[SHEAR][:, AXES.index(field[-1])]
        stored = self.fields[field]
        return stored if stored.ndim == 1 else np.asarray(np.linalg.norm(stored, axis=1))


def joined(surfaces: list[Surface]) -> Surface:
    firsts = np.cumsum([0, *(len(surface.points) for surface in surfaces)])
    names = ", ".join(surface.name for surface in surfaces)
    return Surface(
        names if len(surfaces) == 1 or len(names) < 50 else f"{len(surfaces)} solids",
        surfaces[0].step,
        surfaces[0].time,
        np.concatenate([surface.points for surface in surfaces]),
        np.concatenate([of.triangles + first for of, first in zip(surfaces, firsts, strict=False)]),
        {name: np.concatenate([of.fields[name] for of in surfaces]) for name in surfaces[0].fields},
    )


def surface_names(run: Run) -> list[str]:
    return [path.name for path in sorted(run.folder.glob("surfaces/*")) if step_files(path)]


def open_surface(
    folder: str | os.PathLike[str], name: str, step: int | None = None, time: float | None = None
) -> Surface:
    """A solid of an output folder, in the last state or in the nearest to a step or time."""
    run = open_run(Path(folder))
    if name not in (names := surface_names(run)):
        raise FlowpostError(
            f"there is no surface '{name}', only {', '.join(names)}" if names else why_none(run)
        )
    files = step_files(run.folder / "surfaces" / name)
    if step is not None:
        return read_surface(min(files, key=lambda path: abs(int(path.stem) - step)))
    if time is not None:
        return read_surface(min(reversed(files), key=lambda path: abs(_time_of(path) - time)))
    return read_surface(files[-1])


def last_surfaces(run: Run) -> list[Surface]:
    """Those that the newest state has. A run that went on may have left others behind."""
    files = [step_files(run.folder / "surfaces" / name)[-1] for name in surface_names(run)]
    newest = max((path.stem for path in files), default="")
    return [read_surface(path) for path in files if path.stem == newest]


def without_patches(run: Run, surfaces: list[Surface]) -> list[Surface]:
    """A solid includes its walls, and an inlet or an outlet would hide the inside of its duct."""
    patches = run.case.patches if run.case else {}
    return [surface for surface in surfaces if surface.name not in patches]


def outline_surfaces(run: Run | None) -> list[Surface]:
    """Those of all solids that hold any fluid back, or else none."""
    if not run or not run.case:
        return []
    names, figures = surface_names(run), run.summary.get("surfaces", {})
    wetted = [
        name
        for name in run.case.named("solid")
        if name in names or figures.get(name, {}).get("area") != 0
    ]
    if not set(wetted) <= set(names):
        return []
    wetted += [name for name in run.case.openings if name in names]
    try:
        return [read_surface(step_files(run.folder / "surfaces" / name)[-1]) for name in wetted]
    except FlowpostError as error:
        warn(str(error))
        return []


def why_none(run: Run) -> str:
    if run.case and not run.case.solids:
        return f"the case in {run.folder} has no solid"
    if run.status == "running":
        return f"there are no surfaces yet: {run.caveat}"
    return (
        f"{run.folder} has no surfaces; see [output] surfaces. "
        f"flowsolve CASE --output NEW --restart {run.folder} writes them"
    )


def read_surface(path: Path) -> Surface:
    with reading(path) as file:
        points, triangles = file["grid/points"][()], file["grid/triangles"][()]
        fields = {name: item[()] for name, item in file.items() if isinstance(item, h5py.Dataset)}
        step, time = int(file.attrs["step"]), float(file.attrs["time"])
    if not (np.isfinite(points).all() and 0 <= triangles.min() <= triangles.max() < len(points)):
        raise FlowpostError(f"{path} is damaged")
    return Surface(path.parent.name, step, time, points, triangles, fields)


def _time_of(path: Path) -> float:
    with reading(path) as file:
        return float(file.attrs["time"])
