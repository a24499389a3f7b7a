"""The realizable k-epsilon model, with resolved walls and with wall functions."""

import math

import pytest

from killing import interrupted
from rans_cases import CHANNELS, channel, colebrook, pipe
from results import force_on
from turbulent_heat import TURBULENT_CARRYING

K_EPSILON = {"fluid.turbulence": "k_epsilon"}


def friction(flowsolve, case):
    return force_on(flowsolve.run(case | K_EPSILON, "--fresh"), "wall")[0]


@pytest.mark.parametrize("y_plus", [1, 30])
def test_a_channel_has_the_simulated_friction(flowsolve, y_plus):
    found = friction(flowsolve, channel(flowsolve.directory, 1000, y_plus))
    assert found == pytest.approx(CHANNELS[1000][1], rel=0.05)


def test_a_rough_pipe_has_colebrooks_friction(flowsolve):
    factor = 8 / math.pi * friction(flowsolve, pipe(1e6, 1e-3))
    assert factor == pytest.approx(colebrook(1e6, 1e-3), rel=0.06)


def test_cells_that_are_finer_than_the_roughness_keep_its_friction(flowsolve):
    rough = {"boundary.wall.roughness": 30 / 5200}
    fine, coarse = (
        friction(flowsolve, channel(flowsolve.directory, 5200, y_plus) | rough)
        for y_plus in (1, 30)
    )
    assert fine == pytest.approx(coarse, rel=0.1)


def test_ranks_and_a_restart_give_the_same_bits(flowsolve):
    case = TURBULENT_CARRYING["steady"] | K_EPSILON
    whole = interrupted(flowsolve, case, 3, output="whole")
    interrupted(flowsolve, case, 2, ranks=3)
    assert interrupted(flowsolve, case, 3).digest == whole.digest
