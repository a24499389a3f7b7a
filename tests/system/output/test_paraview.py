"""ParaView itself reads the results."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest

from cases import cavity
from sections import sphere

CASE = cavity("5 4 3", 20, "tanh 1.3") | {
    "grid.origin": "-1 10 0.25",
    "grid.size": "2 1 0.5",
    "boundary.lid.velocity": "1, 0, 0.5*x",
    "output.every_steps": 2,
}


def read_with_paraview(reader, path):
    if not shutil.which("pvpython"):
        required = os.environ.get("FLOWSOLVE_REQUIRE_PARAVIEW")
        (pytest.fail if required else pytest.skip)("pvpython was not found")
    command = ["pvpython", Path(__file__).with_name("paraview_reader.py"), reader, path]
    # Debian's pvpython takes its library from the first python3 on the path.
    environment = os.environ | {"PATH": f"{Path(shutil.which('pvpython')).parent}:{os.defpath}"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.mark.parametrize("reader", ["XDMFReader", "Xdmf3ReaderS"])
def test_a_moved_folder_opens_with_the_right_grid_and_values(flowsolve, reader):
    result = flowsolve.run(CASE, ranks=2)
    result.folder = result.folder.rename(flowsolve.directory / "moved here")
    found = read_with_paraview(reader, result.folder / "fields.xmf")
    assert found["times"] == result.steps_in("fields")
    assert found["bounds"] == [-1, 1, 10, 11, 0.25, 0.75]
    with h5py.File(result.newest("fields")) as file:
        assert found["nodes"] == [list(file["grid"][axis]) for axis in "xyz"]
        assert np.array_equal(found["arrays"]["velocity"], np.reshape(file["velocity"], (60, 3)))
        assert np.array_equal(found["arrays"]["pressure"], np.ravel(file["pressure"]))
    checkpoint = read_with_paraview(reader, result.newest("checkpoints").with_suffix(".xmf"))
    assert checkpoint["arrays"]["pressure"] == found["arrays"]["pressure"]


@pytest.mark.parametrize("reader", ["XDMFReader", "Xdmf3ReaderS"])
def test_a_surface_opens_with_its_triangles_and_values(flowsolve, reader):
    case = CASE | sphere("ball", "0 10.5 0.5", 0.22) | {"output.surfaces": "ball"}
    case |= {"grid.cells": "12 8 6", "scalar.T.diffusivity": 1, "boundary.lid.value.T": "x"}
    result = flowsolve.run(case | {"solid.ball.value.T": 1, "solver.tolerance": 0.01})
    found = read_with_paraview(reader, result.folder / "surfaces" / "ball.xmf")
    assert found["times"] == result.steps_in("surfaces/ball")
    assert set(found["arrays"]) == {"pressure", "wall_shear_stress", "y_plus", "T", "flux.T"}
    with h5py.File(result.newest("surfaces/ball")) as file:
        assert np.array_equal(found["points"], file["grid/points"])
        assert np.array_equal(found["corners"], np.ravel(file["grid/triangles"]))
        assert all(np.array_equal(values, file[name]) for name, values in found["arrays"].items())
