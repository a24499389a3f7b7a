"""Finds the fields in one HDF5 file: a snapshot, slice, statistics file or checkpoint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr

from flowpost.case import Case, read_case
from flowpost.checksums import verify_group
from flowpost.errors import warn
from flowpost.grid import AXES, VELOCITY, Array, face_axis
from flowpost.hdf5 import reading
from flowpost.lazy import Block, Reader, Stored, Wrapped

CENTRED = ("z", "y", "x")
# A scalar may have the name of a coordinate or of a component. No name of the solver's has a dot.
CONTESTED_NAMES = {name for axis in AXES for name in (face_axis(axis), f"vorticity_{axis}")}
SCALAR_PREFIX = "scalar."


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
    # Gives 1 where the datum applies, and 0 elsewhere; None if it applies everywhere.
    has_datum: Reader | None

    def __call__(self, block: Block) -> Array:
        datum = self.datum * self.has_datum(block) if self.has_datum else self.datum
        return (self.reader(block).astype(np.float64) + datum) * self.factor


@dataclass(frozen=True)
class _Among:
    """Gives 1 where a field has one of the values or, if inverted, none of them."""

    reader: Reader
    values: Sequence[int]
    invert: bool = False

    def __call__(self, block: Block) -> Array:
        return np.isin(self.reader(block), self.values, invert=self.invert).astype(np.float64)


def scalar_variable(flow: xr.Dataset, name: str) -> str:
    """The variable that holds the scalar of this name."""
    return SCALAR_PREFIX + name if SCALAR_PREFIX + name in flow else name


def _key_of_scalar(name: str) -> str:
    return SCALAR_PREFIX + name if name in CONTESTED_NAMES else name


def read_frame(path: Path) -> Frame:
    path = path.absolute()
    with reading(path) as file:
        nodes = {axis: np.asarray(file["grid"][axis]) for axis in AXES}
        time = float(file.attrs["time"])
        step = int(file.attrs["step"]) if "step" in file.attrs else None
        if "format_version" not in file.attrs:
            extras = {"duration": float(file.attrs["duration"])} if "duration" in file.attrs else {}
            return Frame(nodes, _centred_fields(path, file), time, step, extras)
        case = read_case(path)
        verify_group(file["state"])
        verify_group(file["history"])
        extras_of_checkpoint = {"digest": file.attrs["digest"].decode(), "case": case.text}
        return Frame(nodes, _state_fields(path, file, case), time, step, extras_of_checkpoint)


def _centred_fields(path: Path, file: h5py.File) -> dict[str, Field]:
    fields = {}
    for name in sorted(file, key=lambda name: (name != "velocity", name != "pressure")):
        dimensions = getattr(file[name], "ndim", 0)
        if dimensions == 3:
            fields[_key_of_scalar(name)] = Field(Stored(path, name), file[name].dtype)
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
    fields["pressure"] = _pressure_field(path, file, case)
    for name, dataset in state.get("scalars", {}).items():
        if "." not in name:
            fields[_key_of_scalar(name)] = _cell_field(path, dataset)
    if "solid_share" in state:
        fields["solid"] = _cell_field(path, state["solid_share"])
    return fields


def _face_field(path: Path, dataset: h5py.Dataset, axis: str, cells: int) -> Field:
    along = CENTRED.index(axis)
    dimensions = tuple(face_axis(name) if name == axis else name for name in CENTRED)
    field = Field(Stored(path, dataset.name), dataset.dtype, dimensions)
    is_periodic = dataset.shape[along] == cells
    return replace(field, reader=Wrapped(field.reader, along, cells)) if is_periodic else field


def _pressure_field(path: Path, file: h5py.File, case: Case) -> Field:
    """Its datum is only for the regions of fluid that reach an outlet."""
    state = file["state"]
    if not case.solids or "datum" not in state["p"].attrs:
        return _cell_field(path, state["p"], case.density)
    if "region" in state:
        with_outlet = np.flatnonzero(state["region_has_outlet"]).tolist()
        has_datum = _Among(Stored(path, "state/region"), with_outlet)
        return _cell_field(path, state["p"], case.density, has_datum)
    snapshot = path.parent.with_name("fields") / path.name
    if snapshot.exists() and "pressure" in (fields := read_frame(snapshot).fields):
        return fields["pressure"]
    warn(
        f"{path} does not say which fluid reaches an outlet, and has no snapshot beside it; the "
        "pressure of any sealed fluid includes the outlet's"
    )
    is_fluid = _Among(Stored(path, "state/p"), [0], invert=True)
    return _cell_field(path, state["p"], case.density, is_fluid)


def _cell_field(
    path: Path, dataset: h5py.Dataset, factor: float = 1, has_datum: Reader | None = None
) -> Field:
    stored, datum = Stored(path, dataset.name), float(dataset.attrs.get("datum", 0))
    if datum == 0 and factor == 1:
        return Field(stored, dataset.dtype)
    dtype = np.dtype(np.float64) if datum else dataset.dtype
    return Field(_Restored(stored, datum, factor, has_datum), dtype)
