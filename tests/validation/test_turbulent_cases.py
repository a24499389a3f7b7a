"""A hundred ordinary turbulent cases, under the default settings."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from harness import Flowsolve
from turbulent_cases import turbulent_case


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
