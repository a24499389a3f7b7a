"""Pressure and forces at the start, at switches and in long steps, against exact solutions."""

from math import pi

import numpy as np
import pytest

# Without friction, the inlet's pressure is the length times the acceleration.
DUCT = {
    "grid.cells": "16 4 1",
    "grid.size": "4 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 0,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "probe.p.at": "1 0.5 0.5",
    "solver.mode": "transient",
}
CYLINDER = {
    "grid.cells": "64 64 1",
    "grid.size": "30 30 1",
    "grid.origin": "-15 -15 0",
    "grid.periodic": "z",
    "grid.spacing_x": "focus -0.75 0.75 30",
    "grid.spacing_y": "focus -0.75 0.75 30",
    "fluid.kinematic_viscosity": 1e-6,
    "fluid.turbulence": "none",
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "boundary.sides.face": "ymin ymax",
    "boundary.sides.type": "slip",
    "solid.b.shape": "cylinder",
    "solid.b.center": "0 0 0",
    "solid.b.radius": 0.5,
    "solid.b.axis": "z",
    "solver.mode": "transient",
    "solver.max_steps": 3,
}


def accelerations(result):
    rows = result.table("probes.csv")
    return rows["time"], rows["p_p"] / 3


@pytest.mark.parametrize("step", [{"solver.dt": 1e-3}, {"solver.dt": 1e-5}, {}])
def test_a_cylinder_feels_an_accelerating_stream_from_the_start(flowsolve, step):
    case = CYLINDER | step | {"boundary.in.velocity": "0.5*t, 0, 0", "solver.end_time": 1}
    force = flowsolve.run(case).table("forces.csv")["b_fx"]
    assert force == pytest.approx([pi / 4] * 4, rel=0.005)


def test_an_accelerating_cylinder_feels_its_added_mass(flowsolve):
    case = CYLINDER | {"boundary.in.velocity": "0 0 0", "solid.b.velocity": "-t, 0, 0"}
    force = flowsolve.run(case | {"solver.dt": 1e-3}).table("forces.csv")["b_fx"]
    assert force == pytest.approx([pi / 4] * 4, rel=0.03)


@pytest.mark.parametrize("step", [{"solver.dt": 0.01}, {}])
@pytest.mark.parametrize(
    ("speed", "acceleration"),
    [
        ("1 + sin(t)", np.cos),
        ("t + (t >= 0.03)", np.ones_like),
        ("t + (t > 0.039)", np.ones_like),
        ("t + (t > 0.03 && t < 0.03 + 1e-9)", np.ones_like),
        ("abs(t - 0.038)", lambda t: np.where(t > 0.038, 1, -1)),
    ],
)
def test_the_pressure_is_right_in_every_row(flowsolve, step, speed, acceleration):
    case = DUCT | step | {"boundary.in.flow_rate": speed, "solver.end_time": 0.0726}
    time, found = accelerations(flowsolve.run(case))
    assert found == pytest.approx(acceleration(time), abs=1e-3)


def test_the_pressure_is_right_after_other_steps_and_other_physics(flowsolve):
    case = DUCT | {"boundary.in.velocity": "1 + sin(t), 0, 0"}
    for steps, dt in ((2, 0.01), (4, 1e-9), (7, 0.01)):
        result = flowsolve.run(case | {"solver.dt": dt, "solver.max_steps": steps})
    time, found = accelerations(result)
    assert found == pytest.approx(np.cos(time), abs=1e-3) and len(time) == 8
    other = case | {"boundary.in.velocity": "3*t, 0, 0", "solver.max_steps": 9}
    restarted = flowsolve.run(other, "--restart", "out", output="other")
    assert accelerations(restarted)[1] == pytest.approx([3] * 3, abs=1e-3)


def test_means_include_the_impulse_of_a_jump(flowsolve):
    case = DUCT | {"boundary.in.velocity": "2*(t > 0.3), 0, 0", "solver.end_time": 1}
    mean = flowsolve.run(case | {"statistics.start": 0}).summary["mean"]
    assert mean["surfaces"]["in"]["mean_pressure"] == pytest.approx(4 * 2, rel=1e-3)
    assert mean["surfaces"]["in"]["flow_rate"] == pytest.approx(-1.4, rel=1e-9)


# A slit of height 0.01 in a box that is 1000 times as high.
SLIT = DUCT | {
    "grid.cells": "8 48 1",
    "grid.size": "40 10 1",
    "grid.spacing_y": "focus 0 0.01 16",
    "fluid.kinematic_viscosity": 1,
    "solid.b.shape": "box",
    "solid.b.min": "-1 0.01 -1",
    "solid.b.max": "50 20 2",
    "probe.p.at": "20 0.005 0.5",
}


@pytest.mark.parametrize("step", [{"solver.dt": 10}, {}])
def test_the_pressure_across_a_slit_follows_its_flow_at_once(flowsolve, step):
    """Over the last 20 units of length, it falls by 12 mu L Q / H^3 = 240 Q / 1e-6."""
    omega = 1e-3 if step else 100
    case = SLIT | step | {"boundary.in.flow_rate": f"1e-6*sin({omega}*t)"}
    rows = flowsolve.run(case | {"solver.end_time": 0.5 / omega}).table("probes.csv")
    assert rows["p_p"] / 240 == pytest.approx(np.sin(omega * rows["time"]), abs=0.01)


def test_long_steps_find_the_acceleration_that_holds_a_mean(flowsolve):
    case = {
        "grid.cells": "4 32 1",
        "grid.size": "1 2 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 0.5,
        "fluid.bulk_velocity_x": 2,
        "solver.mode": "transient",
        "solver.dt": 100,
        "solver.max_steps": 2,
    }
    assert flowsolve.run(case).summary["driving_acceleration"][0] == pytest.approx(3, rel=3e-3)


def test_ranks_and_a_restart_change_no_bit_of_long_steps(flowsolve):
    case = SLIT | {"boundary.in.flow_rate": "1e-6*t", "solver.dt": 0.1, "solver.max_steps": 4}
    flowsolve.run(case | {"solver.max_steps": 2}, "--split", "2,2,1", ranks=4)
    assert flowsolve.run(case).digest == flowsolve.run(case, output="whole").digest


@pytest.mark.parametrize("start", [0, 0.02])
def test_a_wall_that_starts_at_once_feels_stokes_first_layer(flowsolve, start):
    """The stress is mu U / sqrt(pi nu t), already after one long step."""
    case = {
        "grid.cells": "1 200 1",
        "grid.size": "1 2 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 1,
        "boundary.w.face": "ymin",
        "boundary.w.velocity": f"t >= {start}, 0, 0",
        "solver.mode": "transient",
        "solver.dt": 0.01,
        "solver.max_steps": 6,
    }
    rows = flowsolve.run(case).table("forces.csv")
    rows = rows[rows["time"] > start]
    assert -rows["w_fx"] == pytest.approx(1 / np.sqrt(pi * (rows["time"] - start)), rel=0.04)
