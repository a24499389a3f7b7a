"""The coordinates that all datasets share."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]

AXES = ("x", "y", "z")
VELOCITY = ("u", "v", "w")


def face_axis(axis: str) -> str:
    return f"{axis}_face"


def midpoints(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2


def nodes_of(flow: xr.Dataset, axis: str) -> Array:
    return np.asarray(flow[face_axis(axis)])


def cell_counts(flow: xr.Dataset) -> tuple[int, ...]:
    return tuple(flow.sizes[axis] for axis in AXES)


def describe_cells(flow: xr.Dataset) -> str:
    return " x ".join(map(str, cell_counts(flow)))


def same_grid(one: xr.Dataset, other: xr.Dataset) -> bool:
    return all(np.array_equal(nodes_of(one, axis), nodes_of(other, axis)) for axis in AXES)


def at_centres(field: xr.Variable) -> xr.Variable:
    """Loads a field, and averages one that lies on faces."""
    for axis in AXES:
        if face_axis(axis) in field.dims:
            along = field.dims.index(face_axis(axis))
            means = midpoints(field.values.swapaxes(0, along)).swapaxes(0, along)
            return xr.Variable([str(dim).removesuffix("_face") for dim in field.dims], means)
    return xr.Variable(field.dims, field.values)
