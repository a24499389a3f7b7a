"""A stable stratification around a solid stays at rest; cut cells stay sound when it moves."""

import numpy as np
import pytest

from scalar_cases import content, snapshot
from sections import block, box_of, cylinder, section, sphere, transient

LINEAR = "290 + 10*y"
WATER = {"fluid.gravity": "0 -9.81 0"} | section("scalar.T", expansion=2e-4, reference=295)
LIDS = section("boundary.lids", face="ymin ymax") | {"boundary.lids.value.T": LINEAR}


def tank(viscosity=1e-6):
    return box_of("20 24 1", "1 1 1", viscosity, periodic="z", spacing_y="tanh 1") | WATER


def formula(level, **keys):
    return section("solid.body", shape="formula", level=level, **keys)


SHAPES = {
    "cylinder": cylinder("body", "0.5 0.47 0", 0.2),
    "hill": formula("y - 0.4 + 3*(x - 0.45)^2"),
    "beach": formula("y - 1.7*(x - 0.31)"),
    "vessel": cylinder("body", "0.52 0.5 0", 0.53, invert="yes"),
    "star": formula("sqrt((x - 0.5)^2 + (y - 0.5)^2) - 0.25 - 0.12*sin(7*atan2(y - 0.5, x - 0.5))"),
    "thin plate": formula("max(abs(x - 0.3 - 0.4*y) - 0.004, abs(y - 0.5) - 0.3)"),
    "faces through centres": block("body", "0.325 0.31 -1", "0.675 0.62 2"),
    "sphere": sphere("body", "0.5 0.45 0.5", 0.27) | {"grid.cells": "11 12 10"},
}


def speed(result):
    return max(np.abs(result.state(name)).max() for name in "uvw")


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("diffusivity", "solver"),
    [
        (1.4e-7, {}),
        (1e-3, {"diffusion": "explicit"}),
        (1e-2, {"diffusion": "implicit", "dt": 1}),
    ],
    ids=["water", "explicit", "implicit"],
)
def test_a_solid_with_the_stratifications_value_moves_nothing(
    flowsolve, shape, diffusivity, solver
):
    case = tank(7 * diffusivity / 10) | LIDS | SHAPES[shape] | transient(max_steps=60, **solver)
    case |= section("scalar.T", diffusivity=diffusivity, initial=LINEAR)
    assert speed(flowsolve.run(case | {"solid.body.value.T": LINEAR})) < 1e-12


@pytest.mark.parametrize("shape", SHAPES)
def test_any_layers_rest_against_an_insulated_solid_without_diffusion(flowsolve, shape):
    case = tank() | SHAPES[shape] | transient(max_steps=60)
    case |= section("scalar.T", diffusivity=0, initial="295 + 5*tanh(9*(y - 0.4))")
    assert speed(flowsolve.run(case)) < 1e-12


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_a_fluid_settles_into_the_stratification_of_its_walls(flowsolve, diffusion):
    case = tank(0.01) | LIDS | SHAPES["hill"] | transient(end_time=150, diffusion=diffusion)
    case |= {"grid.cells": "12 12 1", "solid.body.value.T": LINEAR}
    result = flowsolve.run(case | section("scalar.T", diffusivity=0.02, initial=295))
    assert speed(result) < 1e-11


@pytest.mark.parametrize("shape", ["cylinder", "star", "beach"])
def test_an_overturning_fluid_keeps_its_content_and_bounds(flowsolve, shape):
    """Its clusters of cut cells merge and part as the flow comes and goes."""
    case = tank(1e-5) | SHAPES[shape] | transient(end_time=120, divergence_tolerance=1e-10)
    case |= section("scalar.T", diffusivity=0, initial="x < 0.5 ? 290 : 300")
    result = flowsolve.run(case | {"output.fields": "T solid", "output.every_steps": 5})
    count = len(result.steps_in("fields"))
    values = np.array([snapshot(result, "T", index) for index in range(count)])
    assert count > 20 and np.abs(values - 295).max() < 5 + 1e-7
    assert content(result, "T") == pytest.approx(content(result, "T", 0), rel=1e-7)
