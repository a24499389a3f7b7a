"""What the steady solver does when a flow is too hard for its first method."""

import re

import pytest

from cases import cavity
from messages import found_complete, mentions, numbers_in
from results import largest_difference
from sections import LAMINAR, block, box_of, inlet, outlet, section


def test_a_reckless_relaxation_is_given_up_and_the_answer_is_the_same(flowsolve):
    case = cavity("48 48 1", 5000)
    reckless = flowsolve.run(case | {"solver.relaxation": 0.99999}, output="reckless")
    assert mentions(reckless.stdout, "going on")
    assert largest_difference(reckless, flowsolve.run(case)) < 1e-5


def test_a_turbulent_cycle_that_overflows_leaves_nothing_behind(flowsolve):
    case = box_of("48 24 1", "2 1 1", 1e-6) | {"grid.periodic": "z"} | inlet("1 0 0") | outlet()
    case |= section("solid.hump", shape="cylinder", axis="z", center="0.6 0 0.5", radius=0.7)
    case |= {"initial.velocity": "1e8*sin(30*y), 1e8*sin(50*x), 0", "fluid.turbulence": "sst"}
    result = flowsolve.run(case | {"solver.relaxation": 0.999, "solver.max_steps": 3}, status=4)
    assert mentions(result.stdout, "ran away")


def test_a_flow_without_a_steady_state_is_given_up_early_with_its_own_reynolds_number(flowsolve):
    case = cavity("24 24 1", 1e7) | block("b", "0.4 0.4 -1", "0.6 0.6 2")
    case |= LAMINAR | {"solver.convection": "central"}
    result = flowsolve.run(case, status=4)
    assert (result.summary["status"], result.summary["reason"]) == ("not_converged", "stalled")
    assert result.summary["steps"] < 100
    assert numbers_in(result.stderr.split("Reynolds")[-1])[0] == 1e7
    assert mentions(result.stderr, "mode = transient")
    assert re.search(r"^force\b.*\bb\b.*not converged", result.stdout, re.MULTILINE)
    assert found_complete(flowsolve.run(case, status=4))


def test_steps_in_pseudo_time_have_the_same_bits_on_any_ranks_and_after_a_restart(flowsolve):
    case = box_of("16 12 1", "1.5 1 1", 2e-4, periodic="z") | inlet("1 0 0") | outlet()
    case |= block("b", "0.4 0.3 -1", "0.6 0.6 2") | {"solid.b.value.T": 1, "boundary.in.value.T": 0}
    case |= section("scalar.T", diffusivity=1e-3, expansion=1, reference=0)
    case |= {"fluid.gravity": "0 -1 0", "solver.relaxation": 0.99999, "solver.max_steps": 26}
    whole = flowsolve.run(case, output="whole", status=None)
    assert "pseudo time" in whole.stdout
    flowsolve.run(case | {"solver.max_steps": whole.summary["steps"] - 2}, status=4)
    assert flowsolve.run(case, ranks=2, status=whole.status).digest == whole.digest


@pytest.mark.parametrize("ranks", [1, 3])
def test_overflow_is_located_and_never_checkpointed(flowsolve, ranks):
    case = cavity("12 10 8") | {"initial.velocity": "x > 0.7 && z > 0.7 ? 1e200 : 0, 0, 0"}
    result = flowsolve.run(case, ranks=ranks, status=3)
    assert result.stderr.count("flowsolve:") == 1
    assert mentions(result.stderr, "not finite", tuple(result.summary["trouble"]["cell"]))
    assert result.summary["status"] == "diverged"
    assert result.summary["kinetic_energy"] is None
    assert result.steps_in("fields") == [1]
    assert result.steps_in("checkpoints") == []
