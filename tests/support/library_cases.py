"""Small cases for the tests of the library, and a run that uses all ways to change one."""

from typing import Any

import numpy as np

from flowsolve import Simulation
from harness import Case

# A heated cylinder that may turn, in a channel.
STREAM: Case = {
    "constants.U": 1,
    "constants.spin": 0,
    "constants.rim": "0.2*spin",
    "constants.hot": 1,
    "constants.nu": 0.05,
    "constants.radius": 0.2,
    "constants.n": 12,
    "constants.scale": 1,
    "grid.cells": "2*n, n, 1",
    "grid.size": "2 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": "nu",
    "scalar.T.diffusivity": 0.05,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "4*U*y*(1-y), 0, 0",
    "boundary.in.value.T": 0,
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solid.post.shape": "cylinder",
    "solid.post.center": "0.7 0.45 0",
    "solid.post.axis": "z",
    "solid.post.radius": "radius",
    "solid.post.velocity": "-rim*(y-0.45)/0.2, rim*(x-0.7)/0.2, 0",
    "solid.post.value.T": "hot",
    "result.drag.value": "scale*post.force_x",
    "result.lift.value": "post.force_y",
    "result.heat.value": "out.mean.T",
}
IN_TIME: Case = {"solver.mode": "transient", "solver.dt": 1 / 64, "solver.end_time": 0.5}
# Ranks are balanced by their fluid only while no wall moves.
MOSTLY_SOLID: Case = {
    "grid.cells": "2*n, 4*n, 1",
    "grid.size": "2 4 1",
    "solid.roof.shape": "box",
    "solid.roof.min": "-1 1 -1",
    "solid.roof.max": "3 5 2",
    "solver.end_time": 0.25,
}
STEERED = [STREAM, STREAM | IN_TIME, STREAM | IN_TIME | MOSTLY_SOLID]


def steer(run: Simulation) -> dict[str, Any]:
    """For STREAM, steady or not. Returns all that can be read at its end."""
    run.step(3)
    for spin in (2, 3, -1):
        run.set_constant("spin", spin)
        run.step(2)
    run.set_constant("nu", 0.04)
    run.set_field("v", run.field("v") + 0.1 * (run.centres["x"] - 1))
    run.set_field("T", np.full_like(run.field("T", local=True), 0.25), local=True)
    run.solve()
    names = [*run.field_names, "u.faces"]
    fields = {name: run.field(name).tobytes().hex() for name in names}
    return {"digest": run.digest, "steps": run.steps, "results": run.results, "fields": fields}
