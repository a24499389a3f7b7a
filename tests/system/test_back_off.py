"""What the steady solver does when a flow is too hard for its first settings."""

import pytest

from cases import cavity, largest_difference


def test_a_reckless_relaxation_is_given_up_and_the_answer_is_the_same(flowsolve):
    case = cavity("48 48 1", 5000)
    reckless = flowsolve.run(case | {"solver.relaxation": 0.99999}, output="reckless")
    assert "going on with" in reckless.stdout
    assert largest_difference(reckless, flowsolve.run(case)) < 1e-5


def test_a_flow_without_a_steady_state_is_not_called_converged(flowsolve):
    result = flowsolve.run(cavity("24 24 1", 1e6), status=4)
    assert (result.summary["status"], result.summary["reason"]) == ("not_converged", "max_steps")
    assert "finest grid alone" in result.stdout
    assert "Peclet" in result.stderr


@pytest.mark.parametrize("ranks", [1, 3])
def test_overflow_is_located_and_never_checkpointed(flowsolve, ranks):
    case = cavity("12 10 8") | {"initial.velocity": "x > 0.7 && z > 0.7 ? 1e200 : 0, 0, 0"}
    result = flowsolve.run(case, ranks=ranks, status=3)
    assert result.stderr.count("is not finite, first at cell (") == 1
    assert result.summary["status"] == "diverged"
    assert result.summary["kinetic_energy"] is None
    assert result.steps_in("fields") == [1]
    assert result.steps_in("checkpoints") == []
