"""Cases in single precision that several tests use."""

import re

from cases import AWKWARD, UNSTEADY
from harness import Case
from scalar_cases import CARRYING

SINGLE = {"solver.precision": "single"}
ATMOSPHERE = 101325


def in_room_air(case: Case) -> Case:
    """The same flow, with its scalars 300 higher and its outlet at atmospheric pressure."""
    is_value = re.compile(r"\.value\.|^scalar\..*\.(initial|reference)$").search
    starts = {key.replace("diffusivity", "initial"): 0 for key in case if "diffusivity" in key}
    warm = {key: f"300 + ({value})" for key, value in (starts | case).items() if is_value(key)}
    has_outlet = "boundary.out.type" in case
    return case | warm | ({"boundary.out.pressure": ATMOSPHERE} if has_outlet else {})


SMALL = {"grid.cells": "15 11 10"}

SINGLES = {
    "single steady": AWKWARD["odd_periodic"] | SINGLE | {"solver.tolerance": 1e-9},
    "single implicit": UNSTEADY["implicit"] | SINGLE,
    "single steady duct": in_room_air(CARRYING["steady duct"]) | SMALL | SINGLE,
    "single explicit duct": in_room_air(CARRYING["explicit duct"]) | SMALL | SINGLE,
    "single implicit duct": in_room_air(CARRYING["implicit duct"]) | SMALL | SINGLE,
}
