"""Steady cases in which fluid enters by an outlet that gives the dye no value."""

from scalar_cases import disc, plane
from sections import block, section

TOLERANCE = 1e-6
DYE = {"scalar.dye.diffusivity": 1e-4, "solver.tolerance": TOLERANCE}
OUTLET = section("boundary.out", face="xmax", type="outlet")

# The outlet cuts the eddy behind a step.
STEP = (
    plane("24 24", "1.5 1 1")
    | section("boundary.in", face="xmin", type="inlet", velocity="1 0 0", where="y > 0.7")
    | {"boundary.in.value.dye": "y > 0.85", "fluid.kinematic_viscosity": "1/300"}
    | OUTLET
    | DYE
)
BAFFLES = (
    plane("50 35", "2.765 1 1")
    | block("first", "0.98 0.13 -1", "1.18 2 2")
    | block("second", "1.78 -1 -1", "1.98 0.87 2")
    | section("boundary.in", face="xmin", type="inlet", flow_rate=0.13)
    | {"boundary.in.value.dye": 0, "solid.second.value.dye": 1}
    | {"fluid.kinematic_viscosity": "1/233"}
    | OUTLET
    | DYE
)
RODS = disc("hot", "0.4 0.7", 0.1, value_dye=1) | disc("cold", "0.6 0.3", 0.1, value_dye=0)
OPEN_CAVITY = (
    plane("24 24")
    | section("boundary.lid", face="ymax", velocity="1 0 0")
    | {"fluid.kinematic_viscosity": 0.01}
    | RODS
    | OUTLET
    | DYE
)
TWO_PRESSURES = (
    plane("36 20", "3 1 1", "-1 0 0")
    | section("boundary.in", face="xmin", type="outlet", pressure=2)
    | {"fluid.kinematic_viscosity": "1/30"}
    | OUTLET
    | DYE
)
BUOYANT = {"fluid.gravity": "0 -1 0", "scalar.dye.expansion": 1e-3, "scalar.dye.reference": 0}
