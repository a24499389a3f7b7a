"""Transient runs with a variable viscosity give the same bits on any ranks, and across restarts."""

import pytest

from killing import interrupted
from results import everything
from unsteady_turbulence_cases import MODELLED_IN_TIME


@pytest.mark.parametrize("name", MODELLED_IN_TIME)
def test_ranks_and_a_restart_change_nothing(flowsolve, name):
    case = MODELLED_IN_TIME[name]
    interrupted(flowsolve, case, 2, ranks=3)
    assert everything(flowsolve.run(case)) == everything(flowsolve.run(case, output="whole"))
