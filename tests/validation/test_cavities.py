"""The lid-driven cavities on fine grids, on the GPU if there is one."""

import os

import numpy as np
import pytest

from cases import CUBE_EXTREMA, SQUARE_EXTREMA, cavity, centreline_extrema, largest_difference

CAVITIES = {
    "cube": (cavity("128 128 128", 1000, "tanh 2"), CUBE_EXTREMA, 0.002),
    "square": (cavity("256 256 1", 1000, "tanh 2"), SQUARE_EXTREMA[1000], 0.001),
    "square_re100": (cavity("256 256 1", 100, "tanh 2"), SQUARE_EXTREMA[100], 0.0001),
}


@pytest.mark.parametrize("name", CAVITIES)
def test_centreline_extrema(flowsolve, name):
    case, published, tolerance = CAVITIES[name]
    flowsolve.device, threads = "auto", len(os.sched_getaffinity(0))
    result = flowsolve.run(case, threads=threads)
    tight = flowsolve.run(case | {"solver.tolerance": 1e-10}, threads=threads, output="tight")
    extrema, unconverged = centreline_extrema(result), largest_difference(result, tight)
    print(f"\n{name}: {extrema.round(6)}, off by {(extrema - published).round(6)};")
    print(f"{result.summary['steps']} cycles, {unconverged:.1e} from a run to 1e-10;")
    print(f"digest {result.digest} on the {result.summary['device']}")
    assert np.abs(extrema - published).max() < tolerance
    assert unconverged < 1e-5
