"""The same command continues a run, and nothing is lost or overwritten unasked."""

import shutil

import h5py
import numpy as np
import pytest

from cases import AWKWARD, SAMPLES, cavity
from killing import interrupted
from messages import found_complete, mentions, resumed_at
from results import contents, largest_difference, outcome

CASE = cavity("9 8 7") | SAMPLES


def stop_at(flowsolve, case, step, **how):
    return flowsolve.run(case | {"solver.max_steps": step}, status=4, **how)


@pytest.mark.parametrize("name", ["primes", "odd_periodic"])
def test_a_run_continued_on_other_ranks_equals_an_unbroken_one(flowsolve, name):
    case = AWKWARD[name] | {"output.every_steps": 2, "output.history_every": 2}
    interrupted(flowsolve, case, 0)
    interrupted(flowsolve, case, 1, ranks=3)
    interrupted(flowsolve, case, 4, ranks=2, threads=2)
    continued = flowsolve.run(case, ranks=4)
    whole = flowsolve.run(case, output="whole")
    assert resumed_at(continued) == 4
    assert outcome(continued) == outcome(whole)
    assert continued.steps_in("fields") == whole.steps_in("fields")


def test_a_run_that_has_backed_off_continues_as_it_was(flowsolve):
    case = cavity("24 24 1", 1e6) | SAMPLES | {"fluid.turbulence": "none"}
    assert "pseudo time" in interrupted(flowsolve, case, 14).stdout
    continued, whole = stop_at(flowsolve, case, 17), stop_at(flowsolve, case, 17, output="whole")
    assert outcome(continued) == outcome(whole)


def test_the_time_limit_stops_a_run_that_then_goes_on(flowsolve):
    stopped = flowsolve.run(CASE | {"solver.max_minutes": 1e-9}, ranks=2).summary
    assert (stopped["status"], stopped["reason"], stopped["steps"]) == ("stopped", "max_minutes", 1)
    assert outcome(flowsolve.run(CASE)) == outcome(flowsolve.run(CASE, output="whole"))


@pytest.mark.parametrize(("limit", "status"), [(1000, 0), (2, 4)])
def test_a_complete_run_changes_nothing_and_repeats_its_status(flowsolve, limit, status):
    case = CASE | {"solver.max_steps": limit}
    before = contents(flowsolve.run(case, status=status).folder)
    again = flowsolve.run(case, ranks=2, status=status)
    assert found_complete(again)
    assert contents(again.folder) == before


def test_a_run_killed_before_its_summary_only_finishes_writing(flowsolve):
    result = flowsolve.run(CASE)
    expected = outcome(result)
    summary = result.folder / "summary.json"
    summary.write_text(summary.read_text().replace("converged", "running"))
    assert outcome(flowsolve.run(CASE)) == expected


def test_a_tighter_tolerance_goes_on_and_a_new_probe_has_empty_earlier_rows(flowsolve):
    loose = flowsolve.run(CASE | {"solver.tolerance": 1e-2}).summary["steps"]
    result = flowsolve.run({"probe.added.at": "0.5 0.5 0.5"} | CASE)
    probes = result.table("probes.csv")
    assert result.digest == flowsolve.run(CASE, output="whole").digest
    assert np.array_equal(np.isnan(probes["added_u"]), probes["step"] <= loose)
    assert np.array_equal(
        probes["inner_u"], flowsolve.run(CASE, output="whole").table("probes.csv")["inner_u"]
    )


def test_a_different_problem_is_refused_by_name(flowsolve):
    nodes = flowsolve.directory / "z.txt"
    nodes.write_text("\n".join(str(node / 7) for node in range(8)))
    case = {"constants.speed": 1} | CASE | {"boundary.lid.velocity": "speed*x 0 0"}
    case["grid.spacing_z"] = "file z.txt"
    before = contents(flowsolve.run(case).folder)
    refused = flowsolve.run(case | {"constants.speed": 2}, ranks=2, status=2)
    assert mentions(refused.stderr, "boundary.lid.velocity", "1*x", "2*x")
    assert mentions(refused.stderr, "--fresh", "--output", "--restart")
    nodes.write_text(nodes.read_text().replace("0.14", "0.15"))
    assert "grid.spacing_z" in flowsolve.run(case, status=2).stderr
    assert contents(refused.folder) == before


def test_results_without_a_checkpoint_are_kept_unless_the_run_was_killed(flowsolve):
    case = CASE | {"checkpoint.keep": 0}
    result = flowsolve.run(case)
    expected = outcome(result)
    assert "no checkpoint" in flowsolve.run(case, status=2).stderr
    summary = result.folder / "summary.json"
    summary.write_text(summary.read_text().replace("converged", "running"))
    assert outcome(flowsolve.run(case)) == expected


