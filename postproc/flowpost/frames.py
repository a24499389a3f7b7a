"""Finds the fields in one HDF5 file: a snapshot, slice, statistics file or checkpoint."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from flowpost.case import Case, read_case
from flowpost.errors import FlowpostError
from flowpost.grid import AXES, VELOCITY, Array, face_axis
from flowpost.hdf5 import reading
from flowpost.lazy import Block, Reader, Stored, Wrapped

NEWEST_CHECKPOINT_FORMAT = 1
CENTRED = ("z", "y", "x")


@dataclass(frozen=True)
class Field:
    reader: Reader
    dtype: np.dtype[Any]
    dimensions: tuple[str, ...] = CENTRED


@dataclass(frozen=True)
class Frame:
    nodes: dict[str, Array]
    fields: dict[str, Field]
    time: float
    # Statistics belong to no step.
    step: int | None
    attributes: dict[str, Any]


@dataclass(frozen=True)
class _Restored:
    """Undoes the solver's datum and scaling."""

    reader: Reader
    datum: float
    factor: float
    keeps_zeros: bool

    def __call__(self, block: Block) -> Array:
        stored = self.reader(block).astype(np.float64)
        values = (stored + self.datum) * self.factor
        return np.where(stored == 0, 0.0, values) if self.keeps_zeros else values


def read_frame(path: Path) -> Frame:
    path = path.absolute()
    with reading(path) as file:
        nodes = {axis: np.asarray(file["grid"][axis]) for axis in AXES}
        time = float(file.attrs["time"])
        step = int(file.attrs["step"]) if "step" in file.attrs else None
        if "format_version" not in file.attrs:
            extras = {"duration": float(file.attrs["duration"])} if "duration" in file.attrs else {}
            return Frame(nodes, _centred_fields(path, file), time, step, extras)
        _check_format(path, int(file.attrs["format_version"]))
        case = read_case(path)
        extras_of_checkpoint = {"digest": file.attrs["digest"].decode(), "case": case.text}
        return Frame(nodes, _state_fields(path, file, case), time, step, extras_of_checkpoint)


def _check_format(path: Path, version: int) -> None:
    if version > NEWEST_CHECKPOINT_FORMAT:
        raise FlowpostError(f"{path} has format {version}, which needs a newer flowpost")


def _centred_fields(path: Path, file: h5py.File) -> dict[str, Field]:
    fields = {}
    for name in sorted(file, key=lambda name: (name != "velocity", name != "pressure")):
        dimensions = getattr(file[name], "ndim", 0)
        if dimensions == 3:
            fields[name] = Field(Stored(path, name), file[name].dtype)
        elif dimensions == 4:
            parts = VELOCITY if name == "velocity" else [f"{name}_{axis}" for axis in AXES]
            for component, part in enumerate(parts):
                fields[part] = Field(Stored(path, name, component), file[name].dtype)
    return fields


def _state_fields(path: Path, file: h5py.File, case: Case) -> dict[str, Field]:
    state = file["state"]
    fields = {
        name: _face_field(path, state[name], axis, file["grid"][axis].size - 1)
        for name, axis in zip(VELOCITY, AXES, strict=True)
    }
    # Solids have a pressure of zero, and no datum.
    fields["pressure"] = _cell_field(path, state["p"], case.density, bool(case.solids))
    for name, dataset in state.get("scalars", {}).items():
        if "." not in name:
            fields[name] = _cell_field(path, dataset)
    if "solid_share" in state:
        fields["solid"] = _cell_field(path, state["solid_share"])
    return fields


def _face_field(path: Path, dataset: h5py.Dataset, axis: str, cells: int) -> Field:
    along = CENTRED.index(axis)
    dimensions = tuple(face_axis(name) if name == axis else name for name in CENTRED)
    field = Field(Stored(path, dataset.name), dataset.dtype, dimensions)
    is_periodic = dataset.shape[along] == cells
    return replace(field, reader=Wrapped(field.reader, along, cells)) if is_periodic else field


def _cell_field(
    path: Path, dataset: h5py.Dataset, factor: float = 1, keeps_zeros: bool = False
) -> Field:
    stored, datum = Stored(path, dataset.name), float(dataset.attrs.get("datum", 0))
    if datum == 0 and factor == 1:
        return Field(stored, dataset.dtype)
    dtype = np.dtype(np.float64) if datum else dataset.dtype
    return Field(_Restored(stored, datum, factor, keeps_zeros), dtype)
