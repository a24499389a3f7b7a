"""A run that goes wrong says where and why, the same on any ranks, and loses nothing."""

import h5py
import numpy as np
import pytest

from cases import cavity, vortex
from scalar_cases import snapshot

# Only a corner of the box moves.
LOCAL = vortex(16) | {
    "grid.size": "1 1 1",
    "solver.end_time": 100,
    "fluid.kinematic_viscosity": 1e-3,
}
BUMP = "exp(-60*((x-0.7)^2 + (y-0.3)^2 + (z-0.6)^2))"
LOCAL["initial.velocity"] = f"20*(y-0.3)*{BUMP}, -20*(x-0.7)*{BUMP}, 0"

LID = cavity("12 10 8") | {
    "solver.mode": "transient",
    "solver.end_time": 2,
    "boundary.lid.velocity": "1/(1-t) 0 0",
}

# The case, words of its message, and the operation and field in the summary.
FAILURES = {
    "courant 10": (
        LOCAL | {"solver.dt": 0.5},
        ["step 1,", "Courant number was 1", "Peclet", "Lower [solver] dt"],
        "convection",
    ),
    "collapse": (
        LID,
        ["collapsed", "case.ini:8: [boundary lid] velocity"],
        "the choice of the step",
    ),
    "past the pole": (
        LID | {"solver.dt": 0.0303},
        ["Courant", "grows without bound (case.ini:8"],
        "convection",
    ),
    "on the pole": (
        LID | {"solver.dt": 0.25, "fluid.kinematic_viscosity": 10},
        ["case.ini:8", "infinite at x", "t = 1", "step 4"],
        None,
    ),
    "overflow": (
        LOCAL
        | {
            "fluid.acceleration": "0, 0, t > 0.02 && abs(x-0.22) + abs(y-0.53) + abs(z-0.75) < 0.01 ? 1e60 : 0",
            "solver.dt": 0.01,
        },
        ["step 3,", "at cell (3, 8, 12), position (0.21875, 0.53125, 0.75)"],
        "the pressure solve",
    ),
    "steady": (
        cavity("12 10 8") | {"initial.velocity": "0, 0, x > 0.9 && y > 0.9 ? 1e200 : 0"},
        ["cycle 1 ", "Peclet"],
        "the momentum residual",
    ),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_explains_itself(flowsolve, name):
    case, words, operation = FAILURES[name]
    result = flowsolve.run(case | {"checkpoint.every_steps": 1}, status=3)
    trouble = result.summary["trouble"]
    assert result.summary["status"] == "diverged"
    assert result.stderr == f"flowsolve: {trouble['message']}\n"
    assert [word for word in words if word not in result.stderr] == []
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
