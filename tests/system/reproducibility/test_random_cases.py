"""Any small case has one result, whatever the ranks, the split and a restart.

FLOWSOLVE_SEEDS="FIRST END" draws other cases.
"""

import os
import random

import pytest

from killing import interrupted
from random_cases import random_case
from results import everything


@pytest.mark.parametrize(
    "seed", range(*map(int, os.environ.get("FLOWSOLVE_SEEDS", "0 12").split()))
)
def test_one_result(flowsolve, seed):
    case, draw = random_case(seed), random.Random(seed)
    splits = [(2, 1, 1), (3, 1, 1), (1, 2, 1), (2, 2, 1)]
    splits += [] if case["grid.cells"].endswith(" 1") else [(1, 1, 2), (1, 1, 3)]
    expected = everything(interrupted(flowsolve, case, 4))
    for steps, (x, y, z), options in zip(
        (draw.randint(1, 3), 4), draw.sample(splits, 2), (["--fresh"], []), strict=True
    ):
        result = interrupted(
            flowsolve, case, steps, "--split", f"{x},{y},{z}", *options, ranks=x * y * z
        )
    assert everything(result) == expected
