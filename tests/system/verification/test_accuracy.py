"""The steady solver against exact solutions and published figures."""

import numpy as np
import pytest
from numpy import cos, pi, sin

from cases import SQUARE_EXTREMA, cavity
from results import centreline_extrema, largest_difference

AMPLITUDES = (1.0, -0.4, -0.6)  # They add up to zero, so the flow below has no divergence.
VISCOSITY = 0.05


def mode(component, derivative=None):
    """sin along the component's own axis and cos along the others, or a derivative of that."""
    factors = [
        {(True, False): "sin", (False, False): "cos", (True, True): "pi*cos"}.get(
            (axis == component, axis == derivative), "(-pi)*sin"
        )
        + f"(pi*{name})"
        for axis, name in enumerate("xyz")
    ]
    return f"({AMPLITUDES[component]})*" + "*".join(factors)


def manufactured(cells, convection):
    """With p = sin(x + 2y - z), and the force that makes it a solution."""
    velocity = ", ".join(mode(component) for component in range(3))
    force = [
        "+".join(f"{mode(axis)}*{mode(component, axis)}" for axis in range(3))
        + f"+3*pi^2*{VISCOSITY}*{mode(component)}+({slope})*cos(x+2*y-z)"
        for component, slope in enumerate((1, 2, -1))
    ]
    return {
        "grid.cells": f"{cells} {cells} {cells}",
        "grid.size": "1 1 1",
        "grid.spacing_x": "tanh 1.2",
        "grid.spacing_y": "tanh_min 1",
        "grid.spacing_z": "tanh_max 0.8",
        "fluid.kinematic_viscosity": VISCOSITY,
        "fluid.acceleration": ", ".join(force),
        "boundary.all.face": "xmin xmax ymin ymax zmin zmax",
        "boundary.all.velocity": velocity,
        "solver.convection": convection,
        "solver.tolerance": 1e-9,
        "line.diagonal.from": "0 0.1 0",
        "line.diagonal.to": "1 0.8 0.9",
    }


def exact_velocity(component, position):
    factors = [(sin if axis == component else cos)(pi * position[axis]) for axis in range(3)]
    return AMPLITUDES[component] * np.prod(factors, axis=0)


def rms(values):
    return np.sqrt(np.mean(values**2))


def manufactured_errors(result):
    errors = [
        rms(result.state(name) - exact_velocity(component, result.points(name)))
        for component, name in enumerate("uvw")
    ]
    x, y, z = result.points("p")
    line = result.table("lines/diagonal.csv")
    samples = line["u"] - exact_velocity(0, [line[axis] for axis in "xyz"])
    return np.array([*errors, rms(samples), np.std(result.state("p") - sin(x + 2 * y - z))])


@pytest.mark.parametrize(
    ("convection", "least", "most"),
    [("central", 1.9, 2.3), ("quick", 1.9, 2.5), ("van_leer", 1.7, 2.6), ("upwind", 0.8, 1.3)],
)
def test_order_on_a_manufactured_solution(flowsolve, convection, least, most):
    coarse, fine = (
        manufactured_errors(flowsolve.run(manufactured(cells, convection), "--fresh"))
        for cells in (24, 48)
    )
    orders = np.log2(coarse / fine)
    print(convection, "orders of u, v, w, samples, p:", orders.round(3))
    assert (orders[:4] >= least).all() and (orders[:4] <= most).all()
    assert orders[4] >= least - 0.3


def test_square_cavity_matches_botella_and_peyret(flowsolve):
    result = flowsolve.run(cavity("256 256 1", 1000, "tanh 2"))
    assert np.abs(centreline_extrema(result) - SQUARE_EXTREMA[1000]).max() < 0.001


def turned(turns):
    """A case with nothing symmetric about it, with its axes renamed cyclically."""

    def spin(*values):
        return ", ".join(str(values[(axis - turns) % 3]) for axis in range(3))

    x, y, z = ("xyz"[(axis + turns) % 3] for axis in range(3))
    return {
        "grid.cells": spin(20, 15, 9),
        "grid.size": spin(1.5, 1, 0.7),
        "grid.periodic": z,
        f"grid.spacing_{x}": "tanh_min 1.3",
        "fluid.kinematic_viscosity": 0.01,
        "fluid.acceleration": spin(f"sin(2*pi*{z}/0.7)*{y}", 0, 0.2),
        "boundary.lid.face": f"{y}max",
        "boundary.lid.velocity": spin(1, 0, f"0.3*{x}"),
        "boundary.side.face": f"{x}max",
        "boundary.side.type": "slip",
    }


@pytest.mark.parametrize("convection", ["central", "quick", "van_leer", "upwind"])
def test_a_case_turned_onto_each_axis_gives_the_same_flow(flowsolve, convection):
    results = [
        flowsolve.run(turned(turns) | {"solver.convection": convection}, output=f"turned{turns}")
        for turns in range(3)
    ]
    for turns in (1, 2):
        for component in range(3):
            values = results[turns].state("uvw"[(component + turns) % 3])
            back = values.transpose([(axis + turns) % 3 for axis in range(3)])
            assert np.abs(back - results[0].state("uvw"[component])).max() < 1e-5


