"""What fields hold inside solids stays out of the fluid: in a new run, and in slices and means."""

import h5py
import numpy as np
import pytest

from harness import ROOT

# A run of no steps shows the state that it starts from.
ROOM = {
    "grid.cells": "16 12 10",
    "grid.size": "1.6 1.2 1",
    "grid.periodic": "x",
    "fluid.kinematic_viscosity": 0.01,
    "solver.mode": "transient",
    "solver.max_steps": 0,
    "scalar.T.diffusivity": 1e-4,
    "scalar.T.initial": 300,
}
LATER = ROOM | {"scalar.T.initial": 7}
WAYS = {
    "restart": ["--restart=old"],
    "from": ["--set=initial.from=old"],
    "finer": ["--set=initial.from=old", "--set=grid.cells=37 25 23"],
    "coarser": ["--set=initial.from=old", "--set=grid.cells=11 9 7"],
}
NO_STEPS = ["--set=solver.mode=steady", "--set=solver.max_steps=0"]
NO_STEPS += ["--set=solver.dt=", "--set=solver.end_time="]


def heater(x, radius=0.42, value=400):
    keys = {"shape": "sphere", "center": f"{x} 0.6 0.5", "radius": radius, "value.T": value}
    return {f"solid.heater.{key}": text for key, text in (keys | {"wrap": "yes"}).items()}


def holds_fluid(result):
    with h5py.File(result.newest("checkpoints")) as file:
        state = file["state"]
        return np.array(state.get("solid_share", 0 * state["p"][()])).T < 1


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "solids", [{}, heater(0.5), heater(0.1, 0.2)], ids=["removed", "moved", "shrunk"]
)
def test_uncovered_cells_have_the_temperature_around_them(flowsolve, way, solids):
    flowsolve.run(ROOM | heater(0.1), output="old")
    result = flowsolve.run(LATER | solids, *WAYS[way])
    temperature, is_fluid = result.state("scalars/T"), holds_fluid(result)
    assert temperature[is_fluid] == pytest.approx(300, abs=1e-10)
    assert (temperature[~is_fluid] == 400).all()


@pytest.mark.parametrize(("way", "precision"), [("restart", "double"), ("finer", "single")])
def test_the_ranks_change_no_bit(flowsolve, way, precision):
    varied = {"scalar.T.initial": "300 + y*z + sin(x)", "initial.velocity": "y, 0, y*z*(1 - z)"}
    flowsolve.run(ROOM | varied | heater(0.1), output="old")
    case = LATER | {"solver.precision": precision}
    one = flowsolve.run(case, *WAYS[way])
    four = flowsolve.run(case, *WAYS[way], "--split=2,2,1", ranks=4, output="four")
    assert one.digest == four.digest


def test_a_new_scalar_has_its_initial_values_in_uncovered_cells_too(flowsolve):
    flowsolve.run(ROOM | heater(0.8), output="old")
    dye = {"scalar.dye.diffusivity": 1, "scalar.dye.initial": "y"}
    result = flowsolve.run(ROOM | dye, "--restart=old")
    assert result.state("scalars/dye") == pytest.approx(result.points("p")[1])


def test_a_chamber_that_no_fluid_touches_has_its_initial_value(flowsolve):
    flowsolve.run(ROOM | heater(0.8), output="old")
    inside = heater(0.8, 0.25, 7) | {"solid.heater.invert": "yes", "solid.heater.wrap": "no"}
    result = flowsolve.run(LATER | inside, "--restart=old")
    assert result.state("scalars/T")[holds_fluid(result)] == pytest.approx(7)


@pytest.mark.parametrize("cells", ["12 8 1", "29 19 1"])
@pytest.mark.parametrize("keeps_solid", [True, False])
def test_a_released_checkpoint_gives_the_fluid_no_pressure_of_a_solid(
    flowsolve, cells, keeps_solid
):
    stored = ROOT / "tests/stored/format1_block"
    removal = [f"--set=solid.block.{key}=" for key in ("shape", "min", "max") if not keeps_solid]
    options = [f"--set=initial.from={stored}/checkpoint.h5", f"--set=grid.cells={cells}"]
    case = (stored / "case.ini").read_text()
    result = flowsolve.run(case, *options, *removal, *NO_STEPS, status=4)
    with h5py.File(result.newest("checkpoints")) as file:
        pressure = result.state("p") + file["state/p"].attrs["datum"]
    assert pressure[holds_fluid(result)] == pytest.approx(1e5, abs=50)
    if not keeps_solid:
        assert result.state("u")[1:-1].min() > 0


def test_a_released_heater_leaves_no_heat(flowsolve):
    stored = ROOT / "tests/stored/format1_duct"
    removal = [f"--set=solid.heater.{key}=" for key in ("shape", "min", "max", "value.T")]
    result = flowsolve.run((stored / "case.ini").read_text(), f"--restart={stored}/out", *removal)
    assert result.state("scalars/T") == pytest.approx(300, abs=2)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_slices_and_profiles_take_nothing_from_inside_a_solid(flowsolve, precision):
    """The fluid rests at an outlet's pressure, and no heat leaves the solid."""
    case = ROOM | heater(0.8) | {"solver.precision": precision, "solver.max_steps": 1}
    case |= {"boundary.top.face": "ymax", "boundary.top.type": "outlet"}
    case |= {"boundary.top.pressure": 1e5, "solver.dt": 1e-9, "statistics.average": "x z"}
    case |= {"slice.s.normal": "z", "slice.s.at": 0.72, "output.fields": "pressure T solid"}
    result = flowsolve.run(case, "--split=1,1,2", ranks=2)
    with h5py.File(result.newest("slices/s")) as file:
        is_fluid = file["solid"][()] < 1
        assert not is_fluid.all()
        assert file["pressure"][()][is_fluid] == pytest.approx(1e5)
        assert file["T"][()][is_fluid] == pytest.approx(300)
    assert result.table("profiles.csv")["p"] == pytest.approx(1e5)
