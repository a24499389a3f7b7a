"""Flows with heat whose answers are published, for the tests and the validation."""

import numpy as np

from harness import Case, Result
from results import centreline_extrema
from scalar_cases import disc, flows, plane, snapshot
from sections import outlet

# Hortmann, Peric & Scheuerer, Int. J. Numer. Meth. Fluids 11 (1990): the Nusselt number, and the
# largest u and v on the two centrelines.
HORTMANN = {
    1e4: (2.24475, 16.1802, 19.6295),
    1e5: (4.52164, 34.7399, 68.6396),
    1e6: (8.82513, 64.8367, 220.461),
}
HEATED_CAVITY_TOLERANCE = 0.003


def heated_cavity_figures(result: Result) -> tuple[float, float, float]:
    least_u, most_v, _ = centreline_extrema(result)  # The flow has a centre of symmetry.
    return -flows(result.summary)["hot"], -least_u, most_v


LAYER = {
    "fluid.kinematic_viscosity": 1,
    "fluid.gravity": "0 -1 0",
    "scalar.T.diffusivity": 1,
    "scalar.T.reference": 0,
    "boundary.bottom.face": "ymin",
    "boundary.bottom.value.T": 1,
    "boundary.top.face": "ymax",
    "boundary.top.value.T": 0,
}

# Chandrasekhar (1961), at a wave number of 3.117.
ONSET_RAYLEIGH = 1707.76
ONSET_TOLERANCE = 0.01
AROUND_ONSET = (1650, 1770)


def heated_layer(rayleigh: float) -> Case:
    """One wavelength of the least stable rolls, barely stirred."""
    case = plane("32 32", "2*pi/3.117 1 1") | LAYER | {"grid.periodic": "x z"}
    case |= {"scalar.T.initial": "1 - y + 1e-5*sin(pi*y)*cos(3.117*x)"}
    case |= {"solver.mode": "transient", "solver.end_time": 0.8, "solver.dt": 0.004}
    return case | {"scalar.T.expansion": rayleigh}


def growth_rate(result: Result) -> float:
    """Of the kinetic energy, at the end of the run."""
    late = result.table("history.csv")[-50:]
    return float(np.polyfit(late["time"], np.log(late["kinetic_energy"]), 1)[0])


# Exact for developed laminar flow with an even flux through the wall.
PIPE_NUSSELT = 48 / 11
PIPE_TOLERANCE = 0.01
PIPE_PROBE_DEGREES = (0, 15, 30, 45)
# The layer of cells at x = 5.25, where the probes are.
PIPE_SECTION = 31


def heated_pipe() -> Case:
    """The diameter, the mean velocity and the gradient of T at the wall are all 1."""
    case: Case = {"grid.cells": "48 32 32", "grid.size": "8 1 1", "grid.origin": "0 -0.5 -0.5"}
    case |= {"fluid.kinematic_viscosity": 0.1, "scalar.T.diffusivity": 0.05}
    case |= {"boundary.in.face": "xmin", "boundary.in.type": "inlet", "boundary.in.value.T": 0}
    case |= {"boundary.in.flow_rate": "pi/4"} | outlet()
    case |= disc("pipe", "0 0", 0.5, axis="x", invert="yes", flux_T=0.05)
    for n, angle in enumerate(np.radians(PIPE_PROBE_DEGREES)):
        case[f"probe.p{n}.at"] = f"5.25 {0.5 * np.cos(angle)} {0.5 * np.sin(angle)}"
    return case


def pipe_bulk_temperature(result: Result) -> float:
    speed = snapshot(result, "velocity")[0, PIPE_SECTION]
    return float((speed * snapshot(result, "T")[PIPE_SECTION]).sum() / speed.sum())


def pipe_nusselts(result: Result) -> list[float]:
    bulk = pipe_bulk_temperature(result)
    return [1 / (probe["T"] - bulk) for probe in result.summary["probes"].values()]
