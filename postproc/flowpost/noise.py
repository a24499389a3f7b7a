"""Tells values from the rounding errors that stand in for a zero, or a constant."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from flowpost.charts import COVARIANCES, Chart
from flowpost.grid import AXES, VELOCITY, Array, nodes_of
from flowpost.planes import Plane, choose_plane, cut
from flowpost.surfaces import SHEAR, Surface

# The solvers make their corrections in single precision, so a value below this share of the largest
# of its kind is zero. A value's own digits reach much further.
OF_KIND, OF_ITSELF = 1e-6, 1e-12
# On a line, nothing shows a scalar's range. The iterations leave it about this share of its value.
OF_SCALAR = 1e-7
# The error of a surface's normals turns this share of the shear into other directions.
OF_SHEAR = 1e-3


def largest(values: Array | pd.DataFrame | Sequence[float | None]) -> float:
    """The largest magnitude that is finite, or 0."""
    magnitudes = np.abs(np.asarray(values, dtype=float))
    return float(magnitudes[np.isfinite(magnitudes)].max(initial=0))


def zeroed(values: Sequence[float | None], scale: float = 0) -> list[float | None]:
    """Figures of one kind, such as a force's components, for a table."""
    noise = OF_KIND * max(scale, largest(values))
    return [0.0 if value is not None and abs(value) <= noise else value for value in values]


def _range_in_fluid(values: Array) -> float:
    """Solids hold exact zeros, which may be far from the fluid's values."""
    fluid = values[np.isfinite(values) & (values != 0)]
    return float(np.ptp(fluid)) if fluid.size else 0


def slice_noise(state: xr.Dataset, field: str, plane: Plane, density: float) -> float:
    """The range below which a field in a plane is uniform, as in a plane of symmetry."""
    is_single = field in state and state[field].dtype == np.float32
    own = (OF_KIND if is_single else OF_ITSELF) * largest(cut(state, field, plane))
    if all(state.sizes[axis] > 1 for axis in AXES):
        crossing = [cut(state, field, choose_plane(state, axis)) for axis in plane.axes]
        own = max(own, *(OF_KIND * _range_in_fluid(values) for values in crossing))
    if not all(name in state for name in VELOCITY):
        return own
    speed = largest(cut(state, "velocity", plane))
    rate = speed / min(float(np.ptp(nodes_of(state, axis))) for axis in plane.axes)
    scales = dict.fromkeys((*VELOCITY, "velocity"), speed) | {"pressure": density * speed**2}
    scales |= dict.fromkeys(("vorticity", "vorticity_x", "vorticity_y", "vorticity_z"), rate)
    scales |= {"q_criterion": rate**2} | ({} if "speed" in state else {"speed": speed})
    return max(own, OF_KIND * scales.get(field, 0))


def surface_noise(surface: Surface, field: str) -> float:
    """The range below which a field on a surface is uniform."""
    own = OF_ITSELF * largest(surface.values(field))
    if field != "pressure" and not field.startswith(SHEAR):
        return own
    pressure, shear = surface.fields["pressure"], largest(surface.fields[SHEAR])
    leaked = 0 if field == SHEAR else OF_SHEAR * shear
    return max(own, leaked, OF_KIND * largest(pressure - pressure[0]))


def without_noise(chart: Chart, density: float = 1) -> Chart:
    """A curve that only rounding moves becomes flat, and zero if it is about zero.

    So does one whose cycles end at zero.
    """
    flat = {}
    for name, noise in _curve_noises(chart, density).items():
        values = chart.table[name].to_numpy(float)
        finite = values[np.isfinite(values)]
        ends_at_zero = chart.is_over_cycles and chart.name != "residuals" and noise > 0
        if finite.size and largest(finite[-2:] if ends_at_zero else finite) <= noise:
            flat[name] = np.where(np.isfinite(values), 0, values)
        elif finite.size and np.ptp(finite) <= max(noise, OF_ITSELF * largest(finite)):
            flat[name] = np.where(np.isfinite(values), finite[-1], values)
    return replace(chart, table=chart.table.assign(**flat))


def _curve_noises(chart: Chart, density: float) -> dict[str, float]:
    """The scales come from the later half of a history, since its start may dwarf the rest."""
    is_history = chart.abscissa in ("time", "step")
    table = chart.table.iloc[len(chart.table) // 2 :] if is_history else chart.table
    noises = dict.fromkeys(chart.curves, 0.0)
    if chart.name == "forces":
        return {
            name: OF_KIND * largest(table.reindex(columns=[name[:-1] + axis for axis in "xyz"]))
            for name in noises
        }
    if chart.name == "residuals":
        return noises | _history_noises(table)
    if chart.name not in ("probes", "profiles") and not chart.name.startswith("lines/"):
        return noises
    moving = [panel for panel in chart.panels if panel.label in (*VELOCITY, "velocity")]
    speed = largest(table[[name for panel in moving for name in panel.columns]])
    for panel in chart.panels:
        if panel in moving or panel.label == "p":
            scale = speed if panel in moving else density * speed**2
            noises |= dict.fromkeys(panel.columns, OF_KIND * scale)
        elif panel.label != "covariance" and chart.name.startswith("lines/"):
            noises |= {name: OF_SCALAR * largest(table[[name]]) for name in panel.columns}
    return noises | {name: OF_ITSELF * speed**2 for name in COVARIANCES if name in noises}


def _history_noises(table: pd.DataFrame) -> dict[str, float]:
    """Residuals are scaled already, and the Courant number gives the scale of a divergence."""
    accelerations = [name for name in table.columns if name.startswith("acceleration_")]
    noises = dict.fromkeys(accelerations, OF_KIND * largest(table[accelerations]))
    noises |= {name: OF_ITSELF for name in table.columns if name.startswith("residual_")}
    if "courant" in table and "max_divergence" in table:
        noises["max_divergence"] = OF_ITSELF * largest((table["courant"] / table["dt"]).to_numpy())
    return noises
