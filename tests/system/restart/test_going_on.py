"""A run that goes on keeps what it has found, and writes no more than the new steps need."""

import json
import re
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pandas as pd
import pytest

import flowpost
from cases import cavity
from harness import ROOT
from killing import wait_until
from messages import mentions
from results import contents

SAMPLED = cavity("6 6 1") | {
    "probe.a.at": "0.5 0.9 0.5",
    "line.l.from": "0 0.5 0.5",
    "line.l.to": "1 0.5 0.5",
    "slice.s.normal": "z",
    "slice.s.at": 0.5,
}
IN_TIME = SAMPLED | {"solver.mode": "transient", "solver.dt": 0.125}
AVERAGED = IN_TIME | {"statistics.average": "x"}
MOVED = {"probe.a.at": "0.5 0.3 0.5"}


def steps(count):
    return {"solver.max_steps": count}


def without(case, *sections):
    return {key: value for key, value in case.items() if not key.startswith(sections)}


def listed_steps(index):
    return [int(step) for step in re.findall(r"(\d{9})\.h5:/grid/x", index.read_text())]


def assert_is_kept(before, folder):
    """All files of `before`, but for those that grow and the checkpoints."""
    now, step = contents(folder), json.loads(before["summary.json"])["steps"]
    for name, data in before.items():
        if name.startswith(("fields/", "slices/s/")):
            assert now[name] == data
        elif not name.startswith(("checkpoints", "fields", "slices", "history", "probes", "force")):
            assert now[f"earlier/{step:09}/{name}"] == data


@pytest.mark.parametrize(
    ("case", "limit", "values"),
    [
        (AVERAGED, "solver.end_time", (0.5, 1, 1.5)),
        (AVERAGED, "solver.max_steps", (2, 3, 5)),
        (SAMPLED, "solver.tolerance", (1e-2, 1e-6, 1e-10)),
        (SAMPLED, "solver.max_steps", (1, 2, 1000)),
    ],
)
def test_the_results_of_each_end_are_kept(flowsolve, case, limit, values):
    ends = [contents(flowsolve.run(case | {limit: value}, status=None).folder) for value in values]
    folder = flowsolve.directory / "out"
    assert_is_kept(ends[0], folder)
    assert_is_kept({k: v for k, v in ends[1].items() if not k.startswith("earlier")}, folder)
    expected = [json.loads(end["summary.json"])["steps"] for end in ends]
    assert listed_steps(folder / "fields.xmf") == listed_steps(folder / "slices/s.xmf") == expected
    fresh = flowsolve.run(case | {limit: values[0]}, "--fresh", status=None)
    assert set(contents(fresh.folder)) == set(ends[0]) and not (folder / "earlier").exists()


def test_starting_again_spares_a_copy_of_earlier_results(flowsolve):
    for steps in (1, 2):
        folder = flowsolve.run(SAMPLED | {"solver.max_steps": steps}, status=4).folder
    copy = shutil.copytree(folder / "earlier/000000001", folder / "earlier/000000001_keep")
    kept = contents(copy)
    flowsolve.run(SAMPLED, "--fresh")
    assert kept and contents(copy) == kept


def test_they_outlast_a_stop_and_the_removal_of_their_sections(flowsolve):
    before = contents(flowsolve.run(IN_TIME | steps(2)).folder)
    (flowsolve.directory / "out/STOP").touch()
    assert flowsolve.run(IN_TIME | steps(4) | {"slice.s.at": 0.2}).summary["status"] == "stopped"
    (flowsolve.directory / "out/STOP").unlink()
    result = flowsolve.run(without(IN_TIME, "probe", "line", "slice") | steps(4), ranks=2)
    assert_is_kept(before, result.folder)
    assert (result.folder / "probes.csv").read_bytes().startswith(before["probes.csv"])


def test_a_stopped_run_keeps_a_line_that_is_removed(flowsolve):
    before = contents(flowsolve.run(IN_TIME | steps(4) | {"solver.max_minutes": 1e-9}).folder)
    assert_is_kept(before, flowsolve.run(without(IN_TIME, "line") | steps(4)).folder)


def test_a_column_holds_one_place(flowsolve):
    flowsolve.run(IN_TIME | steps(2))
    assert "a.2_u" in flowsolve.run(IN_TIME | MOVED | steps(4), ranks=2).stderr
    assert flowsolve.run(IN_TIME | MOVED | steps(5)).stderr == ""
    flowsolve.run(without(IN_TIME, "probe") | steps(6))
    flowsolve.run(IN_TIME | {"probe.a.at": "0.1 0.1 0.5"} | steps(7))
    result = flowsolve.run(IN_TIME | steps(8))
    places = {"a": [0.5, 0.9, 0.5], "a.2": [0.5, 0.3, 0.5], "a.3": [0.1, 0.1, 0.5]}
    assert result.summary["probe_columns"] == places
    still = {f"probe.p{n}.at": " ".join(map(str, at)) for n, at in enumerate(places.values())}
    whole = flowsolve.run(IN_TIME | still | steps(8), output="whole")
    table, expected = (pd.read_csv(run.folder / "probes.csv") for run in (result, whole))
    for n, (label, rows) in enumerate(zip(places, ([0, 1, 2, 8], [3, 4, 5], [7]), strict=True)):
        assert table[f"{label}_u"].dropna().to_dict() == expected[f"p{n}_u"][rows].to_dict()
    assert flowpost.tables(result.folder)["probes"]["a.2_u"].count() == 3


def test_a_folder_of_the_first_release_goes_on_likewise(flowsolve):
    stored = ROOT / "tests/stored/format1_duct"
    shutil.copytree(stored / "out", flowsolve.directory / "out")
    changes = ["--set=solver.end_time=0.06", "--set=probe.a.at=1.2 0.2 0.5"]
    result = flowsolve.run((stored / "case.ini").read_text(), *changes)
    assert_is_kept(contents(stored / "out"), result.folder)
    assert result.summary["probe_columns"] == {"a": [1.2, 0.5, 0.5], "a.2": [1.2, 0.2, 0.5]}


def test_the_index_of_the_snapshots_grows_in_place(flowsolve):
    case = IN_TIME | steps(10**8) | {"output.every_steps": 1}
    process, index = flowsolve.start(case), flowsolve.directory / "out/fields.xmf"
    wait_until(index.exists)
    with index.open() as opened:
        wait_until((flowsolve.directory / "out/fields/000000005.h5").exists)
        process.terminate()
        process.communicate(timeout=60)
        grids = ElementTree.fromstring(opened.read()).findall("Domain/Grid/Grid")
    assert len(grids) == len(list((flowsolve.directory / "out/fields").glob("*.h5"))) > 5


def test_checkpoints_do_not_grow_with_the_history_which_is_still_whole(flowsolve):
    case = IN_TIME | {"checkpoint.every_steps": 600, "checkpoint.keep": 9} | steps(1300)
    whole = flowsolve.run(case, output="whole")
    first, second, last = sorted((whole.folder / "checkpoints").glob("*.h5"))
    assert first.stat().st_size == second.stat().st_size
    with h5py.File(last) as file:
        assert np.array_equal(file["history/step"], np.arange(1301))
    seeded = flowsolve.run(case, "--restart", second, ranks=2)
    assert contents(seeded.folder)["history.csv"] == contents(whole.folder)["history.csv"]
    seeded.newest("checkpoints").unlink()
    shutil.copy(second, seeded.folder / "checkpoints")
    (seeded.folder / "history.csv").write_text("step,time\n")
    short = flowsolve.run(case)
    assert mentions(short.stderr, "history.csv", 701) and short.digest == whole.digest
