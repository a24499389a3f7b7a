"""Cases with sheets, wires and slits, which are thinner than a cell."""

import math
from pathlib import Path

import numpy as np

from harness import Case
from sections import block, box_of, cylinder, inlet, outlet, section, stl, transient
from stl_files import binary_stl

SLIP_SIDES = section("boundary.sides", face="ymin ymax", type="slip")

ALL_THREE = (
    box_of("18 9 6", "2 1 0.7", 0.02, periodic="z")
    | inlet("1 0 0.2")
    | outlet()
    | {"scalar.T.diffusivity": 0.03, "boundary.in.value.T": 0}
    | section("solid.vane", shape="formula")
    | {"solid.vane.level": "max(abs(y - 0.2 - 0.5*x) - 1e-4, abs(x - 0.7) - 0.3)"}
    | cylinder("wire", "1.33 0.67 0", 0.01)
    | {"solid.wire.value.T": 1}
    | block("sill", "1.2 0.04 -1", "1.7 0.3 2")
)

WIRE_THROUGH_A_COLD_WALL = cylinder("post", "0.3 0 0.3", 0.01, "y") | {"solid.post.value.T": 1}
WIRE_THROUGH_A_COLD_WALL |= {"boundary.walls.face": "ymin ymax", "boundary.walls.value.T": -1}


def thinning(case: Case) -> Case:
    fluid = section("fluid", viscosity_model="power_law", consistency=0.05, flow_index=0.4)
    kept = {key: value for key, value in case.items() if key != "fluid.kinematic_viscosity"}
    return kept | fluid | {"fluid.density": 1}


THIN = {
    "steady": ALL_THREE | {"solver.tolerance": 1e-3},
    "transient": ALL_THREE | transient(max_steps=6),
    "turbulent": ALL_THREE
    | transient(max_steps=6)
    | {"fluid.turbulence": "sst", "fluid.kinematic_viscosity": 1e-5}
    | WIRE_THROUGH_A_COLD_WALL,
    "thinning": thinning(ALL_THREE) | transient(max_steps=6),
}


def plate_in_a_stream(folder: Path, cells: int, degrees: float, viscosity: float) -> Case:
    """A sheet of length 1, with so many cells along it, between slip walls that are 3 apart."""
    x, y = 0.5 * math.cos(math.radians(degrees)), 0.5 * math.sin(math.radians(degrees))
    corners = np.array([[-x, -y, -1], [x, y, -1], [x, y, 2], [-x, -y, 2]]) + np.array(
        [2.021, 1.513, 0]
    )
    (folder / "plate.stl").write_bytes(binary_stl(corners[[[0, 1, 2], [0, 2, 3]]]))
    case = box_of(f"{6 * cells} {3 * cells} 1", "6 3 1", viscosity, periodic="z") | SLIP_SIDES
    return case | inlet("1 0 0") | outlet() | stl("plate", "plate.stl")
