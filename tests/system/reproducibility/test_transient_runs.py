"""Steps, equal bits, continuing and failing, for runs in time."""

import re
import shutil

import numpy as np
import pytest

from cases import UNSTEADY, cavity, vortex
from killing import interrupted
from messages import found_complete, mentions
from results import contents, largest_difference, unsteady_outcome

IN_TIME = cavity("10 9 8") | {"solver.mode": "transient"}


@pytest.mark.parametrize("name", UNSTEADY)
def test_ranks_threads_and_a_restart_change_no_file(flowsolve, name):
    case = UNSTEADY[name]
    expected = unsteady_outcome(flowsolve.run(case, output="whole"))
    assert {"statistics.h5", "slices/cut.xmf"} < set(expected) and expected["steps"] == 40
    interrupted(flowsolve, case, 17, "--split", "2,1,2", ranks=4)
    assert unsteady_outcome(flowsolve.run(case, "--split", "1,3,1", ranks=3)) == expected


def test_shared_levels_and_threads_change_no_bit(flowsolve):
    case = vortex(36) | {"grid.cells": "35 34 37", "solver.max_steps": 3, "initial.noise": 0.1}
    layouts = [(1, 1), (1, 2), (7, 1), (2, 2)]
    runs = (flowsolve.run(case, "--fresh", ranks=r, threads=t).digest for r, t in layouts)
    assert len(set(runs)) == 1


def test_output_settings_change_no_digest(flowsolve):
    case = UNSTEADY["explicit"]
    outputs = ("output", "slice", "statistics", "probe", "line")
    bare = {key: value for key, value in case.items() if not key.startswith(outputs)}
    often = case | {"checkpoint.every_steps": 7, "output.history_every": 3}
    assert flowsolve.run(bare, output="bare").digest == flowsolve.run(often).digest


def test_steps_and_snapshots_land_on_round_times(flowsolve):
    case = IN_TIME | {"solver.dt": 0.1, "solver.end_time": 3, "output.every": 0.3}
    whole = flowsolve.run(case, output="whole")
    assert (whole.summary["steps"], whole.summary["time"]) == (30, 3)
    assert (whole.summary["status"], whole.summary["reason"]) == ("finished", "end_time")
    assert whole.steps_in("fields") == list(range(0, 31, 3))
    flowsolve.run(case | {"solver.end_time": 1.7})
    continued = flowsolve.run(case)
    assert contents(continued.folder)["history.csv"] == contents(whole.folder)["history.csv"]
    assert continued.steps_in("fields") == sorted([17, *whole.steps_in("fields")])
    assert found_complete(flowsolve.run(case))


@pytest.mark.parametrize(("end_time", "last"), [(0.5001, 0.1001), (0.56, 0.06)])
def test_only_the_last_step_is_fitted_and_is_no_sliver(flowsolve, end_time, last):
    result = flowsolve.run(IN_TIME | {"solver.dt": 0.1, "solver.end_time": end_time})
    steps = result.table("history.csv")["dt"][1:]
    assert (steps[:-1] == 0.1).all() and steps[-1] == pytest.approx(last)
    assert result.summary["time"] == end_time
    assert re.search(r"\d:\d\d:\d\d left", result.stdout)


def test_an_automatic_step_keeps_its_courant_number(flowsolve):
    history = flowsolve.run(vortex(16) | {"solver.cfl": 0.5, "solver.end_time": 3}).table(
        "history.csv"
    )
    assert np.abs(history["courant"][1:-1] - 0.5).max() < 0.05


def test_an_automatic_step_foresees_a_wall_that_starts_from_rest(flowsolve):
    case = IN_TIME | {"fluid.kinematic_viscosity": 1e-4, "solver.max_steps": 30}
    case |= {"fluid.turbulence": "none"}
    history = flowsolve.run(case | {"boundary.lid.velocity": "t 0 0"}).table("history.csv")
    assert (history["dt"] * history["time"] * 10).max() <= 1


def test_auto_is_implicit_where_viscosity_would_limit_the_step(flowsolve):
    case = cavity("32 32 1", 1, "tanh 1.5") | {"solver.mode": "transient", "solver.end_time": 0.02}
    explicit = flowsolve.run(case | {"solver.diffusion": "explicit"}, output="explicit")
    automatic = flowsolve.run(case)
    assert 5 * automatic.summary["steps"] < explicit.summary["steps"]
    assert largest_difference(automatic, explicit) < 1e-3


