"""Checkpoints of released formats, in tests/stored, open whole and go on."""

import shutil

import h5py
import numpy as np
import pytest

from harness import ROOT
from messages import resumed_at


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/stored").glob("*.h5")), ids=lambda path: path.stem
)
def test_a_stored_checkpoint_is_continued(flowsolve, path):
    with h5py.File(path) as file:
        case, step, digest = file["case"][()], file.attrs["step"], file.attrs["digest"].decode()
        energies = list(file["history/kinetic_energy"])
    (flowsolve.directory / "out/checkpoints").mkdir(parents=True)
    shutil.copy(path, flowsolve.directory / f"out/checkpoints/{step:09}.h5")
    opened = flowsolve.run(case, f"--set=solver.max_steps={step}", ranks=2, status=None)
    assert opened.digest == digest and "warning" not in opened.stderr
    further = ["--set=solver.max_steps=40"]
    resumed = flowsolve.run(case, *further)
    # The gaps beside its post are narrow enough to be slits today.
    whole = flowsolve.run(case, *further, "--set=solid.post.thin_parts=filled", output="whole")
    assert resumed_at(resumed) == step
    assert list(resumed.table("history.csv")["kinetic_energy"][: len(energies)]) == energies
    assert np.abs(resumed.state("u") - whole.state("u")).max() < 1e-5
    if "mean" in whole.summary:
        assert resumed.summary["mean"]["mean_velocity"] == pytest.approx(
            whole.summary["mean"]["mean_velocity"], abs=1e-5
        )
