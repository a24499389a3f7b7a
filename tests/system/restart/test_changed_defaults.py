"""A stored run goes on with the defaults that it began with."""

import re
import shutil

import h5py
import numpy as np
import pytest

from harness import ROOT
from messages import found_complete
from results import contents

STORED = ROOT / "tests/stored/format1_duct"
CASE = (STORED / "case.ini").read_text()
# What the first release did unasked.
FORMER = {
    "solver.convection": "central",
    "boundary.out.hydrostatic": "no",
    "scalar.T.always_merge": "yes",
    "scalar.T.backflow": "nearest",
    "solid.heater.thin_parts": "filled",
}


def until(time):
    return f"--set=solver.end_time={time}"


@pytest.fixture
def stored(flowsolve):
    return shutil.copytree(STORED / "out", flowsolve.directory / "out")


def test_a_complete_run_is_still_complete(flowsolve, stored):
    again = flowsolve.run(CASE)
    assert found_complete(again) and again.stderr == ""
    assert contents(stored) == contents(STORED / "out")


@pytest.mark.usefixtures("stored")
def test_a_run_keeps_its_defaults_over_several_launches(flowsolve):
    flowsolve.run(CASE, until(0.1), ranks=2)
    resumed = flowsolve.run(CASE, until(0.3))
    former = [f"--set={key}={value}" for key, value in FORMER.items()]
    whole = flowsolve.run(CASE, until(0.3), *former, output="whole")
    assert np.abs(resumed.state("u") - whole.state("u")).max() < 1e-3
    with (
        h5py.File(resumed.newest("checkpoints")) as one,
        h5py.File(whole.newest("checkpoints")) as other,
    ):
        assert one["case"][()] == other["case"][()]
        assert one["case"][()].decode() in (resumed.folder / "resolved_case.txt").read_text()
    assert found_complete(flowsolve.run(CASE, until(0.3), *former))


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize(
    ("key", "value"), [("solver.convection", "auto"), ("boundary.out.hydrostatic", "yes")]
)
def test_asking_for_another_value_is_refused(flowsolve, key, value):
    refused = flowsolve.run(CASE, f"--set={key}={value}", status=2)
    assert re.search(rf"{key}\b.*\b{FORMER[key]}\b.*\b{value}\b", refused.stderr)


@pytest.mark.usefixtures("stored")
@pytest.mark.parametrize(
    ("output", "option"), [("seeded", "--restart=out"), ("out", "--fresh")], ids=["seed", "fresh"]
)
def test_a_new_run_takes_todays_defaults(flowsolve, output, option):
    today = flowsolve.run(CASE, until(0.05), "--check", output="none").stdout.split("\n#")[0]
    result = flowsolve.run(CASE, until(0.05), option, output=output)
    assert today in (result.folder / "resolved_case.txt").read_text()


@pytest.mark.parametrize(
    ("diffusion", "released"),
    [("explicit", -0.23635728140806941), ("implicit", -0.23640632505872436)],
)
def test_a_run_goes_on_merging_its_cut_cells_in_every_step(flowsolve, diffusion, released):
    """`released` is the heat flow that the first release reaches from the same folder."""
    heated = ROOT / "tests/stored/format1_heated"
    shutil.copytree(heated / "out", flowsolve.directory / "out")
    case = (heated / "case.ini").read_text()
    resumed = flowsolve.run(case, until(1), f"--set=solver.diffusion={diffusion}")
    heat_flow = resumed.summary["surfaces"]["rod"]["scalar_flow"]["T"]
    assert heat_flow == pytest.approx(released, rel=1e-8)


def test_large_eddies_go_on_without_a_wall_model(flowsolve):
    """V-cycles reach the figure too, at a divergence_tolerance of 1e-12."""
    checkpoint = ROOT / "tests/stored/format1_eddies/checkpoint.h5"
    (flowsolve.directory / "out/checkpoints").mkdir(parents=True)
    shutil.copy(checkpoint, flowsolve.directory / "out/checkpoints/000000003.h5")
    with h5py.File(checkpoint) as file:
        case = file["case"][()]
    resumed = flowsolve.run(case, "--set=solver.max_steps=10")
    assert resumed.summary["driving_acceleration"][0] == pytest.approx(5.86178e-05, rel=1e-5)
    assert "law of the wall" in flowsolve.run(case, "--fresh").stdout
