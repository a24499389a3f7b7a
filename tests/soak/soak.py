"""Random cases over all of the physics, for `make soak SOAK="..."`.

cases  each has one result, whatever the ranks, the threads and a restart
kills  each is killed 20 times, and ends with the files of an unbroken run
gpu    each has the same result on the GPU as on the CPU

A case that is refused as bad input, or that diverges, does not count, and another seed is drawn.
"""

import argparse
import os
import random
import shutil
import sys
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from features import features_of

from harness import Case, Flowsolve, Result
from images import porous_case
from killing import kill_often
from random_cases import random_case
from results import assert_same, everything
from sections import cylinder
from splits import assert_any_launches_agree
from steady_cases import CONJUGATE_SEEDS, FAN_CURVE, ZONE_SEEDS, steady_case
from turbulent_cases import turbulent_case

KILLS_OF_A_CASE = 20
UNCOUNTED = {2: "refused", 3: "diverged"}
# Open MPI then starts without looking for networks.
QUICK_START = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm", "PMIX_MCA_gds": "hash"}
CORES = sorted(os.sched_getaffinity(0))

Tally = Counter[str]


def in_a_vessel(case: Case, draw: random.Random) -> Case:
    """Most of its box is solid, which the solvers skip and the ranks share unevenly."""
    is_flat = case["grid.cells"].endswith(" 1")
    cells = (
        f"{draw.randint(20, 37)} {draw.randint(17, 22)} {1 if is_flat else draw.randint(15, 19)}"
    )
    vessel = cylinder("vessel", f"0 0.85 {0.5 if is_flat else 0.3}", 0.27, "x", invert="yes")
    left_out = ("grid.cell_size", "grid.around", "solid.pipe", "result.")
    kept = {key: value for key, value in case.items() if not key.startswith(left_out)}
    return kept | vessel | {"grid.cells": cells}


def short_case(seed: int, folder: Path) -> Case:
    """Most mix all features. The others are the ordinary steady cases, on their larger grids."""
    draw = random.Random(f"short {seed}")
    steps, kind = {"solver.max_steps": draw.randint(3, 7)}, draw.random()
    if kind < 0.07:
        return in_a_vessel(random_case(seed, folder), draw) | steps
    if kind < 0.92:
        return random_case(seed, folder) | steps
    if kind < 0.94:
        return porous_case(seed, folder) | steps
    (folder / "curve.csv").write_text(FAN_CURVE)
    seeds = draw.choice([range(10_000), ZONE_SEEDS, CONJUGATE_SEEDS])
    return draw.choice([steady_case, turbulent_case])(draw.choice(seeds)) | steps


def busy_case(seed: int, folder: Path) -> Case:
    """Much of its time goes into writing."""
    case = random_case(seed, folder, may_be_large=False) | {
        "solver.max_steps": 24,
        "output.every_steps": 3,
    }
    return case | {"checkpoint.every_steps": 1 + seed % 2, "checkpoint.keep": 1 + seed // 2 % 2}


def try_launches(flowsolve: Flowsolve, case: Case, whole: Result) -> Tally:
    assert_any_launches_agree(flowsolve, case, whole)
    return Tally()


def try_kills(flowsolve: Flowsolve, case: Case, whole: Result) -> Tally:
    torn = kill_often(flowsolve, case, whole, KILLS_OF_A_CASE, rank_counts=(1,) * 7 + (2, 2, 3))
    return Tally({"kills": KILLS_OF_A_CASE, "kills that left a file half written": torn})


def try_gpu(flowsolve: Flowsolve, case: Case, whole: Result) -> Tally:
    result = flowsolve.run(case, "--device", "gpu", status=whole.status)
    assert_same(everything(whole), everything(result))
    return Tally()


@dataclass
class Trial:
    count: int
    draw: Callable[[int, Path], Case]
    check: Callable[[Flowsolve, Case, Result], Tally]


TRIALS = {
    "cases": Trial(1000, short_case, try_launches),
    "kills": Trial(100, busy_case, try_kills),
    "gpu": Trial(100, short_case, try_gpu),
}


def try_case(trial: Trial, flowsolve: Flowsolve, seed: int) -> Tally:
    """The threads of the unbroken run have all cores. The ranks of the others take turns on one,
    since they would waste the rest in waiting for each other."""
    case = trial.draw(seed, flowsolve.directory)
    os.sched_setaffinity(0, CORES)
    whole = flowsolve.run(case, output="whole", threads=2 + seed % 3, status=None)
    os.sched_setaffinity(0, [CORES[seed % len(CORES)]])
    if whole.status in UNCOUNTED:
        flowsolve.run(case, ranks=2, status=whole.status)
        return Tally([UNCOUNTED[whole.status]])
    assert whole.status in (0, 4), f"exit status {whole.status}\n{whole.stderr}"
    return trial.check(flowsolve, case, whole) + Tally(["passed", *features_of(case, whole)])


def try_seed(name: str, parent: Path, seed: int) -> Tally:
    """What a killed Open MPI leaves behind goes with the case's folder."""
    folder = parent / f"{name}-{seed}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    os.environ.update(TMPDIR=str(folder), OMPI_MCA_btl_vader_backing_directory=str(folder))
    try:
        tally = try_case(TRIALS[name], Flowsolve(folder), seed)
    except Exception:
        again = f'make soak SOAK="{name} --first {seed} --count 1"'
        print(f"{traceback.format_exc()}Seed {seed} FAILED in {folder}. Repeat it: {again}\n")
        return Tally(["failed"])
    shutil.rmtree(folder)
    return tally


def soak(name: str, first: int, count: int, folder: Path, jobs: int) -> Tally:
    tally, end = Tally(), first
    with ProcessPoolExecutor(jobs) as pool:
        while missing := count - tally["passed"] - tally["failed"]:
            seeds = range(end, end + missing)
            for seed, found in zip(
                seeds, pool.map(partial(try_seed, name, folder), seeds), strict=True
            ):
                tally += found
                if (seed + 1 - first) % max(count // 10, 10) == 0:
                    print(f"{name}: up to seed {seed}, {tally['failed']} failed")
            end = seeds.stop
            if end - first > 2 * count + 10:
                sys.exit(f"{name}: most cases are refused or diverge")
    report(name, range(first, end), tally)
    return tally


def report(name: str, seeds: range, tally: Tally) -> None:
    verdicts = ["passed", "failed", *UNCOUNTED.values()]
    print(
        f"{name}: seeds {seeds[0]} to {seeds[-1]}:", ", ".join(f"{tally[v]} {v}" for v in verdicts)
    )
    for feature in sorted(tally.keys() - verdicts, key=str.lower):
        print(f"  {tally[feature]:5} {feature}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trials", nargs="*", help="cases, kills or gpu; the first two by default")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, help="of cases; 1,000, or 100 for kills and gpu")
    parser.add_argument("--jobs", type=int, default=1, help="cases at a time")
    parser.add_argument("--folder", type=Path, required=True, help="where the cases run")
    options = parser.parse_args()
    if unknown := set(options.trials) - TRIALS.keys():
        parser.error(f"no such trial: {', '.join(unknown)}")
    os.environ.update(QUICK_START | dict(os.environ))
    failed = 0
    for name in options.trials or ["cases", "kills"]:
        count = options.count or TRIALS[name].count
        failed += soak(name, options.first, count, options.folder.resolve(), options.jobs)["failed"]
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
