"""Whole jobs, from the command to its files, with all cores."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from rans import settling_index
from timing import NO_FILES, print_heading, print_row

import rans_cases
from harness import ROOT, Case, Flowsolve, Result, Settings, case_text
from images import random_pack, rock
from sections import section

SET_UP_ONLY: Settings = {**NO_FILES, "output.surfaces": "none", "solver.max_steps": 0}


def aorta(file: Path, n: int) -> Case:
    """The box cuts the vessel's ends off."""
    return (
        section("grid", cells=f"{3 * n} {10 * n} {2 * n}", size="0.048 0.158 0.032")
        | {"grid.origin": "0.198 0.091 0.010"}
        | section("fluid", dynamic_viscosity=0.003, density=1055)
        | section("boundary.in", face="ymax", type="inlet", flow_rate=2e-6)
        | section("boundary.out", face="ymin", type="outlet")
        | section("solid.aorta", file=file.resolve(), scale=0.001, invert="yes")
    )


def motorbike(file: Path, n: int) -> Case:
    """In the tutorial's box, with a third of the cells in a fine zone around the motorbike."""
    return (
        section("grid", cells=f"{12 * n} {5 * n} {8 * n}", size="20 8 8", origin="-5 -4 0")
        | {"grid.spacing_x": f"focus -0.4, 2, {9 * n}"}
        | {"grid.spacing_y": f"focus -0.4, 0.4, {3 * n}"}
        | {"grid.spacing_z": f"focus 0, 1.5, {6 * n}"}
        | {"fluid.kinematic_viscosity": 1.5e-5}
        | section("boundary.in", face="xmin", type="inlet", velocity="20 0 0")
        | section("boundary.out", face="xmax", type="outlet")
        | section("boundary.sides", face="ymin ymax zmax", type="slip")
        | section("boundary.ground", face="zmin", velocity="20 0 0")
        | section("solid.bike", file=file.resolve())
    )


def scan(folder: Path, voxels: int) -> Case:
    return (
        rock(folder, random_pack(voxels, 0.2, 12))
        | section("boundary.in", face="xmin", type="outlet", pressure=1e-3)
        | section("boundary.out", face="xmax", type="outlet")
    )


def time_job(flowsolve: Flowsolve, title: str, text: str, settings: Settings) -> Result:
    """Each job gets a new folder, so that it has no old files to remove."""
    folder = flowsolve.directory / "job"
    shutil.rmtree(folder, ignore_errors=True)
    changes = [f"--set={key}={value}" for key, value in settings.items()]
    start = time.monotonic()
    result = flowsolve.run(
        text, *changes, threads=len(os.sched_getaffinity(0)), output=folder.name, status=None
    )
    wall = time.monotonic() - start
    if result.status not in (0, 4):
        raise SystemExit(f"{title}: {result.stderr}")
    summary = result.summary
    seconds = (f"{summary['seconds'][part]:.2f}" for part in ("setup", "solve", "output"))
    steps = f"{summary['steps']}, {summary['status']}" if summary["steps"] else "set-up only"
    print_row(title, f"{summary['cells']:,}", steps, *seconds, f"{wall:.2f}")
    return result


def time_car(flowsolve: Flowsolve, n: int) -> None:
    """The first run finds the cycle at which the drag settles, and the second ends there."""
    rans_cases.write_ahmed_body(flowsolve.directory, 25)
    text = rans_cases.example("car")
    settings = {"constants.n": n, "solver.max_steps": rans_cases.CAR_CYCLES}
    forces = time_job(flowsolve, "Ahmed body, to the end", text, settings).table("forces.csv")
    settings["solver.max_steps"] = int(forces["step"][settling_index(forces["car_fx"])])
    result = time_job(flowsolve, "Ahmed body, until the drag settles", text, settings)
    assert result.steps_in("surfaces/car")


def measure_jobs(flowsolve: Flowsolve, aorta_file: str, motorbike_file: str, shrink: int) -> None:
    """Each axis has 1 / `shrink` of the cells."""
    folder, example = flowsolve.directory, rans_cases.example
    print_heading("Whole jobs", "job", "cells", "cycles", "set-up, s", "solve", "output", "command")
    (folder / "make_pod.py").write_text((ROOT / "inputs" / "make_pod.py").read_text())
    subprocess.run([sys.executable, folder / "make_pod.py"], check=True)
    time_job(flowsolve, "`pod.ini`", example("pod"), {"constants.n": 256 // shrink})
    time_job(flowsolve, "`sphere.ini`", example("sphere"), {"constants.n": 38 // shrink * 2})
    if aorta_file:
        time_job(flowsolve, "aorta", case_text(aorta(Path(aorta_file), 72 // shrink)), {})
    time_job(flowsolve, "voxel image", case_text(scan(folder, 400 // shrink)), {})
    vortex = {**SET_UP_ONLY, "constants.N": 512 // shrink}
    time_job(flowsolve, "Taylor-Green", example("taylor_green"), vortex)
    if motorbike_file:
        text = case_text(motorbike(Path(motorbike_file), 40 // shrink))
        laminar = {**SET_UP_ONLY, "fluid.kinematic_viscosity": 0.1}
        time_job(flowsolve, "motorbike, laminar", text, laminar)
        time_job(flowsolve, "motorbike, SST", text, SET_UP_ONLY)
    time_car(flowsolve, 17 // shrink * 8)
