"""Cases with scalars that several tests use, and their budgets."""

from typing import Any

import h5py
import numpy as np

import cases
from harness import Array, Case, Result
from sections import cylinder


def snapshot(result: Result, name: str, index: int = -1) -> Array:
    """A field of one snapshot, indexed x, y, z."""
    with h5py.File(result.folder / "fields" / f"{result.steps_in('fields')[index]:09}.h5") as file:
        return np.array(file[name]).T


def nodes(result: Result) -> list[Array]:
    with h5py.File(result.newest("fields")) as file:
        return [np.array(file["grid"][axis]) for axis in "xyz"]


def centres(result: Result) -> tuple[Array, ...]:
    return np.meshgrid(*((line[1:] + line[:-1]) / 2 for line in nodes(result)), indexing="ij")


def fluid_volumes(result: Result) -> Array:
    """Needs the field `solid`."""
    return np.asarray(
        np.einsum("i,j,k->ijk", *map(np.diff, nodes(result))) * (1 - snapshot(result, "solid"))
    )


def content(result: Result, name: str, index: int = -1) -> float:
    return float((fluid_volumes(result) * snapshot(result, name, index)).sum())


def flows(figures: dict[str, Any], name: str = "T") -> dict[str, float]:
    return {surface: its["scalar_flow"][name] for surface, its in figures["surfaces"].items()}


def plane(cells: str, size: str = "1 1 1", origin: str = "0 0 0") -> Case:
    return {
        "grid.cells": f"{cells} 1",
        "grid.size": size,
        "grid.origin": origin,
        "grid.periodic": "z",
    }


def disc(name: str, centre: str, radius: float, **keys: Any) -> Case:
    """Keys are written value_T for value.T."""
    return cylinder(
        name, f"{centre} 0", radius, **{key.replace("_", "."): value for key, value in keys.items()}
    )


def heated_cavity(rayleigh: float, cells: int = 128) -> Case:
    """In units of the side and of diffusivity / side."""
    return plane(f"{cells} {cells}") | {
        "grid.spacing_x": "tanh 2",
        "grid.spacing_y": "tanh 2",
        "fluid.kinematic_viscosity": 0.71,
        "fluid.gravity": "0 -1 0",
        "scalar.T.diffusivity": 1,
        "scalar.T.expansion": 0.71 * rayleigh,
        "scalar.T.reference": 0.5,
        "boundary.hot.face": "xmin",
        "boundary.hot.value.T": 1,
        "boundary.cold.face": "xmax",
        "boundary.cold.value.T": 0,
    }


# Every kind of surface and condition, on a stretched grid with odd counts.
DUCT = {
    "grid.cells": "29 17 13",
    "grid.size": "2 1 1",
    "grid.spacing_y": "tanh 0.8",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 0.02,
    "fluid.gravity": "0.3 -1 0",
    "scalar.T.diffusivity": 0.03,
    "scalar.T.initial": 0.2,
    "scalar.T.source": "0.3*x",
    "scalar.T.expansion": 0.8,
    "scalar.T.reference": 0.2,
    "scalar.dye.diffusivity": 0.01,
    "scalar.dye.convection": "quick",
    "scalar.dye.source": 0.1,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "6*y*(1-y), 0, 0.1",
    "boundary.in.value.T": "0.2*y",
    "boundary.in.value.dye": "z < 0.5",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "boundary.out.value.T": 0.1,
    "boundary.strip.face": "ymin",
    "boundary.strip.where": "x > 0.5 && x < 1.2",
    "boundary.strip.value.T": 1,
    "boundary.strip.flux.dye": 0.05,
    "solid.ball.shape": "sphere",
    "solid.ball.center": "0.7 0.45 0.9",
    "solid.ball.radius": 0.23,
    "solid.ball.wrap": "yes",
    "solid.ball.value.T": 0.8,
    "solid.ball.flux.dye": -0.02,
    "output.fields": "velocity T dye solid",
} | disc("roller", "1.4 0.6", 0.17, velocity="-(y-0.6), x-1.4, 0", flux_T=0.1, value_dye=2)

DUCT_IN_TIME = DUCT | {
    "solver.mode": "transient",
    "solver.max_steps": 30,
    "boundary.in.value.T": "0.2*y + sin(9*t)",
    "solid.ball.value.T": "0.8 + t",
    "solid.roller.flux.T": "cos(5*t)",
    "statistics.start": 0,
    "output.every_steps": 30,
}

CARRYING = {
    "steady duct": DUCT | cases.SAMPLES | {"solver.tolerance": 1e-4},
    "floating": cases.cavity("19 14 11", 50)
    | cases.SAMPLES
    | {
        "scalar.T.diffusivity": 0.02,
        "boundary.lid.flux.T": "cos(pi*x)",
        "scalar.T.convection": "central",
    },
    "explicit duct": DUCT_IN_TIME
    | cases.SAMPLES
    | {"fluid.turbulence": "vreman", "statistics.average": "x z"},
    "implicit duct": DUCT_IN_TIME | cases.SAMPLES | {"scalar.T.diffusivity": 1, "solver.dt": 0.01},
    "plain": cases.UNSTEADY["explicit"]
    | {
        "fluid.gravity": "0 -1 0",
        "scalar.T.diffusivity": 0.002,
        "scalar.T.initial": "x < 0.5",
        "scalar.T.expansion": 1,
        "scalar.T.reference": 0,
        "boundary.lid.value.T": "sin(t + z)",
        "output.fields": "velocity T",
    },
}
