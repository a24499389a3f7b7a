"""Nothing in an output folder is lost, or passed off as something else, without a word."""

import shutil

import h5py
import pytest

from cases import cavity
from harness import ROOT
from killing import kill_all, wait_until
from messages import mentions
from privileges import heed_permissions
from results import contents

CASE = cavity("6 6 1") | {
    "solver.mode": "transient",
    "solver.dt": 0.02,
    "solver.max_steps": 4,
    "output.every_steps": 2,
    "checkpoint.every_steps": 2,
    "probe.a.at": "0.5 0.5 0.5",
    "line.l.from": "0 0.5 0.5",
    "line.l.to": "1 0.5 0.5",
    "slice.s.normal": "z",
    "slice.s.at": 0.5,
}
LONGER = CASE | {"solver.max_steps": 6}


def write_foreign_hdf5(path):
    with h5py.File(path, "w", libver="v108") as file:
        file["velocity"] = [1, 2]
        file.attrs.update(step=1, time=0.5)
    return path.read_bytes()


def test_another_programs_hdf5_files_are_neither_removed_nor_replaced(flowsolve):
    folder = flowsolve.run(CASE).folder
    names = ["statistics.h5", "fields/000000777.h5", "fields/000000008.h5"]
    theirs = [write_foreign_hdf5(folder / name) for name in names]
    flowsolve.run(LONGER)
    further = CASE | {"solver.max_steps": 9}
    refused = flowsolve.run(further | {"statistics.start": 1}, status=2)
    assert mentions(refused.stderr, "statistics.h5", "--output")
    assert mentions(flowsolve.run(further, "--fresh", status=2).stderr, "000000008.h5", "--output")
    assert [(folder / name).read_bytes() for name in names] == theirs


def test_damaged_files_of_our_own_are_still_known(flowsolve):
    folder = flowsolve.run(CASE | {"statistics.start": 0}).folder
    for path in folder.rglob("*.h5"):
        path.write_bytes(path.read_bytes()[:-1])
    stored = (ROOT / "tests/stored/format1_transient.h5").read_bytes()
    for step, size in enumerate([0, 20, 100, 3000, len(stored)], start=10):
        (folder / f"checkpoints/{step:09}.h5").write_bytes(stored[:size])
    (folder / "checkpoints/000000004.h5").write_bytes(bytes(5000))
    bare = cavity("4 4 1") | {"checkpoint.keep": 0, "output.fields": "none"}
    assert list(flowsolve.run(bare, "--fresh").folder.rglob("*.h5")) == []


def test_data_with_the_name_and_columns_of_a_line_is_not_replaced(flowsolve):
    measured = flowsolve.directory / "out/lines/l.csv"
    measured.parent.mkdir(parents=True)
    measured.write_text("x,y,z,u,v,w,p\n")
    assert mentions(flowsolve.run(CASE, status=2).stderr, "l.csv", "--output")
    assert contents(flowsolve.directory / "out") == {"lines/l.csv": b"x,y,z,u,v,w,p\n"}


def test_a_summary_that_is_cut_off_is_written_again(flowsolve):
    whole = flowsolve.run(CASE)
    path, expected = whole.folder / "summary.json", whole.summary
    path.write_bytes(path.read_bytes()[:200])
    found = flowsolve.run(CASE).summary
    assert found | {"seconds": None} == expected | {"seconds": None}


@pytest.mark.parametrize("keep", [2, 0])
def test_a_killed_run_starts_again_only_if_it_had_no_checkpoint_and_is_the_same(flowsolve, keep):
    case, folder = CASE | {"checkpoint.keep": keep}, flowsolve.directory / "out"
    process = flowsolve.start(case | {"solver.max_steps": 10**8})
    wait_until((folder / "fields/000000004.h5").exists)
    kill_all(process)
    shutil.rmtree(folder / "checkpoints", ignore_errors=True)
    before = contents(folder / "fields")
    assert "no checkpoint" in flowsolve.run(case | {"fluid.density": 2}, status=2).stderr
    assert contents(folder / "fields") == before
    flowsolve.run(case, status=2 if keep else 0)


def test_samples_that_differ_from_the_results_get_a_warning(flowsolve):
    before = contents(flowsolve.run(CASE).folder)
    assert flowsolve.run(CASE).stderr == ""
    changes = {"probe.a.at": "0.5 0.9 0.5", "probe.b.at": "0 0 0", "line.l.points": 10}
    again = flowsolve.run(CASE | changes)
    for warning, title in zip(
        again.stderr.splitlines(), ["probe a", "probe b", "line l"], strict=True
    ):
        assert mentions(warning, "warning", f"[{title}]", "changed")
    assert contents(again.folder) == before
    (moved,) = flowsolve.run(LONGER | changes).stderr.splitlines()
    assert mentions(moved, "[probe a]", "a.2_u")


def test_a_slice_that_has_lost_a_key_counts_as_changed(flowsolve):
    flowsolve.run(CASE | {"slice.s.every_steps": 2})
    assert mentions(flowsolve.run(CASE).stderr, "[slice s]", "changed")


def test_the_copy_of_the_case_is_that_of_the_last_launch_and_replaces_no_other_file(flowsolve):
    copy = flowsolve.run(CASE).folder / "resolved_case.txt"
    with h5py.File(flowsolve.run(LONGER, ranks=2).newest("checkpoints")) as file:
        assert file["case"][()].decode() in copy.read_text()
    copy.write_text("notes")
    assert mentions(
        flowsolve.run(CASE, "--fresh", status=2).stderr, "resolved_case.txt", "--output"
    )
    assert copy.read_text() == "notes"


def test_a_seed_that_is_ignored_gets_a_warning_unless_it_began_the_run(flowsolve):
    flowsolve.run(CASE | {"solver.max_steps": 1}, output="seed")
    flowsolve.run(CASE | {"solver.max_steps": 2}, output="other")
    flowsolve.run(CASE, "--restart", "seed")
    flowsolve.run(LONGER)
    assert flowsolve.run(LONGER, "--restart", "seed").stderr == ""
    for seed, cause in (("other", "no record"), ("gone", "no such file")):
        warning = flowsolve.run(LONGER, "--restart", seed).stderr
        assert mentions(warning, "--restart", "ignored", seed, cause)


@pytest.mark.parametrize(
    ("locked", "mode", "options"),
    [
        ("slices/s", 0o555, ["--fresh"]),
        ("slices/s", 0o555, []),
        ("checkpoints/000000004.h5", 0, []),
    ],
)
def test_a_lack_of_permission_is_named_and_changes_nothing(flowsolve, locked, mode, options):
    folder = flowsolve.run(CASE).folder
    before = contents(folder)
    heed_permissions(flowsolve)
    (folder / locked).chmod(mode)
    result = flowsolve.run(LONGER, *options, status=1)
    (folder / locked).chmod(0o755)
    assert locked in result.stderr and result.stderr.endswith(": Permission denied\n")
    assert contents(folder) == before


def test_an_empty_checkpoint_is_not_called_missing(flowsolve):
    flowsolve.run(CASE).newest("checkpoints").write_bytes(b"")
    assert mentions(flowsolve.run(LONGER, ranks=2).stderr, "000000004.h5", "cut off")
