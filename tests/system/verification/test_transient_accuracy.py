"""The transient solver against exact solutions and conservation."""

import pytest

from cases import vortex


def test_the_vortex_has_the_energy_of_an_exact_pressure_solve(flowsolve):
    """0.08262861 is what this scheme gives with the pressure solved by Fourier transforms."""
    result = flowsolve.run(vortex(64) | {"solver.dt": 0.04, "solver.end_time": 9})
    history = result.table("history.csv")
    assert result.summary["kinetic_energy"] == pytest.approx(0.08262861, rel=1e-4)
    assert (history["max_divergence"] * history["dt"]).max() <= 1e-6


def test_a_held_bulk_velocity_is_exact_and_its_acceleration_balances_the_walls(flowsolve):
    case = {
        "grid.cells": "4 32 1",
        "grid.size": "1 2 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 0.5,
        "fluid.bulk_velocity_x": 2,
        "solver.mode": "transient",
        "solver.end_time": 3,
    }
    summary = flowsolve.run(case).summary
    assert summary["mean_velocity"][0] == pytest.approx(2, abs=1e-14)
    assert summary["driving_acceleration"][0] == pytest.approx(3 * 0.5 * 2, rel=3e-3)


def test_noise_has_its_rms_no_divergence_and_a_seed(flowsolve):
    case = vortex(12) | {"initial.velocity": "1 0 0", "initial.noise": 0.3, "solver.end_time": 0}
    summary = flowsolve.run(case).summary
    assert summary["kinetic_energy"] == pytest.approx((1 + 3 * 0.3**2) / 2, rel=1e-12)
    assert summary["mean_velocity"] == pytest.approx([1, 0, 0], abs=1e-14)
    assert summary["max_divergence"] < 1e-11
    assert flowsolve.run(case | {"initial.seed": 2}, "--fresh").digest != summary["digest"]
