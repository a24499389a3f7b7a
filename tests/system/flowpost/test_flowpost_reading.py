"""flowpost.open gives what the solver wrote, and reads no more than it is asked for."""

import fcntl
import re
import shutil
import tracemalloc
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray as xr

import flowpost
from cases import cavity
from flowpost.planes import Plane, cut
from harness import ROOT, Flowsolve

SHEARED = {
    "grid.cells": "6 5 4",
    "grid.size": "2*pi 1 2",
    "grid.origin": "0 1 -1",
    "grid.periodic": "x z",
    "grid.spacing_y": "tanh 1.2",
    "fluid.kinematic_viscosity": 0.01,
    "initial.velocity": "2*y, 0, sin(x)",
    "scalar.dye.diffusivity": 0.01,
    "scalar.dye.initial": "x + 10*y + 100*z",
    "solver.mode": "transient",
    "solver.dt": 0.01,
    "solver.max_steps": 4,
    "output.every_steps": 2,
    "output.fields": "velocity pressure vorticity dye",
    "probe.a.at": "1 1.5 0",
    "slice.cut.normal": "y",
    "slice.cut.at": 1.4,
    "slice.cut.every_steps": 1,
    "statistics.start": 0,
    "statistics.average": "x z",
}


@pytest.fixture(scope="module")
def sheared(tmp_path_factory):
    return Flowsolve(tmp_path_factory.mktemp("sheared")).run(SHEARED)


def test_a_folder_has_the_initial_formulas_at_its_coordinates(sheared):
    flow = flowpost.open(sheared.folder)
    assert flow.u.dims == ("time", "z", "y", "x")
    assert flow.step.values.tolist() == [0, 2, 4]
    assert flow.time.values == pytest.approx([0, 0.02, 0.04])
    assert flow.y_face.values[[0, -1]].tolist() == [1, 2]
    first = flow.sel(time=0)
    assert abs(first.u - 2 * flow.y).max() < 1e-12
    assert abs(first.w - np.sin(flow.x)).max() < 1e-12
    assert abs(first.dye - (flow.x + 10 * flow.y + 100 * flow.z)).max() < 1e-12
    assert first.vorticity_z.values[:, 2] == pytest.approx(-2)
    assert flow.sel(step=4).u.equals(flow.isel(time=-1).u)


@pytest.mark.parametrize(
    "key",
    [
        (1, 2, 3),
        (slice(None, None, -1), -1, slice(1, None, 5)),
        ([3, 0], slice(1, 4, 2), 6),
        (0, slice(2, 2), slice(None, None, -2)),
    ],
)
def test_any_selection_of_a_periodic_face_field_is_that_of_the_file(sheared, key):
    stored = sheared.state("u").T
    expected = np.concatenate([stored, stored[..., :1]], axis=2)
    found = flowpost.open(sheared.newest("checkpoints")).u
    assert found.dims == ("z", "y", "x_face")
    layers = expected[key[0]]
    assert np.array_equal(found[key].values, layers[(..., *key[1:])])


def test_planes_are_interpolated_on_a_stretched_grid(sheared):
    first = flowpost.open(sheared.folder).isel(time=0)
    expected = first.x.values + 14 + 100 * first.z.values[:, None]
    assert cut(first, "dye", Plane("y", 1.4)) == pytest.approx(expected)
    speed = np.hypot(2.8, np.sin(first.x.values))
    assert cut(first, "speed", Plane("y", 1.4))[0] == pytest.approx(speed)


def test_a_solids_zero_does_not_leak_into_an_interpolated_pressure():
    pressure = [[[0, 0, 1e5]], [[0, 1e5, 1e5 + 4]]]
    state = xr.Dataset({"pressure": (("z", "y", "x"), pressure)}, {"z": [0, 1]})
    assert cut(state, "pressure", Plane("z", 0.25)).tolist() == [[0, 1e5, 1e5 + 1]]


