"""The lid-driven cavities on fine grids, on the GPU if there is one."""

import pytest

from cases import CUBE_EXTREMA, SQUARE_EXTREMA, cavity
from results import centreline_extrema, largest_difference
from validation.centrelines import CENTRELINES, centreline_panel

ALBENSOEDER, BOTELLA = "Albensoeder & Kuhlmann 2005", "Botella & Peyret 1998"
CAVITIES = {
    "cube": (cavity("128 128 128", 1000, "tanh 2"), CUBE_EXTREMA, 0.002, ALBENSOEDER),
    "square_re1000": (cavity("256 256 1", 1000, "tanh 2"), SQUARE_EXTREMA[1000], 0.001, BOTELLA),
    "square_re100": (cavity("256 256 1", 100, "tanh 2"), SQUARE_EXTREMA[100], 0.0001, BOTELLA),
}
CURVES = {"cube": "albensoeder2005_re1000", "square_re1000": "botella1998_re1000"}
EXTREMA = ("least u at x = 0.5", "most v at y = 0.5", "least v at y = 0.5")


@pytest.mark.parametrize("name", CAVITIES)
def test_lid_driven_cavity(recording, name):
    case, published, tolerance, source = CAVITIES[name]
    with recording as recorder:
        result = recorder.run(case | CENTRELINES)
        for figures in zip(EXTREMA, centreline_extrema(result), published, strict=True):
            recorder.compare(*figures, tolerance, source, is_relative=False)
        tight = recorder.run(case | {"solver.tolerance": 1e-10}, output="tight")
        change, origin = largest_difference(result, tight), "our second run, to 1e-10"
        recorder.compare("velocity left unconverged", change, 0, 1e-5, origin, is_relative=False)
        recorder.plot(
            centreline_panel(result, "u", published[:1], source, CURVES.get(name)),
            centreline_panel(result, "v", published[1:], source, CURVES.get(name)),
        )
