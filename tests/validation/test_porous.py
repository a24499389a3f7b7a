"""The permeability of voxel images, and the work that it takes."""

import math
import time

import pytest

from images import PERIODIC, PRESSURES, cubic_array, porous_case, random_pack, rock
from steady_cases import distance
from validation.recorder import NO_FILES

# The drag of a sphere in a simple cubic array over that of a single one, by the solid fraction.
DRAGS, ZICK = {0.125: 4.292, 0.343: 15.4}, "Zick & Homsy 1982"
LIMIT = "an upper limit"


def test_sphere_array(recording, tmp_path):
    with recording as recorder:
        for fraction, drag in DRAGS.items():
            radius, found = (3 * fraction / (4 * math.pi)) ** (1 / 3), {}
            exact = 1 / (6 * math.pi * radius * drag)
            for voxels in (20, 40, 80):
                case = rock(tmp_path, cubic_array(voxels, radius)) | PERIODIC | NO_FILES
                result = recorder.run(case | {"fluid.acceleration": f"1/{voxels}^4, 0, 0"})
                found[voxels] = result.summary["permeability"] / voxels**2
                name = f"solid fraction {fraction}: permeability on {voxels} voxels"
                recorder.compare(name, found[voxels], exact, 3 / voxels, ZICK)
            name = f"solid fraction {fraction}: extrapolated to first order"
            recorder.compare(name, 2 * found[80] - found[40], exact, 0.02, ZICK)


def compare_with_limit(recorder, name, found, limit):
    recorder.compare(name, found, 0, limit, LIMIT, is_relative=False)


def test_random_packs(recording, tmp_path):
    with recording as recorder:
        for porosity in (0.1, 0.2, 0.3, 0.4):
            solid = rock(tmp_path, random_pack(256, porosity, 10)) | NO_FILES
            for name, drive in ("periodic", PERIODIC), ("between pressures", PRESSURES):
                cycles = recorder.run(solid | drive).summary["steps"]
                compare_with_limit(recorder, f"porosity {porosity}, {name}: cycles", cycles, 40)


def test_large_scan(recording, tmp_path):
    with recording as recorder:
        solid = rock(tmp_path, random_pack(400, 0.2, 12)) | NO_FILES
        for name, drive in ("periodic", PERIODIC), ("between pressures", PRESSURES):
            start = time.monotonic()
            recorder.run(solid | drive)
            seconds = round(time.monotonic() - start, 1)
            compare_with_limit(recorder, f"{name}: seconds from launch to exit", seconds, 20)


@pytest.mark.parametrize("seed", range(24))
def test_an_ordinary_scan_converges_to_its_tolerance(flowsolve, seed):
    case = porous_case(seed, flowsolve.directory) | {"output.fields": "none"}
    result = flowsolve.run(case)
    tighter = flowsolve.run(case | {"solver.tolerance": 1e-9}, output="tighter")
    print(f"\nseed {seed}: {result.summary['steps']} cycles")
    assert result.summary["steps"] <= 40 and distance(result, tighter, case) <= 1e-5
