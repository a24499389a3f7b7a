"""The transient solver against exact solutions and conservation."""

import numpy as np
import pytest
from numpy import cos, exp, sin

from cases import cavity, vortex
from results import largest_difference

TIGHT = {"solver.mode": "transient", "solver.divergence_tolerance": 1e-12}


def decaying_vortices(cells, diffusion, viscosity=0.1):
    """Taylor's vortices, drifting along x between two walls that move as the fluid there does."""
    decay = f"exp(-2*{viscosity}*t)"
    return TIGHT | {
        "grid.cells": f"{cells} {cells} 1",
        "grid.size": "2*pi, pi, 1",
        "grid.periodic": "x z",
        "grid.spacing_y": "tanh 0.7",
        "fluid.kinematic_viscosity": viscosity,
        "initial.velocity": "1 + sin(x)*cos(y), -cos(x)*sin(y), 0",
        "boundary.walls.face": "ymin ymax",
        "boundary.walls.velocity": f"1 + sin(x - t)*cos(y)*{decay}, 0, 0",
        "solver.diffusion": diffusion,
        "solver.end_time": 1,
    }


def exact_vortices(result, name, viscosity=0.1, time=1):
    x, y, _ = result.points(name)
    decay = exp(-2 * viscosity * time)
    return {
        "u": 1 + sin(x - time) * cos(y) * decay,
        "v": -cos(x - time) * sin(y) * decay,
        "p": (cos(2 * (x - time)) + cos(2 * y)) * decay**2 / 4,
    }[name]


def size_of(difference, name):
    return np.std(difference) if name == "p" else np.sqrt(np.mean(difference**2))


@pytest.mark.parametrize(("diffusion", "dt"), [("explicit", 0.002), ("implicit", 0.01)])
def test_order_in_space(flowsolve, diffusion, dt):
    errors = []
    for cells in (32, 64):
        case = decaying_vortices(cells, diffusion) | {"solver.dt": dt * 64 / cells}
        result = flowsolve.run(case, "--fresh")
        errors.append([size_of(result.state(n) - exact_vortices(result, n), n) for n in "uvp"])
    orders = np.log2(np.divide(*errors))
    print(diffusion, "orders in space of u, v, p:", orders.round(3))
    assert (orders >= 1.9).all()


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
@pytest.mark.parametrize("tolerance", [1e-12, 1e-6])
def test_order_in_time_of_velocity_and_pressure(flowsolve, diffusion, tolerance):
    """On one grid, so that the error in space cancels between successive halvings of dt."""
    case = decaying_vortices(16, diffusion, 0.05) | {"solver.divergence_tolerance": tolerance}
    runs = [flowsolve.run(case | {"solver.dt": 0.04 / n}, output=f"dt{n}") for n in (1, 2, 4)]
    changes = [[size_of(runs[n].state(v) - runs[n + 1].state(v), v) for v in "uvp"] for n in (0, 1)]
    orders = np.log2(np.divide(*changes))
    print(diffusion, tolerance, "orders in time of u, v, p:", orders.round(3))
    assert (orders[:2] >= 1.9).all()
    assert orders[2] >= (1.9 if diffusion == "explicit" else 1.4)


@pytest.mark.parametrize(("diffusion", "dt"), [("explicit", 0.02), ("implicit", 0.1)])
def test_order_in_time_against_a_solution_with_no_error_in_space(flowsolve, diffusion, dt):
    """u = y sin(3t) and p = (y - 1/2) cos(2t), from a wall and a force that change."""
    case = TIGHT | {
        "grid.cells": "2 8 1",
        "grid.size": "4 1 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 0.2,
        "fluid.acceleration": "3*y*cos(3*t), cos(2*t), 0",
        "boundary.top.face": "ymax",
        "boundary.top.velocity": "sin(3*t), 0, 0",
        "solver.diffusion": diffusion,
        "solver.end_time": 1,
    }
    errors = []
    for step in (dt / 2, dt / 4):
        result = flowsolve.run(case | {"solver.dt": step}, "--fresh")
        y = result.points("p")[1]
        wrong = result.state("u") - y * sin(3), result.state("p") - (y - 0.5) * cos(2)
        errors.append([np.abs(error).max() for error in wrong])
    orders = np.log2(np.divide(*errors))
    print(diffusion, "orders of u and p:", orders.round(3))
    assert (orders >= 1.9).all()


def test_the_pressure_at_the_start_belongs_to_the_velocity(flowsolve):
    result = flowsolve.run(decaying_vortices(64, "auto") | {"solver.end_time": 0})
    assert np.std(result.state("p") - exact_vortices(result, "p", time=0)) < 2e-3