def test_slices_statistics_and_tables(sheared):
    planes = flowpost.open(sheared.folder / "slices" / "cut.xmf")
    assert planes.u.shape == (5, 4, 1, 6)
    assert planes.u[0].values == pytest.approx(2.8)
    means = flowpost.open(sheared.folder / "statistics.h5")
    assert means.uu.values.ravel().tolist() == means.tables["profiles"].uu.tolist()
    assert list(planes.tables) == ["history", "probes", "profiles"]
    assert planes.tables["probes"].a_dye.tolist() == sheared.table("probes.csv")["a_dye"].tolist()
    history = flowpost.tables(sheared.folder)["history"]
    assert history.kinetic_energy.iloc[-1] == sheared.summary["kinetic_energy"]
    assert (
        flowpost.open(sheared.newest("checkpoints"))
        .tables["history"][list(history)]
        .equals(history)
    )


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_checkpoint_has_the_snapshots_values_with_datums_and_density(flowsolve, precision):
    case = {
        "grid.cells": "12 8 1",
        "grid.size": "1.5 1 1",
        "grid.periodic": "z",
        "fluid.kinematic_viscosity": 0.1,
        "fluid.density": 3,
        "scalar.T.diffusivity": 0.1,
        "scalar.T.initial": 300,
        "boundary.in.face": "xmin",
        "boundary.in.type": "inlet",
        "boundary.in.velocity": "1 0 0",
        "boundary.in.value.T": "300 + y",
        "boundary.out.face": "xmax",
        "boundary.out.type": "outlet",
        "boundary.out.pressure": 1e5,
        "solid.block.shape": "box",
        "solid.block.min": "0.5 -1 -1",
        "solid.block.max": "0.8 0.4 2",
        "solver.precision": precision,
    }
    result = flowsolve.run(case)
    snapshot, state = (flowpost.open(result.newest(name)) for name in ("fields", "checkpoints"))
    assert state.u.dtype == {"double": np.float64, "single": np.float32}[precision]
    assert state.u.isel(x_face=0).values == pytest.approx(1)
    assert state.attrs["digest"] == result.digest
    for name in ["u", "v", "pressure", "T"]:
        found, expected = (cut(flow, name, Plane("z", 0.5)) for flow in (state, snapshot))
        assert found == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["format1_steady.h5", "format1_transient.h5"])
def test_stored_checkpoints_open(name):
    path = ROOT / "tests" / "stored" / name
    with h5py.File(path) as file:
        stored = file["state/v"][0, 1, 0]
        assert flowpost.open(path).v[0, 1, 0] == stored


def test_what_was_added_on_the_way_is_missing_before(flowsolve):
    case = cavity("4 4 1") | {"solver.mode": "transient", "output.every_steps": 1}
    flowsolve.run(case | {"solver.max_steps": 1, "probe.a.at": "0.5 1 0.5"})
    added = {"output.fields": "q_criterion", "probe.b.at": "0.5 1 0.5"}
    result = flowsolve.run(case | {"solver.max_steps": 2} | added)
    q = flowpost.open(result.folder).q_criterion
    assert q.isnull().all(["x", "y", "z"]).values.tolist() == [True, True, False]
    probes = flowpost.tables(result.folder)["probes"]
    assert probes[["a_u", "b_u"]].fillna(-1).to_numpy().tolist() == [[1, -1], [1, -1], [-1, 1]]


def test_a_run_that_is_being_written(sheared, tmp_path):
    folder = shutil.copytree(sheared.folder, tmp_path / "out")
    (folder / "summary.json").unlink()
    (folder / "fields" / "000000006.h5.partial").write_bytes(b"\x89HDF")
    with (folder / "history.csv").open("a") as history:
        history.write("5,0.05,0.01,1.2")
    with (folder / "fields" / "000000004.h5").open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        flow = flowpost.open(folder)
        assert flow.u[-1].equals(flowpost.open(sheared.folder).u[-1])
    assert flow.tables["history"].step.tolist() == [0, 1, 2, 3, 4]


def test_a_damaged_snapshot_is_named_and_left_out(sheared, tmp_path):
    folder = shutil.copytree(sheared.folder, tmp_path / "out")
    damaged = folder / "fields" / "000000002.h5"
    damaged.write_bytes(damaged.read_bytes()[:3000])
    with pytest.warns(flowpost.FlowpostWarning, match="000000002.h5"):
        assert flowpost.open(folder).step.values.tolist() == [0, 4]


def bytes_read():
    return int(re.search(r"rchar: (\d+)", Path("/proc/self/io").read_text())[1])


@pytest.mark.parametrize("normal", ["x", "y", "z"])
def test_one_plane_of_a_large_result_is_read_without_the_rest(tmp_path, normal):
    cells = 512
    (tmp_path / "fields").mkdir()
    with h5py.File(tmp_path / "fields" / "000000001.h5", "w") as file:
        file.attrs.update(step=1, time=0.5)
        for axis in "xyz":
            file[f"grid/{axis}"] = np.linspace(0, 1, cells + 1)
        # The file has 3 GB, nearly all of them a hole.
        file.create_dataset("velocity", (cells, cells, cells, 3), "f8")[7, 7, 7] = [1, 2, 3]
    before = bytes_read()
    tracemalloc.start()
    plane = flowpost.open(tmp_path).v.isel({"time": 0, normal: 7}).values
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert plane.shape == (cells, cells) and plane[7, 7] == plane.sum() == 2
    assert peak < 16e6 and bytes_read() - before < 48e6
