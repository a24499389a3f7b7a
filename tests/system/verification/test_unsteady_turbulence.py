"""The transient solver with a variable viscosity: unsteady RANS and wall-modelled large eddies."""

import numpy as np
import pytest

from messages import mentions
from results import force_on, order_of
from sections import block, box_of, cylinder, inlet, outlet, section, transient

WALL_MODEL = {"fluid.turbulence": "wale", "fluid.wall_model": "yes"}
SST = {"fluid.turbulence": "sst"}
WALLS = section("boundary.wall", face="ymin ymax")


def channel(cells, viscosity, **grid):
    box = box_of(cells, "4 2 2", viscosity, periodic="x z", **grid)
    return box | WALLS | {"fluid.bulk_velocity_x": 1}


def test_homogeneous_turbulence_decays_at_the_exact_rate_to_first_order(flowsolve):
    """Without walls, omega = omega0 / s and k = k0 s^(-beta* / beta), for s = 1 + beta omega0 t."""
    case = box_of("1 1 1", "1 1 1", 1e-5, periodic="x y z") | SST

    def state(**solver):
        result = flowsolve.run(case | transient(**solver), "--fresh")
        return np.array([result.state(f"turbulence_{name}").mean() for name in ("k", "omega")])

    start = state(dt=1e-12, max_steps=1)
    time = 1 / (0.0828 * start[1])
    exact = start * [2 ** (-0.09 / 0.0828), 1 / 2]
    errors = np.array([state(dt=time / n, end_time=time) / exact - 1 for n in (100, 200)])
    assert np.abs(errors).max() < 0.01
    assert [order_of(of_one) for of_one in errors.T] == pytest.approx([1, 1], abs=0.1)


SETTLING = {
    "wall_functions": (channel("1 20 1", 8e-6) | SST, 1500),
    "resolved": (channel("1 48 1", 5e-5, spacing_y="tanh 3") | SST, 1500),
    "pipe": (
        box_of("1 14 14", "1 1.1 1.1", 1e-5, periodic="x")
        | cylinder("wall", "0 0.56 0.53", 0.5, "x", invert="yes")
        | {"fluid.bulk_velocity_x": 0.65, "fluid.turbulence": "spalart_allmaras"},
        200,
    ),
    "hump": (
        box_of("32 12 1", "4 1 1", 1e-5, periodic="z")
        | cylinder("wall", "1.5 -3.6 0", 4)
        | inlet("1 0 0")
        | outlet()
        | SST,
        25,
    ),
}


@pytest.mark.parametrize("name", SETTLING)
def test_a_run_settles_to_the_steady_solvers_answer(flowsolve, name):
    """Neither the viscous stress nor small cut cells may limit the step."""
    case, time = SETTLING[name]
    steady = flowsolve.run(case | {"solver.tolerance": 1e-6}, output="steady")
    unsteady = flowsolve.run(case | transient(end_time=time))
    assert force_on(unsteady, "wall") == pytest.approx(force_on(steady, "wall"), rel=1e-3, abs=1e-6)
    history = unsteady.table("history.csv")[-2]
    assert history["courant"] > 0.95 or history["dt"] > 0.2


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
@pytest.mark.parametrize("is_solid", [False, True], ids=["box", "solid"])
def test_a_swinging_wall_has_stokes_layer(flowsolve, is_solid, diffusion):
    """The flow is laminar, and one cell in 200 of the solid's top layer is fluid."""
    keys = {"velocity": "cos(t) 0 0"}
    wall = (
        block("wall", "-1 -9 -1", "2 0 2", **keys)
        if is_solid
        else section("boundary.wall", face="ymin", **keys)
    )
    case = (
        box_of("1 64 1", "1 8 1", 0.5, periodic="x z", origin=f"0 {-0.250625 * is_solid} 0")
        | wall
        | WALL_MODEL
        | {"initial.velocity": "exp(-y)*cos(y) 0 0", "solver.diffusion": diffusion}
        | transient(dt=0.008, end_time=2)
    )
    result = flowsolve.run(case)
    y, u = result.points("u")[1], result.state("u")
    assert np.abs(u - np.exp(-y) * np.cos(2 - y))[y > 0].max() < 0.01
    assert force_on(result, "wall")[0] == pytest.approx(0.5 * (np.sin(2) - np.cos(2)), rel=0.02)