def test_an_unstable_run_says_why_and_goes_on_with_a_shorter_step(flowsolve):
    case = vortex(16) | {"solver.dt": 0.1, "solver.end_time": 1, "checkpoint.every_steps": 5}
    before = contents(flowsolve.run(case).folder / "checkpoints")
    longer = case | {"solver.end_time": 400, "checkpoint.every_steps": 1000}
    failed = flowsolve.run(longer | {"solver.dt": 4}, ranks=2, status=3)
    assert failed.stderr.count("flowsolve:") == 1 and mentions(failed.stderr, "unstable", "Courant")
    assert failed.summary["status"] == "diverged"
    assert contents(failed.folder / "checkpoints") == before
    resumed = flowsolve.run(case | {"solver.end_time": 2})
    assert resumed.digest == flowsolve.run(case | {"solver.end_time": 2}, output="whole").digest
    assert resumed.steps_in("fields") == [10, 20]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"boundary.lid.velocity": "1/(1-t) 0 0"}, ["time step", "collapsed"]),
        (
            {"boundary.lid.velocity": "sqrt(0.5-t) 0 0", "solver.dt": 0.04},
            ["[boundary lid] velocity", "not a number"],
        ),
        ({"solver.divergence_tolerance": 1e-19}, ["divergence_tolerance", 1e-19]),
        (
            {"solver.diffusion": "explicit", "solver.dt": 0.05, "fluid.kinematic_viscosity": 1},
            ["explicit diffusion", "dt"],
        ),
    ],
)
def test_other_failures_name_their_cause(flowsolve, settings, cause):
    result = flowsolve.run(IN_TIME | {"solver.end_time": 2} | settings, status=3)
    assert mentions(result.stderr, *cause)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, ["end_time", "max_steps"]),
        ({"solver.end_time": 1e9, "solver.dt": 0.1}, ["end_time", "steps", 999999999]),
        ({"solver.end_time": 1, "solver.dt": 0.1, "solver.cfl": 1}, ["dt", "cfl"]),
        ({"solver.end_time": 1, "solver.tolerance": 1e-3}, ["tolerance", "mode = transient"]),
        ({"solver.mode": "steady", "output.every": 1}, ["every", "mode = steady"]),
        ({"solver.mode": "steady", "statistics.start": 1}, ["[statistics]", "mode = steady"]),
        (
            {"solver.mode": "steady", "fluid.kinematic_viscosity": 0},
            ["kinematic_viscosity", "steady"],
        ),
        (
            {"solver.end_time": 1, "boundary.lid.velocity": "0 sin(t) 0"},
            ["[boundary lid] velocity", "inlet"],
        ),
        (
            {"solver.end_time": 1, "slice.a.normal": "x", "slice.a.at": 2},
            ["[slice a] at", 2, "outside"],
        ),
        ({"solver.end_time": 1, "initial.from": "nowhere"}, ["nowhere", "no such file"]),
    ],
)
def test_bad_settings_are_refused(flowsolve, settings, cause):
    assert mentions(flowsolve.run(IN_TIME | settings, status=2).stderr, *cause)


def test_statistics_may_be_added_or_moved_until_they_begin(flowsolve):
    case = IN_TIME | {"solver.dt": 0.05, "solver.end_time": 1}
    interrupted(flowsolve, case, 4)
    interrupted(flowsolve, case | {"statistics.start": 0.8}, 8)
    interrupted(flowsolve, case | {"statistics.start": 0.5}, 14)
    assert "statistics.start" in flowsolve.run(case | {"statistics.start": 0.6}, status=2).stderr
    case |= {"statistics.start": 0.5}
    whole = flowsolve.run(case, output="whole")
    assert unsteady_outcome(flowsolve.run(case)) == unsteady_outcome(whole)
    other = case | {"solver.end_time": 1.25, "fluid.kinematic_viscosity": 0.02}
    restarted = flowsolve.run(other, "--restart", "whole", output="other").summary
    assert (restarted["steps"], restarted["mean"]["duration"]) == (25, pytest.approx(0.25))


def test_a_fine_grid_starts_from_a_coarse_result(flowsolve):
    coarse = flowsolve.run(cavity("16 14 1", stretching="tanh 1"), output="coarse")
    fine = cavity("40 37 1")
    answer = flowsolve.run(fine, output="answer")
    case = fine | {"initial.from": "coarse", "solver.mode": "transient", "solver.max_steps": 0}
    started = flowsolve.run(case, ranks=3)
    assert (started.summary["time"], started.summary["steps"]) == (0, 0)
    assert started.digest == flowsolve.run(case, output="alone").digest
    assert (
        largest_difference(flowsolve.run(fine | {"initial.from": "coarse"}, output="s"), answer)
        < 1e-5
    )
    flowsolve.run(cavity("16 14 1", 50), "--fresh", output="coarse")
    assert "initial.from" in flowsolve.run(case | {"solver.max_steps": 2}, status=2).stderr
    shutil.rmtree(coarse.folder)
    assert flowsolve.run(case | {"solver.max_steps": 2}).summary["steps"] == 2


def test_the_interpolation_from_another_grid_is_second_order(flowsolve):
    errors = []
    for cells in (12, 24):
        flowsolve.run(vortex(cells) | {"solver.end_time": 0}, "--fresh", output="coarse")
        case = vortex(37) | {"solver.end_time": 0, "initial.from": "coarse", "grid.origin": "1 2 3"}
        result = flowsolve.run(case, "--fresh", "--set=initial.velocity=", ranks=2)
        x, y, z = result.points("u")
        errors.append(np.std(result.state("u") - np.sin(x) * np.cos(y) * np.cos(z)))
    assert np.log2(errors[0] / errors[1]) > 1.9


def test_a_steady_result_stays_as_it_is_in_time(flowsolve):
    case = cavity("12 11 10") | {"grid.periodic": "z", "boundary.lid.velocity": "1, 0, sin(2*pi*z)"}
    steady = flowsolve.run(case | {"solver.tolerance": 1e-10}, output="steady")
    in_time = case | {"solver.mode": "transient", "solver.end_time": 1}
    assert largest_difference(flowsolve.run(in_time | {"initial.from": "steady"}), steady) < 1e-8
    assert (
        largest_difference(flowsolve.run(in_time, "--restart", "steady", output="r"), steady) < 1e-8
    )
