"""The files of an output folder hold what the manual says, and agree with each other."""

import h5py
import numpy as np
import pytest

from cases import SAMPLES, cavity
from messages import mentions

CASE = cavity("11 8 6", 50, "tanh 1") | SAMPLES | {"fluid.density": 2.5}


def test_a_snapshot_holds_the_checkpoints_flow_at_the_cell_centres(flowsolve):
    result = flowsolve.run(CASE, "--split", "2,1,2", ranks=4)
    u, v, w, p = (result.state(name) for name in "uvwp")
    assert (u.shape, v.shape, w.shape) == ((12, 8, 6), (11, 9, 6), (11, 8, 7))
    centred = [(u[1:] + u[:-1]) / 2, (v[:, 1:] + v[:, :-1]) / 2, (w[:, :, 1:] + w[:, :, :-1]) / 2]
    with h5py.File(result.newest("fields")) as file:
        assert (file.attrs["step"], file.attrs["time"]) == (result.summary["steps"], 0)
        assert np.array_equal(np.array(file["velocity"]).T, centred)
        assert np.array_equal(np.array(file["pressure"]).T, 2.5 * p)


def test_the_summary_describes_the_last_state(flowsolve):
    result = flowsolve.run(CASE)
    u, v, w, p = (result.state(name) for name in "uvwp")
    with h5py.File(result.newest("checkpoints")) as file:
        dx, dy, dz = np.meshgrid(*(np.diff(file["grid"][axis]) for axis in "xyz"), indexing="ij")
    squares = u[1:] ** 2 + u[:-1] ** 2 + v[:, 1:] ** 2 + v[:, :-1] ** 2
    squares += w[:, :, 1:] ** 2 + w[:, :, :-1] ** 2
    divergence = np.diff(u, axis=0) / dx + np.diff(v, axis=1) / dy + np.diff(w, axis=2) / dz
    summary = result.summary
    assert (summary["status"], summary["reason"], summary["cells"]) == (
        "converged",
        "tolerance",
        528,
    )
    assert summary["kinetic_energy"] == pytest.approx((squares / 4 * dx * dy * dz).sum(), rel=1e-13)
    assert summary["max_divergence"] == pytest.approx(np.abs(divergence).max(), abs=1e-13)
    assert abs((p * dx * dy * dz).sum()) < 1e-12
    assert result.table("history.csv")[-1]["kinetic_energy"] == summary["kinetic_energy"]
    assert result.table("probes.csv")[-1]["inner_p"] == summary["probes"]["inner"]["p"]
    seconds = summary["seconds"]
    assert 0 < seconds["setup"] + seconds["solve"] + seconds["output"] <= seconds["total"]


def test_a_checkpoint_holds_the_residual_history_and_the_halo_traffic(flowsolve):
    def traffic(result):
        with h5py.File(result.newest("checkpoints")) as file:
            return file["run"].attrs["halo_exchanges"], file["run"].attrs["halo_bytes"]

    alone = flowsolve.run(CASE, output="alone")
    first = traffic(flowsolve.run(CASE | {"solver.max_steps": 2}, ranks=2, status=4))
    assert traffic(alone) == (0, 0)
    # Each exchange passes from one to nine floats each way over a plane, and there are more.
    assert first[0] > 0 and first[1] > first[0] * 2 * 8 * 6 * 4
    assert traffic(flowsolve.run(CASE | {"solver.max_steps": 3}, status=4)) == first
    result = flowsolve.run(CASE, ranks=2)
    assert traffic(result) > first
    history = result.table("history.csv")
    with h5py.File(result.newest("checkpoints")) as file:
        assert (file.attrs["format_version"], file.attrs["digest"].decode()) == (1, alone.digest)
        assert (file["run"].attrs["ranks"], file["run"].attrs["device"]) == (2, b"cpu")
        assert "kinematic_viscosity = 0.02" in file["case"][()].decode()
        for column in history.dtype.names:
            assert np.array_equal(file["history"][column], history[column])
    assert list(history["step"]) == list(range(result.summary["steps"] + 1))
    assert history["residual_u"][-1] < 1e-4 * history["residual_u"][0]


def test_samples_reach_the_walls(flowsolve):
    line = {"line.up.from": "0.4 0 0.3", "line.up.to": "0.4 1 0.3", "line.up.points": 5}
    samples = flowsolve.run(CASE | line).table("lines/up.csv")
    assert samples.dtype.names == tuple("xyzuvwp")
    assert list(samples["y"]) == [0, 0.25, 0.5, 0.75, 1]
    assert [samples[name][0] for name in "uvw"] == [0, 0, 0]
    assert [samples[name][-1] for name in "uvw"] == pytest.approx([1, 0, 0], abs=1e-15)


def test_output_settings_change_only_the_output(flowsolve):
    settings = {"output.every_steps": 2, "output.history_every": 3, "output.fields": "pressure"}
    settings |= {"checkpoint.every_steps": 1, "checkpoint.keep": 3}
    result = flowsolve.run(CASE | settings)
    last = result.summary["steps"]
    assert result.steps_in("fields") == [*range(0, last, 2), last]
    assert list(result.table("history.csv")["step"]) == [*range(0, last, 3), last]
    assert result.steps_in("checkpoints") == [last - 2, last - 1, last]
    assert len(list((result.folder / "checkpoints").iterdir())) == 6
    assert "velocity" not in (result.folder / "fields.xmf").read_text()
    bare = flowsolve.run(CASE | {"output.fields": "none", "checkpoint.keep": 0}, output="bare")
    assert bare.digest == result.digest
    names = {path.name for path in bare.folder.iterdir()}
    tables = {"history.csv", "probes.csv", "forces.csv", "lines"}
    assert names == {"summary.json", "resolved_case.txt", *tables}


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_folder_that_cannot_be_made_is_a_system_failure(flowsolve, ranks):
    result = flowsolve.run(CASE, output="case.ini/out", ranks=ranks, status=1)
    assert result.stderr.count("flowsolve:") == 1 and mentions(result.stderr, "create", "case.ini")
