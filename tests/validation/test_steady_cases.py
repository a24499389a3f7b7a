"""Three hundred ordinary steady cases, under the default settings."""

import os
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import numpy as np
import pytest

from harness import Flowsolve
from sections import transient
from steady_cases import CONJUGATE_SEEDS, ZONE_SEEDS, solve, steady_case


def keeps_swinging(flowsolve, seed):
    case = steady_case(seed) | transient(end_time=400) | {"initial.noise": 0.01}
    history = flowsolve.run(case, "--fresh").table("history.csv")
    energy = history["kinetic_energy"][history["time"] > 300]
    return (np.diff(np.sign(np.diff(energy))) != 0).sum() > 4 and np.ptp(energy) > 1e-5 * energy[0]


@pytest.mark.parametrize("tolerance", [1e-6, 1e-3])
def test_they_converge_quickly_and_to_their_tolerance(flowsolve, tolerance):
    def in_own_folder(seed):
        (folder := flowsolve.directory / str(seed)).mkdir()
        return solve(Flowsolve(folder), seed, tolerance)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        outcomes = list(pool.map(in_own_folder, range(300)))
    converged = [outcome for outcome in outcomes if outcome.status == "converged"]
    cycles = [outcome.cycles for outcome in outcomes]
    furthest = max(outcome.tolerances for outcome in converged)
    print(
        f"\n{len(converged)} converged, in a median of {median(cycles)} cycles and at most "
        f"{max(cycles)}; the furthest is {furthest:.2g} tolerances from its tighter run"
    )
    assert [outcome.seed for outcome in outcomes if outcome.status == "diverged"] == []
    assert len(converged) >= 297 and median(cycles) <= 15 and furthest <= 10
    for outcome in outcomes:
        assert outcome.status == "converged" or keeps_swinging(flowsolve, outcome.seed), outcome


@pytest.mark.parametrize("seeds", [ZONE_SEEDS, CONJUGATE_SEEDS], ids=["zones", "conductors"])
def test_cases_with_zones_or_conductors_converge_to_their_tolerance(flowsolve, seeds):
    outcomes = [solve(flowsolve, seed) for seed in seeds[:60]]
    assert [outcome for outcome in outcomes if not outcome.tolerances <= 10] == []
    assert median(outcome.cycles for outcome in outcomes) <= 15
