"""One result for any ranks, split and threads."""

import math

import numpy as np
import pytest

from cases import AWKWARD, cavity
from messages import mentions
from results import everything, fingerprint, outcome

LAYOUTS = {
    "primes": [(x, y, n // x // y) for n in (2, 3, 4, 7) for x in range(1, 8) for y in range(1, 8)
               if n % (x * y) == 0],
    "odd_periodic": [(2, 1, 1), (1, 1, 3), (2, 1, 2), (1, 2, 2), (7, 1, 1), (1, 1, 7)],
    "shared_levels": [(1, 1, 2), (3, 1, 1), (2, 2, 1), (1, 7, 1)],
    "flat": [(2, 2, 1), (1, 3, 1)],
}  # fmt: skip


@pytest.mark.parametrize("name", AWKWARD)
def test_every_split_gives_the_same_result(flowsolve, name):
    expected = outcome(flowsolve.run(AWKWARD[name]))
    for x, y, z in LAYOUTS[name]:
        result = flowsolve.run(AWKWARD[name], "--fresh", "--split", f"{x},{y},{z}", ranks=x * y * z)
        assert result.summary["ranks"] == x * y * z
        assert outcome(result) == expected, (x, y, z)


def test_threads_give_the_same_result(flowsolve):
    case = AWKWARD["shared_levels"]
    expected = outcome(flowsolve.run(case))
    for ranks, threads in ((1, 2), (1, 5), (2, 2)):
        result = flowsolve.run(case, "--fresh", ranks=ranks, threads=threads)
        assert result.summary["threads"] == threads
        assert outcome(result) == expected


def test_threads_share_the_points_of_formulas(flowsolve):
    case = cavity("71 67 3") | {"solver.mode": "transient", "solver.max_steps": 2}
    case |= {"initial.velocity": "sin(3*y + z), x*z, 0", "fluid.acceleration": "0, cos(x*y + t), 0"}
    case |= {"scalar.T.diffusivity": 1e-3, "scalar.T.initial": 1, "scalar.T.source": "exp(x*y - t)"}
    assert flowsolve.run(case, threads=5, output="five").digest == flowsolve.run(case).digest
    broken = case | {"scalar.T.initial": "sqrt(1.3 - x - y)"}
    one, five = (flowsolve.run(broken, "--fresh", threads=n, status=2).stderr for n in (1, 5))
    assert mentions(five, "not a number", (0.992958, 0.320896))
    assert one and five.endswith(one)  # A container with few cores adds a warning.


@pytest.mark.parametrize("cells", ["23 19 1", "13 11 6"])
def test_ranks_write_their_own_parts_of_planes(flowsolve, cells):
    case = cavity(cells) | {"solver.mode": "transient", "solver.max_steps": 3, "initial.noise": 0.1}
    case |= {"statistics.start": 0, "statistics.average": "z"}
    case |= {"slice.cut.normal": "z", "slice.cut.at": 0.4}
    alone = everything(flowsolve.run(case, output="alone"))
    assert {"statistics.h5", "slices/cut/000000003.h5"} <= alone.keys()
    assert everything(flowsolve.run(case, "--split", "3,2,1", ranks=6)) == alone


def test_a_periodic_axis_that_coarsens_to_one_cell_may_be_split(flowsolve):
    case = cavity("140 130 2") | {
        "grid.size": "1 1 0.01",
        "grid.periodic": "z",
        "solver.tolerance": 1e-2,
    }
    split = flowsolve.run(case, "--split", "1,1,2", ranks=2, output="split")
    assert split.digest == flowsolve.run(case).digest


def test_the_digest_notices_the_last_bit_of_the_viscosity(flowsolve):
    case = cavity("9 8 7")
    other = case | {"fluid.kinematic_viscosity": "0.010000000000000002"}
    assert flowsolve.run(case).digest != flowsolve.run(other, output="other").digest


@pytest.mark.parametrize(
    ("cells", "split"), [("131 90 97", "2,1,1"), ("23 9 2", "3,2,1"), ("11 2 1", "4,1,1")]
)
def test_ranks_along_x_write_the_files_of_one_rank(flowsolve, cells, split):
    """The first grid is written in several slabs; the last has fewer rows than ranks."""
    case = cavity(cells) | {"solver.mode": "transient", "solver.max_steps": 1}
    case |= {"initial.noise": 0.1, "solver.divergence_tolerance": 1e-3}
    alone = flowsolve.run(case, output="alone")
    shared = flowsolve.run(case, "--split", split, ranks=math.prod(map(int, split.split(","))))
    assert fingerprint(shared.newest("fields")) == fingerprint(alone.newest("fields"))
    for name in "uvwp":
        assert np.array_equal(shared.state(name), alone.state(name))
