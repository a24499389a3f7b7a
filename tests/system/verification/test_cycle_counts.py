"""Upper bounds on the work of both solvers, so that a change that slows convergence shows.

Each bound is about 20% above the count that the solver needs, and at least one cycle above it. A
change that speeds a case up should lower its bound.
"""

import pytest

from cases import AWKWARD, UNSTEADY, cavity, vortex
from scalar_cases import CARRYING, heated_cavity
from single_cases import SINGLES
from solid_cases import OBSTRUCTED
from steady_cases import steady_case

STEADY = {
    "square cavity": (cavity("64 64 1"), 6),
    "stretched cavity at Re 1000": (cavity("64 64 1", 1000, "tanh 1.5"), 14),
    "cavity at Re 5000": (cavity("48 48 1", 5000), 50),
    "cubic cavity": (cavity("20 20 20", 400), 12),
    "bulk velocity": (AWKWARD["odd_periodic"], 16),
    "heated cavity": (heated_cavity(1e5, 32), 7),
    "scalar with only Neumann conditions": (CARRYING["floating"], 7),
    "buoyant duct with solids": (CARRYING["steady duct"], 7),
    "single precision": (SINGLES["single steady duct"], 7),
    "patches and solids": (OBSTRUCTED["steady"] | {"solid.fin.thin_parts": "filled"}, 8),
    "patches, solids and a sheet": (OBSTRUCTED["steady"], 9),
    "periodic array of spheres": (OBSTRUCTED["steady_wrapped"], 7),
    "duct with bodies": (steady_case(0), 7),
    "narrowing with dye": (steady_case(8), 6),
    "jet in a tank": (steady_case(3), 6),
    "periodic channel with dye": (steady_case(4), 11),
    "jet that needs pseudo time": (steady_case(101), 30),
    "narrowing that needs pseudo time": (steady_case(141), 23),
}

TRANSIENT = {
    "Taylor-Green vortex": (vortex(16), 5.9),
    "explicit diffusion": (UNSTEADY["explicit"], 5.3),
    "implicit diffusion at a tight tolerance": (UNSTEADY["implicit"], 25),
    "patches and solids": (OBSTRUCTED["explicit"], 12),
    "periodic array of spheres": (OBSTRUCTED["wrapped"], 5.7),
}


@pytest.mark.parametrize("name", STEADY)
def test_a_steady_case_converges_within_its_cycles(flowsolve, name):
    case, most = STEADY[name]
    summary = flowsolve.run(case).summary
    assert summary["status"] == "converged"
    assert summary["steps"] <= most


@pytest.mark.parametrize("name", TRANSIENT)
def test_a_time_step_stays_within_its_pressure_cycles(flowsolve, name):
    case, most = TRANSIENT[name]
    summary = flowsolve.run(case | {"solver.max_steps": 8}).summary
    assert 0 < summary["pressure_cycles_per_step"] <= most


def test_a_grid_stretched_on_two_axes_takes_at_most_half_as_many_cycles_again(flowsolve):
    """A periodic axis with an odd number of cells rules out a direct solve."""
    case = cavity("32 32 15", 1000) | {"solver.mode": "transient", "solver.end_time": 10}
    case |= {"solver.max_steps": 6, "solver.divergence_tolerance": 1e-9, "grid.size": "1 1 0.5"}
    case |= {"grid.periodic": "z"}
    walls = {"grid.spacing_x": "tanh 2.5", "grid.spacing_y": "tanh 2.5"}
    plain = flowsolve.run(case, output="plain").summary["pressure_cycles_per_step"]
    assert flowsolve.run(case | walls).summary["pressure_cycles_per_step"] <= 1.5 * plain
    direct = case | walls | {"grid.cells": "32 32 16", "grid.periodic": "none"}
    assert flowsolve.run(direct, output="direct").summary["pressure_cycles_per_step"] <= 6
