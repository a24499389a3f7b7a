"""--check refuses what the run refuses before its first step, and changes nothing."""

import time

import pytest

from cases import cavity
from harness import case_text
from messages import mentions

BOX = {"grid.cells": "4 4 4", "grid.size": "1 1 1", "fluid.kinematic_viscosity": 1}
TRANSIENT = {"solver.mode": "transient", "solver.max_steps": 1}
NO_SINK = {"scalar.T.diffusivity": 1, "scalar.T.source": 1}
# The changes, and the terms of the cause.
REFUSED = {
    "no sink": (NO_SINK, ["[scalar T]", "steady"]),
    "no resistance": (
        {"grid.periodic": "x y z", "fluid.acceleration": "1 0 0"},
        ["acceleration", "steady", "bulk_velocity_x"],
    ),
    "overflow": (
        TRANSIENT | {"initial.velocity": "1e200*y, 0, 0"},
        ["[initial] velocity", "units"],
    ),
    "no time scale": (TRANSIENT | {"fluid.kinematic_viscosity": 0}, ["dt", "end_time"]),
    "no checkpoint": ({"initial.from": "nowhere"}, ["nowhere", "no such file"]),
    "not a number": (
        TRANSIENT | {"grid.cells": "130 128 128", "initial.velocity": "sqrt(-x) 0 0"},
        ["[initial] velocity", "not a number"],
    ),
}


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.name != "case.ini"}


def assert_refused_alike(flowsolve, case, *options, cause, status=2, **where):
    before = files_in(flowsolve.directory)
    checked = flowsolve.run(case, "--check", *options, status=status, **where)
    assert files_in(flowsolve.directory) == before
    assert mentions(checked.stderr, *cause)
    assert flowsolve.run(case, *options, status=status, **where).stderr == checked.stderr


@pytest.mark.parametrize("name", REFUSED)
def test_a_case_that_cannot_start(flowsolve, name):
    changes, cause = REFUSED[name]
    assert_refused_alike(flowsolve, BOX | changes, cause=cause)


def test_on_several_ranks(flowsolve):
    assert mentions(
        flowsolve.run(BOX | NO_SINK, "--check", ranks=2, status=2).stderr, "[scalar T]", "steady"
    )


def test_a_case_for_a_larger_machine_is_tried_on_a_coarser_grid(flowsolve):
    case = BOX | NO_SINK | {"grid.cells": "1e4 1e4 1e4", "grid.spacing_x": "focus 0.2 0.8 6e3"}
    message = flowsolve.run(case, "--check", status=2).stderr
    assert mentions(message, "GB", "memory", "[scalar T]", "steady")


def test_the_output_folder(flowsolve):
    case = cavity("4 4 1")
    folder = flowsolve.run(case).folder
    before = files_in(folder)
    flowsolve.run(case | {"solver.tolerance": 1e-9}, "--check")
    flowsolve.run(case | {"fluid.density": 2}, "--check", "--fresh")
    assert files_in(folder) == before
    assert_refused_alike(flowsolve, case | {"fluid.density": 2}, cause=["fluid.density", "--fresh"])
    assert_refused_alike(
        flowsolve, BOX, "--restart", "out", cause=["restart", "grid.cells"], output="new"
    )
    (flowsolve.directory / "mine").mkdir()
    (flowsolve.directory / "mine" / "history.csv").write_text("notes")
    assert_refused_alike(flowsolve, case, cause=["history.csv", "--output"], output="mine")
    assert mentions(
        flowsolve.run(case, "--check", output="case.ini/a", status=1).stderr,
        "case.ini",
        "not a directory",
    )


def test_a_folder_that_another_job_has(flowsolve):
    case = cavity("4 4 1") | {"solver.mode": "transient", "solver.end_time": 1e9}
    with flowsolve.start(case | {"solver.max_minutes": 0.5}) as job:
        try:
            while job.poll() is None and not (flowsolve.directory / "out/summary.json").exists():
                time.sleep(0.01)
            assert mentions(flowsolve.run(case, "--check", status=2).stderr, "out", "in use")
        finally:
            job.kill()


def test_the_printed_case_is_valid_beside_the_original(flowsolve):
    folder = flowsolve.directory / "sub"
    folder.mkdir()
    (folder / 'x "1".txt').write_text("0\n0.2\n0.45\n0.7\n1\n")
    (flowsolve.directory / "y.txt").write_text("0\n0.3\n0.55\n0.8\n1\n")
    flowsolve.run(cavity("4 4 4"), output="sub/coarse")
    paths = {"grid.spacing_x": "file 'x \"1\".txt'", "initial.from": "../sub/coarse"}
    (folder / "a.ini").write_text(case_text(cavity("4 4 4") | paths))
    original = ["sub/a.ini", "--set", "grid.spacing_y=file y.txt", "--device=cpu"]
    (folder / "b.ini").write_text(flowsolve.launch(*original, "--check").stdout)
    copy = flowsolve.launch("sub/b.ini", "--device=cpu", output="out/b")
    assert copy.digest == flowsolve.launch(*original, output="out/a").digest
