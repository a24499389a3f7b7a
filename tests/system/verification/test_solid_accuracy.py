"""Flows with curved walls against exact solutions, and the balance of forces."""

import numpy as np
import pytest

from results import force_on, net_flow, order_of, surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, sphere, transient

TIGHT = {"solver.tolerance": 1e-9}
INNER, OUTER = 0.21, 0.47


def couette(cells):
    """Between two cylinders, of which the inner one turns at a rate of 1."""
    return (
        box_of(f"{cells} {cells} 1", "1 1 1", 0.02, origin="-0.513 -0.495 0", periodic="z")
        | cylinder("casing", "0 0 0", OUTER, invert="yes")
        | cylinder("rotor", "0 0 0", INNER, velocity="-y x 0")
        | section("line.gap", to=f"{0.6 * OUTER} {0.8 * OUTER} 0.5", points=41)
        | {"line.gap.from": f"{0.6 * INNER} {0.8 * INNER} 0.5"}
    )


def turning_rate(x, y):
    squared = np.clip(x**2 + y**2, INNER**2, OUTER**2)
    return INNER**2 / (OUTER**2 - INNER**2) * (OUTER**2 / squared - 1)


def face_means(result, exact):
    """Of the exact u over each face, which is what the solver stores."""
    x, y, _ = result.points("u")
    offsets = (np.arange(64) - 31.5) / 64 * (y[0, 1, 0] - y[0, 0, 0])
    return np.mean([exact(x, y + offset) for offset in offsets], axis=0)


def test_couette_flow_converges_with_second_order(flowsolve):
    torque = -4 * np.pi * 0.02 * INNER**2 * OUTER**2 / (OUTER**2 - INNER**2)
    errors = []
    for cells in (64, 128, 256, 512):
        result = flowsolve.run(couette(cells) | TIGHT, "--fresh")
        wrong = result.state("u") - face_means(result, lambda x, y: -y * turning_rate(x, y))
        line = result.table("lines/gap.csv")
        errors.append(
            [
                np.sqrt(np.mean(wrong**2)),
                np.abs(wrong).max(),
                np.abs(line["v"] - line["x"] * turning_rate(line["x"], line["y"])).max(),
                surfaces(result)["rotor"]["torque"][2] / torque - 1,
                surfaces(result)["casing"]["torque"][2] / -torque - 1,
            ]
        )
    orders = [order_of(column) for column in np.transpose(errors)]
    print("Couette orders (rms, largest, samples, torques):", orders, errors[-1])
    assert min(orders) > 1.8
    assert np.abs(errors[-1]).max() < 2e-4


@pytest.mark.parametrize("spacing", ["uniform", "tanh 1"])
def test_pipe_flow_converges_with_second_order(flowsolve, spacing):
    radius, errors = 0.45, []
    for cells in (16, 32, 64, 128):
        case = (
            box_of(f"1 {cells} {cells}", "2 1 1", 0.5, origin="0 -0.52 -0.49", periodic="x")
            | {"fluid.bulk_velocity_x": np.pi * radius**2, "grid.spacing_y": spacing}
            | cylinder("pipe", "0 0 0", radius, "x", invert="yes")
        )
        result = flowsolve.run(case | TIGHT, "--fresh")
        _, y, z = result.points("u")
        exact = 2 * (1 - (y**2 + z**2) / radius**2)
        errors.append(
            [
                np.abs(result.state("u") - exact)[exact > 0.5].max(),
                force_on(result, "pipe")[0] / (8 * np.pi * 0.5 * 2) - 1,
            ]
        )
    orders = [order_of(column) for column in np.transpose(errors)]
    print("pipe orders (velocity, force):", orders, errors[-1])
    assert min(orders) > 1.8
    assert surfaces(result)["pipe"]["area"] == pytest.approx(4 * np.pi * radius, rel=1e-3)
    assert result.summary["fluid_volume"] == pytest.approx(2 * np.pi * radius**2, rel=1e-4)


