"""A steady scalar has one answer where fluid enters by an outlet that gives it no value."""

import numpy as np
import pytest

from backflow_cases import BAFFLES, BUOYANT, OPEN_CAVITY, RODS, STEP, TOLERANCE, TWO_PRESSURES
from scalar_cases import flows, plane
from sections import block

CASES = {
    "baffles": BAFFLES,
    "buoyant": BAFFLES | BUOYANT,
    "central": STEP | {"scalar.dye.convection": "central"},
    "open_cavity": OPEN_CAVITY,
    "two_pressures": TWO_PRESSURES | RODS,
}


@pytest.mark.parametrize("name", CASES)
def test_the_answer_does_not_depend_on_the_initial_values(flowsolve, name):
    one = flowsolve.run(CASES[name] | {"scalar.dye.initial": 0})
    tighter = {"scalar.dye.initial": 1, "solver.tolerance": TOLERANCE / 100}
    other = flowsolve.run(CASES[name] | tighter, output="other")
    dye, exact = one.state("scalars/dye"), other.state("scalars/dye")
    in_solid = (dye == 0) & (exact == 1)
    assert np.abs(dye - exact)[~in_solid].max() < 10 * TOLERANCE
    assert one.summary["steps"] < 30
    budget = flows(one.summary, "dye").values()
    assert abs(sum(budget)) < 10 * TOLERANCE * max(map(abs, budget))


def test_backflow_carries_the_mean_of_its_own_region(flowsolve):
    """A wall parts two steps. Each eddy holds the value of its own inlet."""
    case = STEP | plane("24 48", "1.5 2 1") | block("wall", "-1 0.95 -1", "2 1.05 2")
    case |= {"boundary.in.where": "abs(y - 1) > 0.7", "boundary.in.value.dye": "y > 1"}
    result = flowsolve.run(case | {"scalar.dye.initial": 0.5})
    leaving, dye = result.state("u")[-1], result.state("scalars/dye")
    assert leaving[:22].min() < -0.01 and leaving[26:].min() < -0.01
    assert np.abs(dye[:, :22]).max() < 10 * TOLERANCE
    assert np.abs(dye[:, 26:] - 1).max() < 10 * TOLERANCE


def test_the_outflows_mean_is_the_inflows(flowsolve):
    """Backflow with that mean cancels as much outflow, so the rest has the inlet's mean."""
    result = flowsolve.run(STEP | {"boundary.in.value.dye": "y", "scalar.dye.diffusivity": 1e-3})
    leaving, dye = result.state("u")[-1], result.state("scalars/dye")[-1]
    assert leaving.min() < -0.01
    mean = np.average(dye, weights=np.maximum(leaving, 0))
    entering = -flows(result.summary, "dye")["in"]
    assert mean * leaving.mean() == pytest.approx(entering, rel=10 * TOLERANCE)


def test_inflow_between_walls_with_values_is_fully_developed(flowsolve):
    walls = {"boundary.floor.face": "ymin", "boundary.floor.value.dye": 0}
    walls |= {"boundary.top.face": "ymax", "boundary.top.value.dye": 1}
    result = flowsolve.run(TWO_PRESSURES | walls)
    _, y, _ = result.points("scalars/dye")
    assert np.abs(result.state("scalars/dye") - y).max() < 10 * TOLERANCE


@pytest.mark.parametrize("case", [STEP, STEP | BUOYANT], ids=["passive", "buoyant"])
def test_a_run_with_backflow_goes_on_with_the_same_bits_on_other_ranks(flowsolve, case):
    whole = flowsolve.run(case, output="whole")
    flowsolve.run(case | {"solver.max_steps": 4}, status=4)
    resumed = flowsolve.run(case, ranks=2)
    assert resumed.digest == whole.digest
    assert flows(resumed.summary, "dye") == flows(whole.summary, "dye")
