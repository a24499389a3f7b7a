"""The automatic step delivers the integral of any pulse, against integrals known in closed form."""

from math import comb, pi, sqrt

import numpy as np
import pytest

from cases import unsteady_outcome

DUCT = {
    "grid.cells": "8 4 1",
    "grid.size": "4 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 1e-4,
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
