"""The claims of the two examples that use the library."""

import numpy as np
from scipy.optimize import minimize_scalar

import calm_wake
from flowsolve import Simulation
from optimise_shape import optimise


def oberbeck_drag(aspect):
    """Of a prolate spheroid along its axis, over that of the sphere of its volume."""
    e = np.sqrt(1 - aspect**-2)
    return aspect ** (2 / 3) * 8 / 3 * e**3 / ((1 + e**2) * np.log((1 + e) / (1 - e)) - 2 * e)


def test_shape_from_python(recording):
    exact = minimize_scalar(oberbeck_drag, bounds=(1.1, 4), method="bounded")
    with recording as recorder:
        aspect, share = optimise()
        recorder.compare("best aspect ratio", aspect, exact.x, 0.1, "Oberbeck's formula")
        recorder.compare("its drag over the sphere's", share, exact.fun, 0.01, "Oberbeck's formula")


def test_wake_from_python(recording):
    steady = {"solver": {"mode": "steady", "dt": None, "end_time": None}, "initial.velocity": None}
    with recording as recorder, Simulation(calm_wake.CASE, steady) as symmetric:
        free, calmed, drag = calm_wake.calm()
        symmetric.solve()
        recorder.compare(
            "lift over that without feedback", calmed / free, 0, 0.1, "no shedding", False
        )
        recorder.compare("drag", drag, symmetric.results["Cd"], 0.01, "the steady solver")
