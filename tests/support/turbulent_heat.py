"""Turbulent flows with scalars, and the correlations that they are compared with."""

from pathlib import Path

import h5py
import numpy as np

import cases
from harness import Case, Result
from scalar_cases import DUCT, DUCT_IN_TIME, flows
from sections import box_of, cylinder, section

SST: Case = {"fluid.turbulence": "sst"}


def smooth_friction(reynolds: float) -> float:
    """Filonenko's friction factor, which Gnielinski's correlation is defined with."""
    return float((1.82 * np.log10(reynolds) - 1.64) ** -2)


def gnielinski(reynolds: float, prandtl: float) -> float:
    eighth = smooth_friction(reynolds) / 8
    return float(
        eighth * (reynolds - 1000) * prandtl / (1 + 12.7 * eighth**0.5 * (prandtl ** (2 / 3) - 1))
    )


def name_for(prandtl: float) -> str:
    return f"T{prandtl:g}".replace(".", "_")


def heated(wall: str, viscosity: float, prandtls: tuple[float, ...], source: str) -> Case:
    """A scalar for each Prandtl number. A source that is shaped like the velocity stands for the
    rise of the temperature along a duct with an even flux."""
    case: Case = {}
    for prandtl in prandtls:
        name = name_for(prandtl)
        case |= section(f"scalar.{name}", diffusivity=viscosity / prandtl, source=source)
        case |= {f"{wall}.value.{name}": 0}
    return case


def pipe(reynolds: float, prandtls: tuple[float, ...]) -> Case:
    """Its diameter is 1, or 24 cells, and its mean velocity is 1."""
    side = 26 / 24
    return (
        box_of("1 26 26", f"1 {side} {side}", 1 / reynolds, periodic="x")
        | SST
        | {"grid.origin": "0 -0.547 -0.555", "fluid.bulk_velocity_x": np.pi / 4 / side**2}
        | cylinder("wall", "0 0 0", 0.5, axis="x", invert="yes")
        | heated("solid.wall", 1 / reynolds, prandtls, "max(1 - 2*sqrt(y^2 + z^2), 0)^(1/7)")
    )


# This gives Re_tau 5200, with a half height and a mean velocity of 1.
CHANNEL_VISCOSITY = 8e-6


def channel(folder: Path, y_plus: float, prandtls: tuple[float, ...]) -> Case:
    """The first cell's centre lies at that y+. The cells grow by 15%, up to 0.1 or the first."""
    widths = [2 * y_plus / 5200]
    while sum(widths) < 1:
        widths.append(min(1.15 * widths[-1], max(0.1, widths[0])))
    half = np.cumsum([0, *widths]) / sum(widths)
    np.savetxt(folder / "nodes.txt", np.r_[half, 2 - half[-2::-1]])
    return (
        box_of(f"1 {2 * len(widths)} 1", "1 2 1", CHANNEL_VISCOSITY, periodic="x z")
        | SST
        | {"grid.spacing_y": "file nodes.txt", "fluid.bulk_velocity_x": 1}
        | {"boundary.wall.face": "ymin ymax"}
        | heated("boundary.wall", CHANNEL_VISCOSITY, prandtls, "(1 - abs(y - 1))^(1/7)")
    )


def stanton(result: Result, prandtl: float) -> float:
    """Of a periodic duct along x, whose mean velocity is 1, and whose walls have the value 0."""
    name = name_for(prandtl)
    with h5py.File(result.newest("checkpoints")) as file:
        flow = result.state("u") * np.diff(file["grid/y"])[:, None]
    bulk = (flow * result.state(f"scalars/{name}")).sum() / flow.sum()
    area = result.summary["surfaces"]["wall"]["area"]
    return float(flows(result.summary, name)["wall"] / area / bulk)


# Every kind of surface and condition, as in DUCT, with a rough ball.
STIRRED_DUCT = SST | {
    "grid.cells": "17 11 7",
    "fluid.kinematic_viscosity": 2e-5,
    "scalar.T.diffusivity": 3e-5,
    "scalar.T.expansion": 0.2,
    "scalar.dye.diffusivity": 1e-7,
    "solid.ball.roughness": 0.01,
}
LARGE_EDDIES = {"fluid.turbulence": "wale", "fluid.wall_model": "yes", "scalar.dye.diffusivity": 0}
TEN_STEPS = {"solver.max_steps": 10, "output.every_steps": 10}

TURBULENT_CARRYING = {
    "steady": DUCT | cases.SAMPLES | STIRRED_DUCT,
    "transient": DUCT_IN_TIME | cases.SAMPLES | STIRRED_DUCT | TEN_STEPS,
    "large eddies": DUCT_IN_TIME | cases.SAMPLES | STIRRED_DUCT | LARGE_EDDIES | TEN_STEPS,
}
