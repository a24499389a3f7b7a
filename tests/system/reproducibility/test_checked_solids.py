"""A step of each kind among solids, small enough for the checked build and the sanitizers."""

import pytest

from killing import interrupted
from results import net_flow
from scalar_cases import CARRYING
from single_cases import SINGLES
from solid_cases import OBSTRUCTED
from turbulent_heat import TURBULENT_CARRYING

CASES = OBSTRUCTED | CARRYING | {name: SINGLES[name] for name in SINGLES if "duct" in name}
CASES |= {f"turbulent {name}": case for name, case in TURBULENT_CARRYING.items()}


@pytest.mark.parametrize("name", CASES)
def test_a_step_among_solids(flowsolve, name):
    case = CASES[name] | {"grid.cells": "13 11 10"}
    alone = interrupted(flowsolve, case, 1).digest
    split = interrupted(flowsolve, case, 1, "--fresh", ranks=3)
    assert split.digest == alone
    # A steady RANS run has no full multigrid to balance the mass in its first cycle.
    if name != "turbulent steady":
        assert abs(net_flow(split)) < 0.01
