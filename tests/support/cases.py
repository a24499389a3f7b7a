"""Cases that several tests use."""

import numpy as np

from harness import Case


def cavity(cells: str, reynolds: float = 100, stretching: str | None = None) -> Case:
    """The lid-driven cavity; with one cell along z, the square one."""
    case = {
        "grid.cells": cells,
        "grid.size": "1 1 1",
        "fluid.kinematic_viscosity": f"1/{reynolds}",
        "boundary.lid.face": "ymax",
        "boundary.lid.velocity": "1 0 0",
    }
    is_square = cells.endswith(" 1")
    if is_square:
        case["grid.periodic"] = "z"
    if stretching:
        case |= {f"grid.spacing_{axis}": stretching for axis in ("xy" if is_square else "xyz")}
    return case


SAMPLES = {
    "probe.inner.at": "0.31 0.72 0.45",
    "probe.corner.at": "1 0 1",
    "line.across.from": "0 0 0",
    "line.across.to": "1 1 1",
    "line.across.points": 41,
}

# Between them they have every scheme, boundary and force, and levels that are shared, replicated,
# and too thin for some ranks to own a cell.
AWKWARD = {
    "primes": cavity("17 13 11") | SAMPLES,
    "odd_periodic": cavity("15 11 9", 50)
    | SAMPLES
    | {
        "grid.periodic": "x z",
        "grid.spacing_y": "tanh 1.2",
        "boundary.lid.velocity": "sin(2*pi*z), 0, cos(2*pi*x)",
        "fluid.acceleration": "0, 0.3*sin(2*pi*x), 0.1",
        "fluid.bulk_velocity_x": 0.4,
        "solver.convection": "quick",
    },
    "shared_levels": cavity("43 7 141", 200)
    | SAMPLES
    | {
        "grid.spacing_x": "tanh_min 1",
        "boundary.side.face": "zmin",
        "boundary.side.type": "slip",
        "boundary.lid.velocity": "z, 0, x",
        "solver.convection": "van_leer",
        "solver.tolerance": 1e-3,
    },
    "flat": cavity("31 23 1", 400) | SAMPLES | {"solver.convection": "upwind"},
}


# Botella & Peyret, Computers & Fluids 27 (1998), with the lid moving along +x.
SQUARE_EXTREMA = {
    100: np.array([-0.2140424, 0.1795728, -0.2538030]),
    1000: np.array([-0.3885698, 0.3769447, -0.5270771]),
}
# Albensoeder & Kuhlmann, J. Comput. Phys. 206 (2005), at Re 1000.
CUBE_EXTREMA = np.array([-0.2803833, 0.2466511, -0.4350186])


def vortex(cells: int) -> Case:
    """The Taylor-Green vortex at Re 1600."""
    return {
        "grid.cells": f"{cells} {cells} {cells}",
        "grid.size": "2*pi 2*pi 2*pi",
        "grid.periodic": "x y z",
        "fluid.kinematic_viscosity": "1/1600",
        "initial.velocity": "sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0",
        "solver.mode": "transient",
    }


EVERY_OUTPUT = SAMPLES | {
    "output.every": 0.11,
    "output.fields": "velocity pressure vorticity q_criterion",
    "slice.cut.normal": "x",
    "slice.cut.at": 0.52,
    "slice.cut.every_steps": 6,
    "statistics.start": 0.1,
}
FORTY_STEPS = {"solver.mode": "transient", "solver.max_steps": 40, "initial.noise": 0.1}

# Automatic steps of each kind, with walls and forces that change, and both kinds of projection.
UNSTEADY = {
    "explicit": AWKWARD["odd_periodic"]
    | FORTY_STEPS
    | EVERY_OUTPUT
    | {
        "boundary.lid.velocity": "sin(2*pi*z + 3*t), 0, cos(5*t)",
        "fluid.acceleration": "0, 0.3*sin(2*pi*x - t), 0.1",
        "fluid.kinematic_viscosity": 0.003,
        "statistics.average": "x z",
    },
    "implicit": cavity("17 13 11", 2, "tanh 1.5")
    | FORTY_STEPS
    | EVERY_OUTPUT
    | {
        "boundary.lid.velocity": "cos(9*t), 0, x",
        "solver.divergence_tolerance": 1e-12,
        "statistics.start": 0.001,
    },
}
