"""Compares the results of one case on several splits among ranks."""

from collections.abc import Sequence

from harness import Case, Flowsolve
from killing import interrupted
from results import everything

SPLITS = [(1, 1, 4), (2, 2, 1), (3, 1, 1)]


def assert_splits_and_restarts_agree(
    flowsolve: Flowsolve, case: Case, splits: Sequence[tuple[int, int, int]]
) -> None:
    whole = flowsolve.run(case, output="whole", threads=3)
    expected = everything(whole)
    for x, y, z in splits:
        result = flowsolve.run(case, "--fresh", "--split", f"{x},{y},{z}", ranks=x * y * z)
        assert everything(result) == expected, (x, y, z)
        assert result.stderr == whole.stderr
    interrupted(flowsolve, case, 1, "--fresh", ranks=2)
    interrupted(flowsolve, case, 3, ranks=3)
    assert everything(flowsolve.run(case)) == expected
