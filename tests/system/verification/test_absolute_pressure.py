"""An outlet at one atmosphere costs no digits, and all results still have absolute pressures."""

import shutil

import h5py
import numpy as np
import pytest

import flowpost
from harness import ROOT
from messages import resumed_at
from results import surfaces
from sections import block, box_of, inlet, outlet, section, transient

ATMOSPHERE = 101325
AIR = box_of("24 12 1", "30 10 1", 1.5e-5, periodic="z") | {"fluid.density": 1.2}
DRAUGHT = AIR | inlet("1e-5 0 0") | section("probe.a", at="7 2 0.5")


def stored_pressure(result, folder="fields"):
    return flowpost.open(result.newest(folder)).pressure.values.squeeze()


@pytest.mark.parametrize("solver", [{}, transient(max_steps=10)], ids=["steady", "transient"])
def test_a_slow_draught_is_the_same_at_any_outlet_pressure(flowsolve, solver):
    gauge = flowsolve.run(DRAUGHT | solver | outlet(), output="gauge")
    absolute = flowsolve.run(DRAUGHT | solver | outlet(pressure=ATMOSPHERE))
    assert np.array_equal(absolute.state("u"), gauge.state("u"))
    digits = {"abs": 3 * np.spacing(float(ATMOSPHERE)), "rel": 0}
    assert np.ptp(stored_pressure(gauge)) > 10 * digits["abs"]
    for folder in ("fields", "checkpoints"):
        excess = stored_pressure(absolute, folder) - ATMOSPHERE
        assert excess == pytest.approx(stored_pressure(gauge), **digits)
    for read in (
        lambda r: r.summary["probes"]["a"]["p"],
        lambda r: surfaces(r)["in"]["mean_pressure"],
    ):
        assert read(absolute) - ATMOSPHERE == pytest.approx(read(gauge), **digits)


def test_a_released_run_without_a_datum_goes_on(flowsolve):
    stored = ROOT / "tests/stored/format1_block"
    (flowsolve.directory / "out/checkpoints").mkdir(parents=True)
    shutil.copy(stored / "checkpoint.h5", flowsolve.directory / "out/checkpoints/000000020.h5")
    case = (stored / "case.ini").read_text()
    with h5py.File(stored / "checkpoint.h5") as file:
        assert flowsolve.run(case).digest == file.attrs["digest"].decode()
    further = ["--set=solver.end_time=0.3", "--set=solver.convection=central"]
    resumed, whole = flowsolve.run(case, *further), flowsolve.run(case, *further, output="whole")
    assert resumed_at(resumed) == 20
    assert stored_pressure(resumed) == pytest.approx(stored_pressure(whole), abs=1e-2, rel=0)


def test_sealed_fluid_stays_at_zero_when_a_restart_changes_the_datum(flowsolve):
    case = AIR | block("shelf", "-1 4 -1", "31 6 2") | outlet(where="y < 5")
    flowsolve.run(case, output="old")
    case |= {"boundary.out.pressure": ATMOSPHERE, "solver.max_steps": 0}
    result = flowsolve.run(case, "--restart=old", status=None)
    assert np.abs(stored_pressure(result)[7:]).max() < 1e-9
