"""One result for any split, threads and restarts, with solids, inlets, outlets and scalars."""

import pytest

from killing import interrupted
from results import everything
from scalar_cases import CARRYING
from sections import box_of, inlet, outlet, sphere, transient
from solid_cases import OBSTRUCTED

SPLITS = [(1, 1, 4), (2, 2, 1), (3, 1, 1)]


@pytest.mark.parametrize("name", OBSTRUCTED | CARRYING)
def test_every_split_and_restart_gives_the_same_result(flowsolve, name):
    case = (OBSTRUCTED | CARRYING)[name]
    whole = flowsolve.run(case, output="whole", threads=3)
    expected = everything(whole)
    for x, y, z in SPLITS:
        result = flowsolve.run(case, "--fresh", "--split", f"{x},{y},{z}", ranks=x * y * z)
        assert everything(result) == expected, (x, y, z)
        assert result.stderr == whole.stderr
    interrupted(flowsolve, case, 1, "--fresh", ranks=2)
    interrupted(flowsolve, case, 3, ranks=3)
    assert everything(flowsolve.run(case)) == expected


def test_cells_may_be_cut_before_the_device_is_chosen(flowsolve):
    early = flowsolve.run(OBSTRUCTED["steady"], "--device", "auto", output="early", status=None)
    late = flowsolve.run(OBSTRUCTED["steady"], status=early.status)
    assert (early.digest, early.stderr) == (late.digest, late.stderr)


def test_a_rank_may_hold_the_last_cell_alone(flowsolve):
    for name in ("steady", "implicit"):
        case = OBSTRUCTED[name] | {"grid.cells": "7 40 40", "solver.convection": "quick"}
        digests = {
            interrupted(flowsolve, case, 2, "--fresh", "--split", f"{x},1,1", ranks=x).digest
            for x in (1, 4, 7)
        }
        assert len(digests) == 1


def test_ranks_may_see_no_solid(flowsolve):
    case = box_of("40 12 12", "4 1 1", 0.05) | inlet("1 0 0") | outlet()
    case |= sphere("ball", "0.5 0.5 0.5", 0.3)
    for solver in ({}, transient(max_steps=5)):
        alone = everything(flowsolve.run(case | solver, "--fresh"))
        split = flowsolve.run(case | solver, "--fresh", "--split", "3,1,1", ranks=3)
        assert everything(split) == alone
