"""Short transient runs with a variable viscosity, among every kind of boundary and solid."""

from solid_cases import CROWDED, IN_TIME, WRAPPED

SMALL = IN_TIME | {"grid.cells": "19 12 10", "solver.max_steps": 6}
SWINGING = {
    "boundary.in.flow_rate": "0.6 + 0.2*sin(9*t)",
    "solid.ball.velocity": "(0.5 - y)*cos(5*t), (x - 0.4)*cos(5*t), 0",
}

MODELLED_IN_TIME = {
    "wale": CROWDED
    | SMALL
    | SWINGING
    | {"fluid.kinematic_viscosity": 1e-5, "fluid.turbulence": "wale", "solid.bed.roughness": 0.01},
    "vreman_coupled": WRAPPED
    | SMALL
    | {"fluid.kinematic_viscosity": 1, "fluid.turbulence": "vreman", "fluid.wall_model": "yes"}
    | {"solver.dt": 0.02, "solver.max_steps": 4},
    "sst_implicit": CROWDED
    | SMALL
    | SWINGING
    | {"fluid.kinematic_viscosity": 1e-4, "fluid.turbulence": "sst"}
    | {"solver.diffusion": "implicit", "solver.precision": "single"},
}
