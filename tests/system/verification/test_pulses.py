"""The automatic step delivers the integral of any pulse, against integrals known in closed form."""

from math import comb, pi, sqrt

import numpy as np
import pytest

from killing import interrupted
from results import unsteady_outcome

DUCT = {
    "grid.cells": "8 4 1",
    "grid.size": "4 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 1e-4,
    "fluid.turbulence": "none",
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solver.mode": "transient",
    "solver.end_time": 1000,
    "statistics.start": 0,
    "checkpoint.keep": 1,
}
BOX = {
    "grid.cells": "8 4 1",
    "grid.size": "1 1 1",
    "grid.periodic": "x y z",
    "fluid.kinematic_viscosity": 0,
    "solver.mode": "transient",
    "solver.end_time": 1000,
}
HEATED = BOX | {"scalar.T.diffusivity": 0, "scalar.T.initial": 0}

# A formula, its integral up to t = 1000, and the most steps that it is worth.
PULSES = [
    ("(t > 5 && t < 6) ? 1 : 0", 1, 130),
    ("(t >= 900) * (t <= 900 + 1e-6)", 1e-6, 110),
    ("t < 1e-3", 1e-3, 110),
    ("(sign(t - 5) - sign(t - 5.01)) / 2", 0.01, 110),
    ("max(0, 1 - abs(t - 333.3)/1e-3)", 1e-3, 110),
    ("t - 100*floor(t/100) < 0.01", 0.1, 130),
    ("sin(t/20) > 0.9999", 8 * 40 * np.arccos(0.9999), 200),
    ("exp(-((t - 700)/1e-3)^2)", 1e-3 * sqrt(pi), 330),
    ("exp(-(t - 700)*(t - 700)/1e-12)", 1e-6 * sqrt(pi), 400),
    ("1e3*exp(-((t - 5)/1e-3)^2) + exp(-((t - 50)/1)^2)", 2 * sqrt(pi), 500),
    ("(tanh((t - 5)/1e-4) - tanh((t - 5.1)/1e-4)) / 2", 0.1, 400),
    ("1/(1 + exp((5 - t)/1e-4)) - 1/(1 + exp((5.1 - t)/1e-4))", 0.1, 500),
    ("1/(1 + ((t - 500)/1e-3)^2)", 1e-3 * pi, 400),
    ("1/cosh((t - 500)/1e-2)^2", 2e-2, 330),
    ("sin(pi*t/500)^1000", 1000 * comb(1000, 500) / 2**1000, 330),
    ("sqrt(max(0, 1 - ((t - 5)/0.01)^2))", 0.01 * pi / 2, 700),
    ("t > 5 ? exp((5 - t)/0.01) : 0", 0.01, 250),
    ("t^1.5*exp(-t)", 0.75 * sqrt(pi), 400),
    ("(sin(pi*t/500) + abs(sin(pi*t/500))) / 200", 10 / pi, 300),
    # Each point has its own pulse.
    ("abs(t - 5 - 100*y) < 1e-4", 2e-4, 120),
    ("abs(t - 5 - y) < 2", 4, 150),
    ("exp(-((t - 5 - 100*y)/0.01)^2)", 0.01 * sqrt(pi), 800),
    ("y < 0.25 && abs(t - 77) < 1e-3", 5e-4, 110),
]


def content(result):
    return result.state("scalars/T").mean()


def inflow(result):
    mean = result.summary["mean"]
    return -mean["surfaces"]["in"]["flow_rate"] * mean["duration"]


@pytest.mark.parametrize(("formula", "integral", "steps"), PULSES, ids=[p[0] for p in PULSES])
def test_a_pulse_is_delivered_and_reported(flowsolve, formula, integral, steps):
    source = flowsolve.run(HEATED | {"scalar.T.source": formula}, output="source")
    inlet = flowsolve.run(DUCT | {"boundary.in.velocity": f"{formula}, 0, 0"})
    assert content(source) == pytest.approx(integral, rel=0.01)
    assert inflow(inlet) == pytest.approx(integral, rel=0.01)
    assert source.summary["steps"] <= steps


BLIPS = ["abs(t - 500) < 5e-4", "exp(-pi*((t - 500)/1e-3)^2)"]  # The integral of each is 1e-3.
WALLED = {"grid.periodic": "x z", "boundary.w.face": "ymax", "statistics.start": 0}
SLAB = {"solid.s.shape": "box", "solid.s.min": "-1 0.7 -1", "solid.s.max": "2 2 2"}


