"""The steady solver against exact solutions and published figures."""

import numpy as np
import pytest

from cases import SQUARE_EXTREMA, cavity
from results import centreline_extrema


def test_square_cavity_matches_botella_and_peyret(flowsolve):
    result = flowsolve.run(cavity("256 256 1", 1000, "tanh 2"))
    assert np.abs(centreline_extrema(result) - SQUARE_EXTREMA[1000]).max() < 0.001


CHANNEL = {
    "grid.cells": "5 32 1",
    "grid.size": "3 2 1",
    "grid.periodic": "x z",
    "fluid.kinematic_viscosity": 0.02,
    "solver.tolerance": 1e-10,
}


def test_a_held_bulk_velocity_finds_poiseuilles_pressure_gradient(flowsolve):
    summary = flowsolve.run(CHANNEL | {"fluid.bulk_velocity_x": 1.5}).summary
    assert summary["mean_velocity"][0] == pytest.approx(1.5, abs=1e-14)
    assert summary["driving_acceleration"] == pytest.approx([3 * 0.02 * 1.5, 0, 0], rel=2e-3)


def test_pressure_alone_balances_gravity(flowsolve):
    case = cavity("9 14 6", 1000, "tanh 1.5") | {
        "boundary.lid.velocity": "0 0 0",
        "fluid.acceleration": "0 -9.81 0",
        "fluid.density": 1000,
        "probe.floor.at": "0.3 0 0.6",
    }
    result = flowsolve.run(case)
    assert result.summary["probes"]["floor"]["p"] == pytest.approx(1000 * 9.81 / 2, rel=1e-7)
    assert max(np.abs(result.state(name)).max() for name in "uvw") < 1e-8
