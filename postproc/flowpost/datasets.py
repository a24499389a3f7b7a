"""Results as lazy xarray Datasets."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from flowpost.errors import FlowpostError, warn
from flowpost.frames import SCALAR_PREFIX, Frame, read_frame
from flowpost.grid import AXES, face_axis, midpoints
from flowpost.lazy import Stacked, lazy_variable
from flowpost.run import Run, existing, open_run, step_files


def open_result(path: str | os.PathLike[str]) -> xr.Dataset:
    """Opens an output folder, a folder of slices or checkpoints, or one HDF5 file.

    A folder has the dimension `time`. Values are read when they are used, and only those that were
    selected. The attribute `tables` of the result holds the histories.
    """
    source = _data_of(existing(Path(path)))
    flow = _series(_files_in(source)) if source.is_dir() else _single(read_frame(source))
    flow.attrs["source"] = str(source.absolute())
    return flow


def last_state(flow: xr.Dataset) -> xr.Dataset:
    return flow.isel(time=-1) if "time" in flow.dims else flow


def all_states(flow: xr.Dataset) -> list[xr.Dataset]:
    if "time" not in flow.dims:
        return [flow]
    return [flow.isel(time=index) for index in range(flow.sizes["time"])]


def nearest_state(flow: xr.Dataset, coordinate: str, value: float) -> xr.Dataset:
    if "time" not in flow.dims:
        return flow
    if flow.sizes["time"] > 1 and np.ptp(flow[coordinate].values) == 0:
        raise FlowpostError("time does not advance in a steady run; choose a step instead")
    return flow.isel(time=int(np.abs(flow[coordinate].values - value).argmin()))


def _data_of(path: Path) -> Path:
    """An XDMF file stands for the file or folder of its name."""
    if path.suffix != ".xmf":
        return path
    return path.with_suffix("") if path.with_suffix("").is_dir() else path.with_suffix(".h5")


def _files_in(folder: Path) -> list[Path]:
    if files := step_files(folder):
        return files
    run = open_run(folder)
    if files := run.snapshots or run.checkpoints:
        return files
    raise FlowpostError(_why_no_fields(run))


def _why_no_fields(run: Run) -> str:
    cause = run.caveat or "the case has [output] fields = none and [checkpoint] keep = 0"
    return f"there is no snapshot or checkpoint: {cause}"


def _grid_of(frame: Frame) -> dict[str, Any]:
    centres = {axis: midpoints(frame.nodes[axis]) for axis in AXES}
    return centres | {face_axis(axis): frame.nodes[axis] for axis in AXES}


def _single(frame: Frame) -> xr.Dataset:
    grid = _grid_of(frame)
    variables = {
        name: lazy_variable(
            field.reader, {dim: grid[dim].size for dim in field.dimensions}, field.dtype
        )
        for name, field in frame.fields.items()
    }
    moment = {"time": frame.time} | ({} if frame.step is None else {"step": frame.step})
    return xr.Dataset(_plainly_named(variables, grid), grid | moment, frame.attributes)


def _series(files: list[Path]) -> xr.Dataset:
    frames = _matching_frames(files)
    grid = _grid_of(frames[-1])
    fields = {name: field for frame in frames for name, field in frame.fields.items()}
    variables = {}
    for name, field in fields.items():
        readers = [frame.fields[name].reader if name in frame.fields else None for frame in frames]
        sizes = {"time": len(frames)} | {dim: grid[dim].size for dim in field.dimensions}
        variables[name] = lazy_variable(Stacked(readers, field.dtype), sizes, field.dtype)
    moments = {
        "time": [frame.time for frame in frames],
        "step": ("time", [frame.step for frame in frames]),
    }
    flow = xr.Dataset(_plainly_named(variables, grid), grid | moments, frames[-1].attributes)
    return flow.set_xindex("step")


def _plainly_named(
    variables: dict[str, xr.Variable], grid: dict[str, Any]
) -> dict[str, xr.Variable]:
    """A scalar keeps its prefix only if something else has its name."""
    plain = {name: name.removeprefix(SCALAR_PREFIX) for name in variables}
    return {
        name if plain[name] in variables or plain[name] in grid else plain[name]: variable
        for name, variable in variables.items()
    }


def _matching_frames(files: list[Path]) -> list[Frame]:
    """Those that can be read, on the newest one's grid; a slice may have been moved on the way."""
    frames, failures = [], []
    for path in files:
        try:
            frames.append(read_frame(path))
        except FlowpostError as error:
            failures.append(error)
    if not frames:
        raise failures[-1]
    for failure in failures:
        warn(f"{failure}; it is left out")
    newest = frames[-1].nodes
    matching = [
        frame
        for frame in frames
        if all(np.array_equal(frame.nodes[axis], newest[axis]) for axis in AXES)
    ]
    if len(matching) < len(frames):
        warn(f"files in {files[0].parent} whose grid is not the newest one's are left out")
    return matching