@pytest.mark.parametrize("blip", BLIPS)
def test_every_kind_of_formula_is_followed(flowsolve, blip):
    def run(case):
        return flowsolve.run(case, "--fresh")

    within = {"rel": 0.01}
    assert inflow(run(DUCT | {"boundary.in.flow_rate": blip})) == pytest.approx(1e-3, **within)
    pushed = run(BOX | {"fluid.acceleration": f"({blip})*(y < 0.5), 0, 0"})
    assert pushed.summary["mean_velocity"][0] == pytest.approx(5e-4, **within)
    for surface in ("boundary.w", "solid.s"):
        case = (
            HEATED
            | WALLED
            | (SLAB if surface == "solid.s" else {})
            | {"scalar.T.diffusivity": 1e-5}
        )
        mean = run(case | {f"{surface}.flux.T": f"({blip})*2*x"}).summary["mean"]
        flow = mean["surfaces"][surface[-1]]["scalar_flow"]["T"]
        assert -1000 * flow == pytest.approx(1e-3, **within)
        # With so little diffusion, what passes the surface is proportional to what it is given.
        case |= {"scalar.T.diffusivity": 1e-9, "fluid.kinematic_viscosity": 1e-9}
        passed = []
        for formula in (blip, "1e-6*(t > 0)"):
            given = {f"{surface}.value.T": formula, f"{surface}.velocity": f"{formula}, 0, 0"}
            mean = run(case | given).summary["mean"]["surfaces"][surface[-1]]
            passed.append([mean["scalar_flow"]["T"], mean["force"][0]])
        assert np.divide(*passed) == pytest.approx(1, **within)


def test_a_run_without_an_end_time_finds_its_pulse(flowsolve):
    case = {key: value for key, value in HEATED.items() if key != "solver.end_time"}
    for blip in BLIPS:
        result = flowsolve.run(case | {"scalar.T.source": blip, "solver.max_steps": 250}, "--fresh")
        assert content(result) == pytest.approx(1e-3, rel=0.01)


@pytest.mark.parametrize(
    ("formula", "integral"),
    [
        ("abs(t - 5 - x - 0.37*y) < 0.2", 0.4),
        ("abs(t - 5 - x - 0.37*y) < 1e-5", 2e-5),
        ("(abs(t - 5 - x - 0.37*y) < 0.2) + 1e4*(abs(t - 5 - 0.7*x - y) < 2e-5)", 0.8),
        ("max(0, 1 - abs(t - 5 - x - 0.37*y)/0.1)", 0.1),
    ],
)
def test_a_pulse_that_travels_reaches_every_cell(flowsolve, formula, integral):
    result = flowsolve.run(HEATED | {"grid.cells": "20 12 1", "scalar.T.source": formula})
    assert np.abs(result.state("scalars/T") / integral - 1).max() < 0.01


def test_the_step_is_as_long_after_a_jump_as_before(flowsolve):
    case = HEATED | {"initial.velocity": "1 0 0", "solver.end_time": 20}
    steps = flowsolve.run(case | {"scalar.T.source": "t > 5"}).table("history.csv")[1:-1]
    assert steps["dt"][steps["time"] != 5] == pytest.approx(steps["dt"][0]) and 5 in steps["time"]


def test_ranks_and_a_restart_at_a_switch_change_no_file(flowsolve):
    case = DUCT | {
        "grid.cells": "16 8 1",
        "fluid.kinematic_viscosity": 0.01,
        "fluid.acceleration": "0, exp(-((t - 0.5 - x/9)/0.05)^2)*y, 0",
        "boundary.in.velocity": "(t >= 0.1)*(1 + (abs(t - 0.4 - y/4) < 0.1)), 0, 0",
        "solid.b.shape": "sphere",
        "solid.b.center": "2 0.5 0.5",
        "solid.b.radius": 0.3,
        "solid.b.velocity": "0, (x - 2)*min(t, 0.1), 0",
        "scalar.T.diffusivity": 0.01,
        "scalar.T.initial": 0,
        "scalar.T.source": "(x - 4*t)^2 + (y - 0.4)^2 < 0.1",
        "boundary.in.value.T": "t > 0.2 + y",
        "solver.end_time": 0.8,
    }
    whole = flowsolve.run(case, output="whole")
    switch = list(whole.table("history.csv")["time"]).index(0.1)
    interrupted(flowsolve, case, switch, "--split", "2,1,1", ranks=2)
    interrupted(flowsolve, case, switch + 1)
    assert unsteady_outcome(flowsolve.run(case, "--split", "1,3,1", ranks=3)) == unsteady_outcome(
        whole
    )