def test_creeping_flow_settles_in_a_few_long_steps(flowsolve):
    """Sangani & Acrivos (1982) give the drag of a square array of cylinders at this fraction."""
    case = (
        box_of("32 32 1", "1 1 1", 100, periodic="x y z")
        | cylinder("wall", "0.5 0.5 0", np.sqrt(0.2 / np.pi))
        | WALL_MODEL
        | {"fluid.bulk_velocity_x": 1}
        | transient(dt=0.01, max_steps=8)
    )
    result = flowsolve.run(case)
    drive = result.summary["driving_acceleration"][0]
    assert drive == pytest.approx(100 * 51.53, rel=0.02)
    assert force_on(result, "wall")[0] == pytest.approx(0.8 * drive, rel=0.01)


def reichardt(y_plus):
    return (
        f"ln(1 + 0.41*{y_plus})/0.41 + 7.4*(1 - exp(-{y_plus}/11) - {y_plus}/11*exp(-{y_plus}/3))"
    )


@pytest.mark.parametrize(
    ("y_plus", "roughness"), [(0.1, 0), (3, 0), (30, 0), (1000, 0), (1000, 0.02)]
)
def test_the_wall_stress_is_that_of_the_law_of_the_wall(flowsolve, y_plus, roughness):
    """The profiles are Reichardt's and Nikuradse's, for a friction velocity of 1."""
    viscosity = 0.05 / y_plus
    profile = f"ln(y/{roughness})/0.41 + 8.5" if roughness else reichardt(f"(y/{viscosity})")
    case = (
        box_of("4 10 4", "1 1 1", viscosity, periodic="x z")
        | section("boundary.wall", face="ymin", roughness=roughness)
        | section("boundary.top", face="ymax", type="slip")
        | WALL_MODEL
        | {"initial.velocity": f"{profile}, 0, 0"}
        | transient(dt=1e-9, max_steps=1)
    )
    result = flowsolve.run(case)
    assert force_on(result, "wall")[0] == pytest.approx(1, rel=0.06) and result.stderr == ""


def test_a_start_gives_small_faces_no_more_than_the_fluids_speed(flowsolve):
    case = SETTLING["pipe"][0] | WALL_MODEL | transient(max_steps=10) | {"grid.cells": "6 11 11"}
    coarse = flowsolve.run(
        case | {"initial.velocity": "1 0 0", "initial.noise": 0.1}, output="coarse"
    )
    mapped = flowsolve.run(case | {"grid.cells": "8 17 17", "initial.from": "coarse"})
    assert max(np.abs(result.state("u")).max() for result in (coarse, mapped)) < 1.5


def test_the_mean_friction_of_large_eddies_balances_the_drive(flowsolve):
    case = channel("12 8 8", 8e-6) | transient(end_time=20)
    case |= {"initial.velocity": "1 0 0", "initial.noise": 0.2, "statistics.start": 5}
    summary = flowsolve.run(case).summary
    drive = summary["mean"]["driving_acceleration"][0]
    assert summary["turbulence"] == "wale"
    assert summary["mean"]["surfaces"]["wall"]["force"][0] == pytest.approx(16 * drive, rel=0.01)


@pytest.mark.parametrize(
    ("changes", "is_modelled"),
    [
        ({}, True),
        ({"grid.spacing_y": "tanh 3"}, False),
        ({"grid.spacing_y": "tanh 3", "boundary.wall.roughness": 0.01}, True),
        ({"fluid.wall_model": "no"}, False),
    ],
)
def test_walls_are_modelled_unless_the_cells_resolve_them(flowsolve, changes, is_modelled):
    case = channel("4 16 4", 3e-4) | {"fluid.turbulence": "wale"} | transient(max_steps=1)
    assert ("law of the wall" in flowsolve.run(case | changes).stdout) == is_modelled


def test_a_wall_model_needs_a_viscosity(flowsolve):
    case = channel("4 4 4", 0) | WALL_MODEL | transient(max_steps=1)
    assert mentions(flowsolve.run(case, status=2).stderr, "wall_model", "viscosity")


def test_an_unstable_explicit_stress_is_reported(flowsolve):
    case = SETTLING["resolved"][0] | transient(dt=1, end_time=100, diffusion="explicit")
    assert mentions(flowsolve.run(case, status=3).stderr, "unstable", "Explicit diffusion", "dt")
