"""A RANS run starts from a run with the same model, with another, or with none."""

import numpy as np
import pytest

RIB = {
    "grid.cells": "36 12 1",
    "grid.size": "3 0.5 0.1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 1.5e-5,
    "fluid.turbulence": "sst",
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "10 0 0",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solid.rib.shape": "box",
    "solid.rib.min": "1 -1 -1",
    "solid.rib.max": "1.21 0.16 1",
}
EARLIER = {
    "laminar": {"fluid.turbulence": "none", "fluid.kinematic_viscosity": 0.1},
    "k_epsilon": {"fluid.turbulence": "k_epsilon"},
    "spalart_allmaras": {"fluid.turbulence": "spalart_allmaras"},
}


@pytest.mark.parametrize("name", EARLIER)
def test_a_start_from_another_model_reaches_the_same_answer(flowsolve, name):
    earlier = flowsolve.run(RIB | EARLIER[name], output="earlier")
    expected = flowsolve.run(RIB, output="direct").state("u")
    restarted = flowsolve.run(RIB, "--restart", earlier.folder, output="restarted")
    mapped = flowsolve.run(RIB | {"initial.from": earlier.folder})
    for result in (restarted, mapped):
        assert np.abs(result.state("u") - expected).max() < 2e-4 * expected.max()


def test_the_turbulence_is_mapped_to_another_grid(flowsolve):
    coarse = flowsolve.run(RIB, output="coarse")
    instant = {"solver.mode": "transient", "solver.end_time": 1e-6}
    fine = flowsolve.run(RIB | instant | {"grid.cells": "72 24 1", "initial.from": coarse.folder})
    energy, expected = fine.state("turbulence_k"), coarse.state("turbulence_k")
    assert energy.min() > 0
    assert energy.mean() == pytest.approx(expected.mean(), rel=0.05)