def test_without_viscosity_energy_changes_only_by_the_time_error(flowsolve):
    case = TIGHT | {
        "grid.cells": "12 14 10",
        "grid.size": "1 1 1",
        "grid.periodic": "z",
        "grid.spacing_x": "tanh 1.3",
        "grid.spacing_y": "tanh_min 1.5",
        "fluid.kinematic_viscosity": 0,
        "initial.noise": 1,
        "solver.end_time": 0.1,
    }
    losses = []
    for dt in (1e-3, 5e-4):
        energy = flowsolve.run(case | {"solver.dt": dt}, "--fresh").table("history.csv")
        losses.append(1 - energy["kinetic_energy"][-1] / energy["kinetic_energy"][0])
    print("energy lost:", losses)
    assert 0 < losses[0] < 1e-4
    assert np.log2(losses[0] / losses[1]) == pytest.approx(3, abs=0.1)


def test_the_vortex_has_the_energy_of_an_exact_pressure_solve(flowsolve):
    """0.08262861 is what this scheme gives with the pressure solved by Fourier transforms."""
    result = flowsolve.run(vortex(64) | {"solver.dt": 0.04, "solver.end_time": 9})
    history = result.table("history.csv")
    assert result.summary["kinetic_energy"] == pytest.approx(0.08262861, rel=1e-4)
    assert (history["max_divergence"] * history["dt"]).max() <= 1e-6


@pytest.mark.parametrize(
    ("reynolds", "end_time", "solver"),
    [
        (50, 25, {}),
        (1, 1, {}),
        (1, 8, {"solver.dt": 0.01}),
        (50, 25, {"solver.convection": "quick"}),
    ],
)
def test_a_run_settles_on_the_steady_answer(flowsolve, reynolds, end_time, solver):
    case = cavity("14 12 8", reynolds, "tanh 1.2") | solver
    steady = {key: value for key, value in case.items() if key != "solver.dt"}
    answer = flowsolve.run(steady | {"solver.tolerance": 1e-9}, output="steady")
    result = flowsolve.run(case | {"solver.mode": "transient", "solver.end_time": end_time})
    print(result.summary["steps"], "steps:", largest_difference(result, answer))
    assert largest_difference(result, answer) < 1e-5
    assert np.abs(result.state("p") - answer.state("p")).max() < 1e-4 * np.ptp(answer.state("p"))


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
@pytest.mark.parametrize("gravity", [0, 9.81])
def test_fluid_at_rest_stays_at_rest(flowsolve, diffusion, gravity):
    case = cavity("9 14 7", 1000, "tanh 2") | {
        "boundary.lid.velocity": "0 0 0",
        "fluid.acceleration": f"0, -{gravity}, 0",
        "solver.mode": "transient",
        "solver.diffusion": diffusion,
        "solver.end_time": 3,
    }
    result = flowsolve.run(case)
    assert result.summary["time"] == 3
    assert max(np.abs(result.state(name)).max() for name in "uvw") <= 1e-13 * gravity


@pytest.mark.parametrize("reynolds", [400, 1])
def test_scaling_the_lengths_changes_no_iteration_count(flowsolve, reynolds):
    def counts(scale):
        case = cavity("14 12 10", stretching="tanh 1.5") | {
            "grid.size": f"{scale} {scale} {scale}",
            "fluid.kinematic_viscosity": f"{scale}/{reynolds}",
        }
        cycles = flowsolve.run(case, "--fresh").summary["steps"]
        in_time = {"solver.mode": "transient", "solver.max_steps": 30}
        summary = flowsolve.run(case | in_time, "--fresh").summary
        return cycles, summary["pressure_cycles_per_step"], summary["kinetic_energy"]

    assert counts(1024) == counts(1) == counts(1 / 1024)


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


def test_an_automatic_step_follows_a_weak_force_that_changes_fast(flowsolve):
    case = vortex(4) | {"initial.velocity": "0 0 0", "solver.end_time": 100.25}
    summary = flowsolve.run(case | {"fluid.acceleration": "0.01*cos(2*pi*t), 0, 0"}).summary
    assert summary["mean_velocity"][0] == pytest.approx(0.01 / (2 * np.pi), rel=0.02)


@pytest.mark.parametrize(("reynolds", "dt"), [(1, 0.02), (0.01, 0.1)])
def test_very_long_implicit_steps_neither_overshoot_nor_ring(flowsolve, reynolds, dt):
    case = cavity("32 32 1", reynolds, "tanh 2")
    in_time = case | {"solver.mode": "transient", "solver.dt": dt}
    assert np.abs(flowsolve.run(in_time | {"solver.max_steps": 1}).state("u")).max() < 1.05
    settled = flowsolve.run(in_time | {"solver.max_steps": 100})
    assert largest_difference(settled, flowsolve.run(case, output="steady")) < 1e-2


def test_a_fixed_step_near_the_courant_limit_stays_explicit(flowsolve):
    case = vortex(32) | {
        "fluid.kinematic_viscosity": 0.012,
        "solver.dt": 0.33,
        "solver.max_steps": 3,
    }
    explicit = flowsolve.run(case | {"solver.diffusion": "explicit"}, output="explicit")
    assert flowsolve.run(case).digest == explicit.digest