def test_stokes_drag_on_a_sphere_converges_with_second_order(flowsolve):
    """The box's faces have Stokes's velocity, for a quarter sphere of radius 1 in a stream of 1."""
    r = "sqrt(x^2+y^2+z^2)"
    radial = f"0.75*x*(1/{r}^5 - 1/{r}^3)"
    velocity = f"1 - 0.75/{r} - 0.25/{r}^3 + x*{radial}, y*{radial}, z*{radial}"
    errors = []
    for cells in (40, 80, 160):
        case = (
            box_of(f"{cells} {cells // 2} {cells // 2}", "4 2 2", 1e4, origin="-2.03 0 0")
            | inlet(velocity, "xmin xmax ymax zmax")
            | section("boundary.mirrors", face="ymin zmin", type="slip")
            | sphere("ball", "0 0 0", 1)
        )
        result = flowsolve.run(case | {"solver.tolerance": 1e-10}, "--fresh")
        errors.append(force_on(result, "ball")[0] / (1.5e4 * np.pi) - 1)
    print("Stokes order:", order_of(errors), errors)
    assert order_of(errors) > 1.8
    assert abs(errors[-1]) < 5e-4


def test_moving_a_body_within_a_cell_hardly_changes_its_drag(flowsolve):
    drags = []
    for along, across in [(0, 0), (0.25, 0), (0.5, 0.5), (0.13, 0.71), (0.87, 0.3), (0, 0.5)]:
        case = (
            box_of("200 80 1", "10 4 1", 1 / 40, periodic="y z")
            | inlet("1 0 0")
            | outlet()
            | cylinder("post", f"{3 + along / 20} {2 + across / 20} 0", 0.5)
        )
        drags.append(force_on(flowsolve.run(case, "--fresh"), "post")[0])
    print("spread of the drag:", np.ptp(drags) / np.mean(drags))
    assert np.ptp(drags) < 0.005 * np.mean(drags)


@pytest.mark.parametrize("convection", ["central", "quick"])
def test_forces_balance_the_driving_acceleration(flowsolve, convection):
    case = (
        box_of("24 20 18", "1.2 1 1", 0.02, periodic="x z", spacing_y="tanh 1")
        | {"fluid.density": 3, "fluid.bulk_velocity_x": 0.4, "fluid.acceleration": "0 0 0.2"}
        | {"solver.convection": convection}
        | sphere("ball", "0.1 0.5 0.9", 0.27, wrap="yes")
        | block("rib", "0.53 -1 0.21", "0.77 0.33 0.68")
    )
    result = flowsolve.run(case | TIGHT)
    summary = result.summary
    total = sum(force_on(result, name) for name in surfaces(result))
    acceleration = np.array([summary["driving_acceleration"][0], 0.2])
    assert total[[0, 2]] == pytest.approx(3 * acceleration * summary["fluid_volume"], rel=1e-7)
    solid = 4 / 3 * np.pi * 0.27**3 + 0.24 * 0.33 * 0.47
    assert summary["fluid_volume"] == pytest.approx(1.2 - solid, rel=1e-4)
    assert summary["mean_velocity"][0] == pytest.approx(0.4, rel=1e-8)


@pytest.mark.parametrize("solver", [TIGHT, transient(max_steps=5, dt=0.01)])
def test_a_fluid_at_rest_gives_buoyancy(flowsolve, solver):
    case = (
        box_of("18 20 16", "1 1 1", 0.01, spacing_y="tanh 1")
        | {"fluid.density": 1000, "fluid.acceleration": "0 -9.81 0"}
        | block("brick", "0.13 0.17 0.21", "0.42 0.48 0.77")
        | sphere("ball", "0.7 0.7 0.5", 0.2)
    )
    result = flowsolve.run(case | solver)
    assert max(np.abs(result.state(name)).max() for name in "uvw") < 1e-8
    weight = 9810 * 0.29 * 0.31 * 0.56
    assert force_on(result, "brick") == pytest.approx([0, weight, 0], abs=1e-5 * weight)
    assert force_on(result, "ball")[1] == pytest.approx(9810 * 4 / 3 * np.pi * 0.008, rel=2e-3)
    assert surfaces(result)["brick"]["area"] == pytest.approx(0.8518, rel=1e-5)


@pytest.mark.parametrize("solver", [TIGHT, transient(end_time=0.3, divergence_tolerance=1e-11)])
def test_a_surface_that_moves_with_the_stream_leaves_it_alone(flowsolve, solver):
    case = (
        box_of("20 16 14", "2 1 1", 0.01, periodic="y z")
        | inlet("1 0.5 0")
        | outlet()
        | sphere("ghost", "1.9 0.5 0.5", 0.3, velocity="1 0.5 0")
        | {"initial.velocity": "1 0.5 0"}
    )
    result = flowsolve.run(case | solver)
    assert np.abs(result.state("u") - 1).max() < 1e-6
    assert np.abs(force_on(result, "ghost")).max() < 1e-6
    assert surfaces(result)["out"]["flow_rate"] == pytest.approx(surfaces(result)["out"]["area"])
    assert abs(net_flow(result)) < 1e-8


