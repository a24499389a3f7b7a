"""Any small case has one result, whatever the ranks, the threads and a restart.

`make soak` draws many more.
"""

import pytest

from random_cases import random_case
from splits import assert_any_launches_agree


@pytest.mark.parametrize("seed", range(12))
def test_one_result(flowsolve, seed):
    case = random_case(seed, flowsolve.directory) | {"solver.max_steps": 4}
    whole = flowsolve.run(case, output="whole", threads=3, status=None)
    assert whole.status in (0, 4), whole.stderr
    assert_any_launches_agree(flowsolve, case, whole)
