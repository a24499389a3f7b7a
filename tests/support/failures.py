"""Cases that blow up."""

import re

from cases import cavity, vortex

# Only a corner of the box moves.
LOCAL = vortex(16) | {
    "grid.size": "1 1 1",
    "solver.end_time": 100,
    "fluid.kinematic_viscosity": 1e-3,
}
BUMP = "exp(-60*((x-0.7)^2 + (y-0.3)^2 + (z-0.6)^2))"
LOCAL["initial.velocity"] = f"20*(y-0.3)*{BUMP}, -20*(x-0.7)*{BUMP}, 0"

LID = cavity("12 10 8") | {
    "solver.mode": "transient",
    "solver.end_time": 2,
    "boundary.lid.velocity": "1/(1-t) 0 0",
}

# The case, the terms of its message, and the operation in the summary.
FAILURES = {
    "courant 10": (
        LOCAL | {"solver.dt": 0.5},
        ["step 1", re.compile(r"Courant\D*1"), "Peclet", "[solver] dt"],
        "convection",
    ),
    "collapse": (
        LID,
        ["time step", "case.ini:8: [boundary lid] velocity"],
        "the choice of the step",
    ),
    "past the pole": (
        LID | {"solver.dt": 0.0303},
        ["Courant", "formula", "case.ini:8"],
        "convection",
    ),
    "on the pole": (
        LID | {"solver.dt": 0.25, "fluid.kinematic_viscosity": 10},
        ["case.ini:8", "infinite", "t = 1", "step 4"],
        None,
    ),
    "overflow": (
        LOCAL
        | {
            "fluid.acceleration": "0, 0, t > 0.02 && "
            "abs(x-0.22) + abs(y-0.53) + abs(z-0.75) < 0.01 ? 1e60 : 0",
            "solver.dt": 0.01,
        },
        ["step 3", (3, 8, 12), (0.21875, 0.53125, 0.75)],
        "the pressure solve",
    ),
    "steady": (
        cavity("12 10 8") | {"initial.velocity": "0, 0, x > 0.9 && y > 0.9 ? 1e200 : 0"},
        ["cycle 1", (11, 9, 0), "initial"],
        "the momentum residual",
    ),
}
