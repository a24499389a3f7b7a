"""Brings a velocity component from the cells' centres to their faces, where the solver has it."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def _interpolated(centred: Array, nodes: Array, dimension: int, is_periodic: bool) -> Array:
    """Linearly. A face of the box takes the value of its cell."""
    cells = np.arange(nodes.size - 1)
    before = np.roll(cells, 1) if is_periodic else np.append(0, cells)
    after = cells if is_periodic else np.append(cells, cells[-1])
    widths = np.diff(nodes)
    along_last = np.moveaxis(centred, dimension, -1)
    low, high = along_last[..., before], along_last[..., after]
    weights = widths[before] / (widths[before] + widths[after])
    return np.moveaxis(low + weights * (high - low), -1, dimension)


def on_faces(wanted: Array, centred: Array, faces: Array, nodes: Array, dimension: int) -> Array:
    """`centred` and `faces` are the present values.

    Interpolation smooths what it is given. So it gets the change where that is smaller than the
    field, and a field that is read and set again stays as it is.
    """
    is_periodic = faces.shape == centred.shape
    change = wanted - centred
    if np.abs(change).sum() < np.abs(wanted).sum():
        return faces + _interpolated(change, nodes, dimension, is_periodic)
    return _interpolated(wanted, nodes, dimension, is_periodic)