CHANNEL = {
    "grid.cells": "5 32 1",
    "grid.size": "3 2 1",
    "grid.periodic": "x z",
    "fluid.kinematic_viscosity": 0.02,
    "solver.tolerance": 1e-10,
}


def test_couette_flow_is_exact_on_a_stretched_grid(flowsolve):
    walls = {"boundary.top.face": "ymax", "boundary.top.velocity": "4 0 -2"}
    result = flowsolve.run(CHANNEL | walls | {"grid.spacing_y": "tanh 2"})
    for name, slope in (("u", 2), ("v", 0), ("w", -1)):
        assert np.abs(result.state(name) - slope * result.points(name)[1]).max() < 1e-8


def test_a_held_bulk_velocity_finds_poiseuilles_pressure_gradient(flowsolve):
    summary = flowsolve.run(CHANNEL | {"fluid.bulk_velocity_x": 1.5}).summary
    assert summary["mean_velocity"][0] == pytest.approx(1.5, abs=1e-14)
    assert summary["driving_acceleration"] == pytest.approx([3 * 0.02 * 1.5, 0, 0], rel=2e-3)


def test_a_slip_face_is_a_plane_of_symmetry(flowsolve):
    driven = CHANNEL | {"fluid.acceleration": "0.1 0 0"}
    whole = flowsolve.run(driven, output="whole")
    half = {"grid.cells": "5 16 1", "grid.size": "3 1 1"}
    slip = {"boundary.middle.face": "ymax", "boundary.middle.type": "slip"}
    lower = flowsolve.run(driven | half | slip)
    assert np.abs(lower.state("u") - whole.state("u")[:, :16]).max() < 1e-8
    assert whole.state("u").max() == pytest.approx(0.1 / (2 * 0.02), rel=1e-3)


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


def test_a_periodic_box_keeps_its_initial_mean(flowsolve):
    """Kolmogorov flow, swept sideways: V u' = nu u'' + sin(y)."""
    case = {
        "grid.cells": "3 64 2",
        "grid.size": "1, 2*pi, 1",
        "grid.periodic": "x y z",
        "fluid.kinematic_viscosity": 0.5,
        "fluid.acceleration": "sin(y), 0, 0",
        "initial.velocity": "0.25 1 0",
    }
    result = flowsolve.run(case)
    y = result.points("u")[1]
    assert np.abs(result.state("u") - 0.25 - (0.5 * sin(y) - cos(y)) / 1.25).max() < 3e-3


SI_UNITS = {
    "grid.size": "2e-3 2e-3 2e-3",
    "fluid.kinematic_viscosity": 1e-6,
    "boundary.lid.velocity": "0.2 0 0",
}
HARD_TO_JUDGE = {
    "cube": (cavity("32 32 32", 1000), 1),
    "stretched": (cavity("24 24 24", 400, "tanh 2"), 1),
    "creeping": (cavity("96 96 1", 0.001, "tanh 2"), 1000),
    "slow": (cavity("128 128 1", 5000, "tanh 1.5"), 1),
    "long": (cavity("256 32 1", 1000) | {"grid.size": "8 1 1"}, 1),
    "flat_cells": (cavity("48 12 48", 1000) | {"solver.convection": "quick"}, 1),
    "si_units": (cavity("20 20 20") | SI_UNITS, 0.2),
    "damped": (cavity("32 32 1", 1000) | {"solver.relaxation": 0.05}, 1),
}


@pytest.mark.parametrize("name", HARD_TO_JUDGE)
def test_converged_is_never_false(flowsolve, name):
    case, speed = HARD_TO_JUDGE[name]
    default = flowsolve.run(case)
    tight = flowsolve.run(case | {"solver.tolerance": 1e-10}, output="tight")
    print(name, default.summary["steps"], "cycles:", largest_difference(default, tight) / speed)
    assert largest_difference(default, tight) < 1e-5 * speed


@pytest.mark.parametrize("cells", ["1 1 1", "2 2 2", "1 9 7", "13 1 2", "3 200 2"])
@pytest.mark.parametrize("periodic", ["none", "x", "x z"])
def test_any_cell_counts_converge_and_conserve_mass(flowsolve, cells, periodic):
    case = cavity(cells) | {"grid.periodic": periodic, "boundary.lid.velocity": "1, 0, x"}
    summary = flowsolve.run(case).summary
    assert summary["status"] == "converged"
    assert summary["max_divergence"] < 1e-3
    assert abs(summary["mean_velocity"][1]) < 1e-6


@pytest.mark.parametrize("speed", [0, 1e-4])
def test_gravity_that_dwarfs_the_flow_does_not_change_it(flowsolve, speed):
    water = cavity("16 16 1", 1e6) | {"boundary.lid.velocity": f"{speed} 0 0"}
    heavy = flowsolve.run(water | {"fluid.acceleration": "0 -9.81 0"}, output="heavy")
    assert heavy.summary["steps"] < 20
    assert largest_difference(heavy, flowsolve.run(water)) < 1e-5 * max(speed, 1e-6)
