"""Finds the solids in a plane."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import xarray as xr

from flowpost.case import Case
from flowpost.datasets import open_result
from flowpost.errors import FlowpostError
from flowpost.grid import AXES, Array, face_axis, nodes_of
from flowpost.planes import Plane, cut
from flowpost.run import Run


@dataclass(frozen=True)
class Solids:
    # Of each cell. Unless `has_cut_cells`, only the cells that are wholly solid are known.
    share: Array
    has_cut_cells: bool


def with_solid_field(states: list[xr.Dataset], run: Run | None) -> list[xr.Dataset]:
    """Solids stay in place, so any file of the run that has their volume fraction can lend it."""
    if "solid" in states[-1] or run is None or (run.case and not run.case.solids):
        return states
    for path in (run.folder / "solid.h5", *run.snapshots[-1:], *run.checkpoints[-1:]):
        with suppress(FlowpostError):
            lender = open_result(path)
            if "solid" in lender and (solid := _on_grid_of(states[-1], lender)) is not None:
                return [state.assign(solid=solid) for state in states]
    return states


def _on_grid_of(state: xr.Dataset, lender: xr.Dataset) -> xr.Variable | None:
    """A slice has one layer of the lender's grid, and statistics may be means along its axes."""
    solid = lender["solid"].variable
    for axis in AXES:
        if np.array_equal(nodes_of(state, axis), nodes_of(lender, axis)):
            continue
        if state.sizes[axis] > 1:
            return None
        if "duration" in state.attrs:
            widths = np.diff(lender[face_axis(axis)])
            layer = np.average(solid.values, solid.dims.index(axis), widths)
        else:
            layer = cut(lender, "solid", Plane(axis, float(state[axis][0])))
        solid = xr.Variable(solid.dims, np.expand_dims(layer, solid.dims.index(axis)))
    return solid


def find_solids(state: xr.Dataset, plane: Plane, case: Case | None) -> Solids | None:
    """From the field `solid` or else from what marks a solid's cells: a pressure of exactly 0."""
    if "solid" in state:
        return Solids(np.nan_to_num(cut(state, "solid", plane)), has_cut_cells=True)
    if case and not case.solids:
        return None
    marks = [cut(state, "pressure", plane) == 0] if "pressure" in state else []
    # The fluid of a straight duct has no pressure either, so stillness counts too, if it can.
    are_moving = case is not None and case.has_moving_solid
    if "u" in state and not (are_moving and marks and not marks[0].all()):
        marks.append(cut(state, "velocity", plane) == 0)
    inside = np.all(marks, axis=0)
    return None if inside.all() else Solids(inside.astype(float), has_cut_cells=False)
