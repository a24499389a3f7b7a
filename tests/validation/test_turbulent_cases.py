"""Ordinary turbulent cases, under the default settings."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import pytest

from harness import Flowsolve
from steady_cases import CONJUGATE_SEEDS, FAN_CURVE, ZONE_SEEDS
from turbulent_cases import turbulent_case

SMALL_SEEDS = [ZONE_SEEDS[n] for n in (0, 1, 3, 8, 11, 12, 15, 16, 18, 19)] + [
    CONJUGATE_SEEDS[n] for n in (0, 2, 3, 8, 11, 12, 15, 18)
]


def test_ordinary_turbulent_cases_settle(flowsolve):
    def in_own_folder(seed):
        (folder := flowsolve.directory / str(seed)).mkdir()
        case = turbulent_case(seed) | {"output.fields": "none", "checkpoint.keep": 0}
        return Flowsolve(folder).run(case, status=None).summary

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        summaries = list(pool.map(in_own_folder, range(100)))
    endings = Counter(summary["status"] for summary in summaries)
    print(f"\n{dict(endings)}, in a median of {median(s['steps'] for s in summaries)} cycles")
    assert endings["diverged"] == 0
    assert endings["converged"] + endings["stationary"] >= 95


@pytest.mark.parametrize("seed", SMALL_SEEDS)
def test_small_cases_with_zones_or_conductors_settle(flowsolve, seed):
    (flowsolve.directory / "curve.csv").write_text(FAN_CURVE)
    case = turbulent_case(seed) | {"output.fields": "none", "checkpoint.keep": 0}
    assert flowsolve.run(case).summary["status"] in ("converged", "stationary")