def test_fresh_removes_only_what_flowsolve_wrote(flowsolve):
    folder = flowsolve.run(CASE | {"output.every_steps": 1}).folder
    shutil.copy(folder / "lines/across.csv", folder / "lines/copy.csv")
    own = ["notes.txt", "fields/best.h5", "checkpoints/000000001.h5.bak", "lines/copy.csv"]
    for name in own[:-1]:
        (folder / name).write_text("mine")
    flowsolve.run(cavity("5 5 5"), "--fresh")
    clean = flowsolve.run(cavity("5 5 5"), output="clean")
    assert set(contents(folder)) == set(contents(clean.folder)) | set(own)


def test_another_programs_file_is_never_replaced(flowsolve):
    (flowsolve.directory / "history.csv").write_text("year,event\n")
    assert mentions(
        flowsolve.run(CASE, "--fresh", output=".", status=2).stderr, "history.csv", "--output"
    )
    assert (flowsolve.directory / "history.csv").read_text() == "year,event\n"


def test_fresh_spares_the_checkpoint_that_it_is_to_start_from(flowsolve):
    before = contents(flowsolve.run(CASE).folder)
    refused = flowsolve.run(CASE, "--fresh", "--restart", "out", status=2)
    assert mentions(refused.stderr, "--output", "input")
    assert contents(refused.folder) == before


def test_restart_of_the_same_problem_gives_the_unbroken_result(flowsolve):
    seed = stop_at(flowsolve, CASE, 3, output="seed").newest("checkpoints")
    restarted = flowsolve.run(CASE, "--restart", seed, ranks=3)
    whole = flowsolve.run(CASE, output="whole")
    assert restarted.digest == whole.digest
    assert outcome(restarted)["history.csv"] == outcome(whole)["history.csv"]


def test_restart_may_change_the_physics_and_is_continued_by_the_same_command(flowsolve):
    step = flowsolve.run(CASE, output="seed").summary["steps"]
    faster = CASE | {"boundary.lid.velocity": "2 0 0"}
    flowsolve.run(faster | {"solver.max_steps": step + 2}, "--restart", "seed", status=4)
    shutil.rmtree(flowsolve.directory / "seed")
    result = flowsolve.run(faster, "--restart", "seed")
    assert list(result.table("history.csv")["step"][:4]) == list(range(step, step + 4))
    assert largest_difference(result, flowsolve.run(faster, output="direct")) < 2e-5


def test_a_steady_restart_from_beyond_max_steps_says_so(flowsolve):
    flowsolve.run(CASE | {"solver.mode": "transient", "solver.max_steps": 9}, output="seed")
    result = flowsolve.run(CASE | {"solver.max_steps": 5}, "--restart", "seed", status=4)
    assert mentions(result.stderr, "max_steps", 5, "checkpoint")


def test_restart_may_not_change_the_grid(flowsolve):
    flowsolve.run(CASE, output="seed")
    refused = flowsolve.run(CASE | {"grid.spacing_y": "tanh 1"}, "--restart", "seed", status=2)
    assert "same grid" in refused.stderr and "grid.spacing_y" in refused.stderr


def flip_a_bit(path, dataset):
    with h5py.File(path) as file:
        offset = file[dataset].id.get_offset()
    damaged = bytearray(path.read_bytes())
    damaged[offset + 8] ^= 1
    path.write_bytes(damaged)


@pytest.mark.parametrize("dataset", ["state/v", "state/anderson_products0", "grid/x", None])
def test_a_damaged_checkpoint_is_named_and_the_one_before_is_used(flowsolve, dataset):
    case = CASE | {"checkpoint.every_steps": 2}
    newest = stop_at(flowsolve, case, 4).newest("checkpoints")
    if dataset:
        flip_a_bit(newest, dataset)
    else:
        newest.write_bytes(newest.read_bytes()[:5000])
    result = flowsolve.run(case, ranks=2)
    assert "damaged" in result.stderr and newest.name in result.stderr
    assert outcome(result) == outcome(flowsolve.run(case, output="whole"))


def test_a_run_with_no_whole_checkpoint_or_a_newer_one_is_refused(flowsolve):
    newest = stop_at(flowsolve, CASE, 2).newest("checkpoints")
    flip_a_bit(newest, "state/p")
    before = contents(newest.parent.parent)
    assert mentions(
        flowsolve.run(CASE, status=2).stderr, "no checkpoint", "out/checkpoints", "damaged"
    )
    assert contents(newest.parent.parent) == before
    with h5py.File(newest, "r+") as file:
        file.attrs["format_version"] = 99
    assert mentions(flowsolve.run(CASE, status=2).stderr, "format", 99)
