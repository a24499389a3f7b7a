"""Derived fields, slices and statistics against flows for which they are known."""

import h5py
import numpy as np
import pytest
from numpy import cos, pi, sin

from cases import vortex
from results import contents

START = {"solver.end_time": 0, "output.fields": "velocity pressure vorticity q_criterion"}


def read(path):
    with h5py.File(path) as file:
        nodes = [np.array(file["grid"][axis]) for axis in "xyz"]
        arrays = {name: np.array(file[name]).T for name in file if name != "grid"}
    centres = np.meshgrid(*((line[1:] + line[:-1]) / 2 for line in nodes), indexing="ij")
    return centres, arrays


def vortex_errors(path):
    (x, y, z), found = read(path)
    spin = [-cos(x) * sin(y) * sin(z), -sin(x) * cos(y) * sin(z), 2 * sin(x) * sin(y) * cos(z)]
    q = ((sin(x) * sin(y)) ** 2 - (cos(x) * cos(y)) ** 2) * cos(z) ** 2
    pressure = (cos(2 * x) + cos(2 * y)) * (cos(2 * z) + 2) / 16
    exact = {"vorticity": spin, "q_criterion": q, "pressure": pressure}
    return np.array([np.sqrt(np.mean((found[name] - exact[name]) ** 2)) for name in exact])


@pytest.mark.parametrize("folder", ["fields", "slices/cut"])
def test_vorticity_q_and_pressure_are_second_order(flowsolve, folder):
    """The slice lies between the last layer of cells and the first."""
    case = START | {"slice.cut.normal": "y", "slice.cut.at": 0.3, "grid.origin": "0 0.3 0"}
    coarse, fine = (
        vortex_errors(flowsolve.run(vortex(cells) | case, "--fresh", ranks=2).newest(folder))
        for cells in (24, 48)
    )
    assert (np.log2(coarse / fine) > 1.9).all() and (fine < 0.01).all()


def test_a_slice_is_exact_for_a_linear_flow_up_to_the_wall(flowsolve):
    case = START | {
        "grid.cells": "3 7 4",
        "grid.size": "1 1 1",
        "grid.periodic": "x z",
        "grid.spacing_y": "tanh 1",
        "fluid.kinematic_viscosity": 1,
        "initial.velocity": "2*y 0 0",
        "boundary.top.face": "ymax",
        "boundary.top.velocity": "2 0 0",
        "solver.mode": "transient",
        "slice.near.normal": "y",
        "slice.near.at": 0.99,
    }
    (_, y, _), found = read(flowsolve.run(case).newest("slices/near"))
    assert y == pytest.approx(np.full((3, 1, 4), 0.99))
    assert found["velocity"][0] == pytest.approx(2 * y)
    assert found["vorticity"][2] == pytest.approx(np.full((3, 1, 4), -2))
    del case["slice.near.normal"], case["slice.near.at"]
    assert not any("near" in name for name in contents(flowsolve.run(case, "--fresh").folder))


# u = y (1 + sin t) and w = y (cos t + sin t), with steps that vary.
SHEARED = {
    "grid.cells": "3 6 2",
    "grid.size": "1 1 1",
    "grid.periodic": "x z",
    "grid.spacing_y": "tanh_min 1",
    "fluid.kinematic_viscosity": 0.01,
    "fluid.acceleration": "y*cos(t), 0, y*(cos(t) - sin(t))",
    "initial.velocity": "y 0 y",
    "boundary.top.face": "ymax",
    "boundary.top.velocity": "1 + sin(t), 0, cos(t) + sin(t)",
    "solver.mode": "transient",
    "solver.cfl": 0.2,
    "solver.end_time": "1 + 2*pi",
    "statistics.start": 1,
    "probe.wall.at": "0.5 1 0.5",
}
MOMENTS = {"uu": 0.5, "vv": 0, "ww": 1, "uv": 0, "uw": 0.5, "vw": 0}


def test_means_and_stresses_are_weighted_by_time(flowsolve):
    result = flowsolve.run(SHEARED, ranks=2)
    steps = result.table("history.csv")["dt"][5:-1]
    assert steps.max() > 1.4 * steps.min()
    (_, y, _), found = read(result.folder / "statistics.h5")
    assert found["velocity"] == pytest.approx(np.array([y, 0 * y, 0 * y]), abs=3e-4)
    for name, moment in MOMENTS.items():
        assert found[name] == pytest.approx(moment * y**2, abs=5e-4)
    mean = result.summary["mean"]
    assert mean["duration"] == pytest.approx(2 * pi)
    assert mean["probes"]["wall"] == pytest.approx({"u": 1, "v": 0, "w": 0, "p": 0}, abs=3e-4)
    assert mean["mean_velocity"] == pytest.approx([0.5, 0, 0], abs=3e-4)
    assert not (result.folder / "profiles.csv").exists()


def test_profiles_are_along_the_axis_that_is_not_averaged(flowsolve):
    profiles = flowsolve.run(SHEARED | {"statistics.average": "x z"}, ranks=2).table("profiles.csv")
    assert profiles.dtype.names == ("y", "u", "v", "w", "p", *MOMENTS)
    assert profiles["u"] == pytest.approx(profiles["y"], abs=3e-4)
    assert profiles["uw"] == pytest.approx(profiles["y"] ** 2 / 2, abs=5e-4)


def test_variation_along_an_averaged_axis_counts_as_fluctuation(flowsolve):
    case = SHEARED | {"statistics.average": "y"}
    (x, _, _), found = read(flowsolve.run(case).folder / "statistics.h5")
    assert x.shape == (3, 1, 2)
    assert found["uu"] == pytest.approx(np.full(x.shape, 1.5 / 3 - 0.25), abs=0.01)
