"""Cuts planes out of a dataset, reading only the one or two layers that they need."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from flowpost.errors import FlowpostError
from flowpost.frames import scalar_variable
from flowpost.grid import AXES, VELOCITY, Array, at_centres, face_axis, nodes_of

VORTICITY = tuple(f"vorticity_{axis}" for axis in AXES)
MAGNITUDES = {"speed": VELOCITY, "velocity": VELOCITY, "vorticity": VORTICITY}
ALIASES = {"velocity": "speed", "p": "pressure"}
OPTIONAL_OUTPUTS = ("vorticity", "q_criterion", "eddy_viscosity", "solid")


@dataclass(frozen=True)
class Plane:
    normal: str
    at: float

    @property
    def axes(self) -> tuple[str, str]:
        """The horizontal and the vertical axis of its picture."""
        across, upward = (axis for axis in AXES if axis != self.normal)
        return across, upward


def choose_plane(flow: xr.Dataset, normal: str | None = None, at: float | None = None) -> Plane:
    """By default the plane of a 2D case, or the one across z with half the cells to either side."""
    flat = [axis for axis in AXES if flow.sizes[axis] == 1]
    normal = normal or (flat[-1] if flat else "z")
    nodes = nodes_of(flow, normal)
    if at is None:
        return Plane(normal, float(np.median(nodes)))
    if not nodes[0] <= at <= nodes[-1]:
        raise FlowpostError(
            f"{normal} = {at:g} is outside the grid, which spans {nodes[0]:g} to {nodes[-1]:g}"
        )
    return Plane(normal, at)


def speed_name(flow: xr.Dataset) -> str:
    """A scalar may be called speed, but not velocity."""
    return "velocity" if "speed" in flow else "speed"


def field_names(flow: xr.Dataset) -> list[str]:
    magnitudes = (speed_name(flow), "vorticity")
    derived = [name for name in magnitudes if all(part in flow for part in MAGNITUDES[name])]
    return [*derived, *map(str, flow.data_vars)]


def choose_field(flow: xr.Dataset, name: str | None) -> str:
    known = field_names(flow)
    if not known:
        raise FlowpostError(f"{flow.attrs['source']} holds no fields")
    if name is None:
        return known[0]
    found = name if name in known else ALIASES.get(name, scalar_variable(flow, name))
    if found in known:
        return str(found)
    hint = "; [output] fields can add it" if name.startswith(OPTIONAL_OUTPUTS) else ""
    raise FlowpostError(f"there is no field '{name}', only {', '.join(known)}{hint}")


def cut(state: xr.Dataset, name: str, plane: Plane) -> Array:
    """A field of one moment at the cells' centres, by the plane's vertical and horizontal axis."""
    if name not in state:
        parts = [cut(state, part, plane) for part in MAGNITUDES[name]]
        return np.asarray(np.hypot.reduce(parts))
    below, above, share = _layers_around(state, name, plane)
    if share == 0:
        return below
    between = (1 - share) * below + share * above
    # A solid's pressure or scalar may be far from the fluid's: the other cell counts.
    if name == "pressure" and "solid" not in state:
        return np.where((below == 0) | (above == 0), below + above, between)
    if name in (*VELOCITY, "solid") or "solid" not in state:
        return between
    solid_below, solid_above, _ = _layers_around(state, "solid", plane)
    return np.select([solid_below == 1, solid_above == 1], [above, below], between)


def _layers_around(state: xr.Dataset, name: str, plane: Plane) -> tuple[Array, Array, float]:
    """Those below and above the plane, and the share of the way between them at which it lies."""
    field = state[name].variable
    dimension = plane.normal if plane.normal in field.dims else face_axis(plane.normal)
    positions = np.asarray(state[dimension])
    place = float(np.interp(plane.at, positions, np.arange(positions.size)))

    def layer(index: int) -> Array:
        return at_centres(field.isel({dimension: index})).values.astype(np.float64)

    below, share = layer(int(place)), place % 1
    return below, layer(int(place) + 1) if share else below, share