def test_a_surface_that_blows_is_a_source(flowsolve):
    """Its velocity diverges, and is not defined on its axis."""
    errors = []
    for cells in (32, 64, 128):
        case = (
            box_of(f"{cells} {cells} 1", "1 1 1", 1, origin="-0.5 -0.5 0", periodic="z")
            | outlet("xmin xmax ymin ymax")
            | cylinder("jet", "0 0 0", 0.2, velocity="x/sqrt(x^2+y^2), y/sqrt(x^2+y^2), 0")
        )
        result = flowsolve.run(case | TIGHT, "--fresh")
        assert abs(net_flow(result)) < 1e-8
        errors.append(surfaces(result)["jet"]["flow_rate"] / (-0.4 * np.pi) - 1)
    assert np.abs(errors).max() < 0.005
    assert abs(errors[-1]) < 3e-4


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_a_transient_run_settles_on_the_steady_flow(flowsolve, diffusion):
    case = couette(32) | {"fluid.kinematic_viscosity": 0.05}
    steady = flowsolve.run(case | TIGHT, output="steady")
    settled = flowsolve.run(case | transient(end_time=6, diffusion=diffusion))
    assert np.abs(settled.state("u") - steady.state("u")).max() < 2e-6
    assert surfaces(settled)["rotor"]["torque"][2] == pytest.approx(
        surfaces(steady)["rotor"]["torque"][2], rel=1e-4
    )


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_an_oscillating_surface_feels_stokes_layer(flowsolve, diffusion):
    """u = exp(-s) cos(t - s), where s is the height over the surface in units of sqrt(2 nu)."""
    errors = []
    for cells in (50, 100, 200):
        height = "(y - 1/3)"
        case = (
            box_of(f"1 {cells} 1", "1 12 1", 0.5, periodic="x z")
            | block("bed", "-1 -1 -1", "2 1/3 2", velocity="cos(t) 0 0")
            | {"initial.velocity": f"exp(-{height})*cos({height}), 0, 0"}
            | transient(end_time=2, diffusion=diffusion, dt=20 / cells**2)
        )
        if diffusion == "implicit":
            case["solver.dt"] = 2 / cells
        result = flowsolve.run(case, "--fresh")
        errors.append(force_on(result, "bed")[0] - 0.5 * (np.sin(2) - np.cos(2)))
    print("Stokes layer:", errors)
    assert abs(errors[-1]) < 1e-3
    assert order_of(errors) > 1.7


def test_a_sliver_of_a_cell_sets_no_limit_on_the_step(flowsolve):
    steps = []
    for top in (0.25, 0.2808):
        case = (
            box_of("32 32 1", "1 1 1", 0.003, periodic="x z")
            | {"fluid.bulk_velocity_x": 0.5, "initial.noise": 0.1}
            | block("bed", "-1 -1 -1", f"2 {top} 2")
            | cylinder("post", "0.5 0.6 0", 0.1251)
        )
        result = flowsolve.run(case | transient(end_time=3), "--fresh")
        assert result.summary["mean_velocity"][0] == pytest.approx(0.5, abs=1e-6)
        assert result.table("history.csv")["courant"][20:-1].min() > 0.4
        steps.append(result.summary["steps"])
    assert steps[1] < 1.2 * steps[0]


def test_a_casing_may_touch_the_box(flowsolve):
    case = (
        box_of("64 64 1", "1 1 1", 0.02, origin="-0.5 -0.5 0", periodic="z")
        | cylinder("casing", "0 0 0", 0.5, invert="yes", velocity="-y x 0")
        | cylinder("stator", "0 0 0", 0.25)
    )
    found = surfaces(flowsolve.run(case | TIGHT))
    torque = 4 * np.pi * 0.02 * 0.25**2 * 0.5**2 / (0.5**2 - 0.25**2)
    assert found["stator"]["torque"][2] == pytest.approx(torque, rel=0.003)
    assert found["casing"]["torque"][2] == pytest.approx(-torque, rel=0.01)
    assert found["xmin"]["force"] == [0, 0, 0]
