"""A run that goes wrong says where and why, the same on any ranks, and loses nothing."""

import h5py
import numpy as np
import pytest

from failures import FAILURES, LID
from messages import mentions
from scalar_cases import snapshot


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_explains_itself(flowsolve, name):
    case, terms, operation = FAILURES[name]
    result = flowsolve.run(case | {"checkpoint.every_steps": 1}, status=3)
    trouble = result.summary["trouble"]
    assert result.summary["status"] == "diverged"
    assert result.stderr == f"flowsolve: {trouble['message']}\n"
    assert mentions(result.stderr, *terms)
    assert trouble.get("operation") == operation
    assert result.steps_in("fields") == [result.summary["steps"]]
    for path in result.folder.glob("checkpoints/*.h5"):
        with h5py.File(path) as file:
            assert all(np.isfinite(file["state"][name]).all() for name in "uvwp")
    assert flowsolve.run(case, "--fresh", ranks=3, status=3).summary["trouble"] == trouble


def test_the_place_is_where_it_began_and_the_snapshot_shows_it(flowsolve):
    result = flowsolve.run(FAILURES["courant 10"][0], status=3)
    trouble = result.summary["trouble"]
    assert trouble["position"] == pytest.approx([0.7, 0.3, 0.6], abs=0.25)
    speeds = np.abs(snapshot(result, "velocity")).max(axis=0)
    assert np.unravel_index(speeds.argmax(), speeds.shape) == pytest.approx(trouble["cell"], abs=3)


def test_any_path_in_a_message_leaves_the_summary_readable(flowsolve):
    folder = flowsolve.directory / 'a "b" \\ é \udcff'
    folder.mkdir()
    flowsolve.run(LID, "--check")
    (flowsolve.directory / "case.ini").rename(folder / "<&>.ini")
    result = flowsolve.launch(folder / "<&>.ini", "--output=out", "--device=cpu")
    assert 'a "b" \\ é ?/<&>.ini:8' in result.summary["trouble"]["message"]
