"""The eddy viscosities, and the stress that they give."""

import h5py
import numpy as np
import pytest

from messages import mentions
from results import force_on, surfaces
from scalar_cases import nodes
from sections import box_of, inlet, section, sphere, transient

MODELS = ["wale", "vreman"]
START = transient(max_steps=0) | {"output.fields": "eddy_viscosity"}


def eddy_viscosity(result):
    with h5py.File(result.newest("fields")) as file:
        return np.array(file["eddy_viscosity"]).T


def linear_flow(velocity, model):
    case = box_of("8 8 8", "2 2 2", 1e-3, origin="-1 -1 -1") | START | {"fluid.turbulence": model}
    return case | inlet(velocity, "xmin xmax ymin ymax zmin zmax") | {"initial.velocity": velocity}


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("velocity", ["3*y 0 0", "0 0 3*x", "z z 0"])
def test_pure_shear_has_none(flowsolve, model, velocity):
    assert np.abs(eddy_viscosity(flowsolve.run(linear_flow(velocity, model)))).max() < 1e-9


@pytest.mark.parametrize(
    ("model", "factor"), [("wale", 0.08696 * 0.325**2), ("vreman", 0.07 / np.sqrt(2))]
)
def test_plane_strain(flowsolve, model, factor):
    found = eddy_viscosity(flowsolve.run(linear_flow("3*x, -3*y, 0", model)))
    assert found == pytest.approx(np.full((8, 8, 8), factor * 0.25**2 * 3), rel=1e-4)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("layers", [1, 5])
def test_the_size_of_a_stretched_cell_leaves_out_a_flat_axis(flowsolve, model, layers):
    case = linear_flow("3*x, -3*y, 0", model) | {"boundary.in.face": "xmin xmax ymin ymax"}
    case |= section("grid", cells=f"8 12 {layers}", periodic="z", spacing_y="tanh 1")
    result = flowsolve.run(case)
    dx, dy, dz = np.meshgrid(*map(np.diff, nodes(result)), indexing="ij")
    size_squared = dx * dy if layers == 1 else (dx * dy * dz) ** (2 / 3)
    exact = {"wale": 0.08696 * 0.325**2 * size_squared, "vreman": 0.07 * dx * dy / np.sqrt(2)}
    assert eddy_viscosity(result) == pytest.approx(3 * exact[model], rel=1e-4)


@pytest.mark.parametrize("model", MODELS)
def test_the_stress_dissipates_twice_the_viscosity_times_the_strain_squared(flowsolve, model):
    case = box_of("48 48 48", "2*pi 2*pi 2*pi", 0, periodic="x y z") | {
        "fluid.turbulence": model,
        "initial.velocity": "sin(x)*cos(y)*cos(z), -cos(x)*sin(y)*cos(z), 0",
    }
    result = flowsolve.run(case | START | {"solver.max_steps": 1, "solver.dt": 1e-3})
    x, y, z = result.points("p")
    strain = 2 * (np.cos(x) * np.cos(y) * np.cos(z)) ** 2 + 0.5 * np.sin(z) ** 2 * (
        (np.sin(x) * np.cos(y)) ** 2 + (np.cos(x) * np.sin(y)) ** 2
    )
    loss = -np.diff(result.table("history.csv")["kinetic_energy"])[0] / 1e-3
    assert loss == pytest.approx(np.mean(2 * eddy_viscosity(result) * strain), rel=0.02)


def test_the_force_on_a_solid_includes_the_eddies(flowsolve):
    case = (
        box_of("16 16 16", "1 1 1", 0.01, periodic="x y z")
        | {"fluid.turbulence": "vreman", "fluid.bulk_velocity_x": 0.5}
        | sphere("ball", "0.5 0.5 0.5", 0.3)
        | transient(end_time=15)
    )
    result = flowsolve.run(case)
    pushed = result.summary["driving_acceleration"][0] * result.summary["fluid_volume"]
    assert surfaces(result).keys() == {"ball"}
    assert force_on(result, "ball")[0] == pytest.approx(pushed, rel=1e-4)


def test_a_steady_run_is_refused(flowsolve):
    case = box_of("4 4 4", "1 1 1", 1) | {"fluid.turbulence": "wale"}
    assert mentions(flowsolve.run(case, status=2).stderr, "turbulence", "mode = transient")


@pytest.mark.parametrize(
    ("viscosity", "terms"),
    [
        (1e-2, None),
        (1e-4, ["y+", "ymin", (7.5, 3, 1)]),
        (4e-4, ["y+", "ymin", 3.75]),
    ],
)
def test_first_cells_too_far_from_the_walls_get_one_warning(flowsolve, viscosity, terms):
    """In Couette flow, y+ is y times the root of the shear rate over the viscosity."""
    nodes = np.cumsum([0, 0.15, *[0.125] * 6, 0.1])
    np.savetxt(flowsolve.directory / "nodes.txt", nodes)
    case = (
        box_of("4 8 4", "1 1 1", viscosity, periodic="x z")
        | section("boundary.lid", face="ymax", velocity="1 0 0")
        | {"grid.spacing_y": "file nodes.txt", "initial.velocity": "y 0 0"}
        | {"fluid.turbulence": "wale", "fluid.wall_model": "no"}
        | transient(max_steps=2)
    )
    warnings = flowsolve.run(case).stderr.splitlines()
    assert [mentions(warning, *terms) for warning in warnings] == ([True] if terms else [])
    assert any(mentions(warning, "other") for warning in warnings) == (viscosity == 1e-4)
