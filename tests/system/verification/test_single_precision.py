"""Single precision: its accuracy, where it stops, its files, and changes of precision."""

import h5py
import numpy as np
import pytest
from numpy import cos, exp, sin

from cases import cavity, vortex
from failures import FAILURES, LOCAL
from killing import interrupted
from messages import found_complete, megabytes_per_rank, mentions
from results import everything, force_on, largest_difference, order_of, surfaces
from scalar_cases import centres, flows, plane, snapshot
from sections import block, inlet, outlet, section, transient
from single_cases import ATMOSPHERE, SINGLE, SINGLES

DOUBLE = {"solver.precision": "double"}


@pytest.mark.parametrize("diffusion", ["explicit", "implicit"])
def test_drifting_vortices_are_second_order(flowsolve, diffusion):
    errors = []
    for cells in (32, 64):
        case = plane(f"{cells} {cells}", "2*pi 2*pi 1") | SINGLE
        case |= transient(end_time=1, dt=0.64 / cells, diffusion=diffusion)
        case |= {"grid.periodic": "x y z", "fluid.kinematic_viscosity": 0.1}
        case["initial.velocity"] = "1 + sin(x)*cos(y), -cos(x)*sin(y), 0"
        result = flowsolve.run(case, "--fresh")
        x, y, _ = result.points("u")
        errors.append(np.abs(result.state("u") - 1 - sin(x - 1) * cos(y) * exp(-0.2)).max())
    assert result.state("u").dtype == snapshot(result, "velocity").dtype == np.float32
    assert order_of(errors) == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("solver", [{}, transient(end_time=15)], ids=["steady", "transient"])
def test_a_drop_below_the_last_digit_of_the_atmosphere_drives_a_channel(flowsolve, solver):
    drop, cells = 0.003, 16  # Near the atmosphere's pressure, single numbers are 0.008 apart.
    case = plane(f"8 {cells}") | SINGLE | solver
    case |= section("fluid", dynamic_viscosity=0.12, density=1.2) | {"probe.p.at": "0.25 0.5 0.5"}
    case |= outlet("xmin", "in", pressure=ATMOSPHERE + drop) | outlet(pressure=ATMOSPHERE)
    result = flowsolve.run(case)
    rate = drop / (12 * 0.12) * (1 + 2 / cells**2)  # with the error of the grid
    assert surfaces(result)["out"]["flow_rate"] == pytest.approx(rate, rel=2e-5)
    exact = ATMOSPHERE + drop * (1 - centres(result)[0])
    assert np.abs(snapshot(result, "pressure") - exact).max() < 1e-4 * drop
    assert result.summary["probes"]["p"]["p"] == pytest.approx(ATMOSPHERE + 0.75 * drop, abs=1e-7)
    assert force_on(result, "ymax")[1] == pytest.approx(ATMOSPHERE + drop / 2, abs=1e-7)


def test_only_fluid_with_an_outlet_has_its_pressure(flowsolve):
    case = plane("8 16") | SINGLE | block("shelf", "-1 0.5 -1", "2 0.75 2")
    case |= inlet("0.001 0 0") | outlet(pressure=ATMOSPHERE, where="y < 0.5")
    case |= {"boundary.in.where": "y < 0.5", "fluid.kinematic_viscosity": 0.01}
    case |= {"probe.open.at": "0.5 0.2 0.5", "probe.sealed.at": "0.5 0.9 0.5"}
    result = flowsolve.run(case)
    exact = np.where(centres(result)[1] < 0.5, ATMOSPHERE, 0)
    assert np.abs(snapshot(result, "pressure") - exact).max() < 0.01
    probed = [result.summary["probes"][name]["p"] for name in ("open", "sealed")]
    assert probed == pytest.approx([ATMOSPHERE, 0], abs=0.01)
    assert force_on(result, "shelf")[1] == pytest.approx(ATMOSPHERE, abs=0.01)


@pytest.mark.parametrize("solver", [{}, transient(end_time=2)], ids=["steady", "transient"])
def test_a_millikelvin_is_conducted_at_room_temperature(flowsolve, solver):
    case = plane("16 4") | SINGLE | solver | {"fluid.kinematic_viscosity": 1}
    case |= section("scalar.T", diffusivity=1, initial=300) | {"probe.p.at": "0.3 0.5 0.5"}
    case |= {"boundary.hot.face": "xmax", "boundary.hot.value.T": 300.001}
    case |= {"boundary.cold.face": "xmin", "boundary.cold.value.T": 300}
    result = flowsolve.run(case)
    assert np.abs(snapshot(result, "T") - 300 - 0.001 * centres(result)[0]).max() < 2e-8
    assert result.summary["probes"]["p"]["T"] == pytest.approx(300.0003, abs=2e-8)
    assert flows(result.summary)["cold"] == pytest.approx(0.001, rel=1e-4)


@pytest.mark.parametrize("average", ["none", "x"])
def test_a_long_average_keeps_its_digits(flowsolve, average):
    case = plane("1 1") | SINGLE | transient(end_time="100*pi", dt="pi/400")
    case |= {"grid.periodic": "x y z", "fluid.kinematic_viscosity": 1}
    case |= {"initial.velocity": "0.7 0 0", "fluid.acceleration": "0, cos(t), 0"}
    case |= section("scalar.T", diffusivity=1, initial=300, source="0.01*cos(t)")
    case |= section("statistics", start=0, average=average) | {"output.history_every": 10**6}
    with h5py.File(flowsolve.run(case).folder / "statistics.h5") as file:
        assert file["velocity"][0, 0, 0, 0] == pytest.approx(0.7, rel=1e-7)
        assert file["T"][0, 0, 0] == pytest.approx(300, abs=1e-6)
        assert [file[name][0, 0, 0] for name in ("vv", "vT", "TT")] == pytest.approx(
            [0.5, 0.005, 0.00005], rel=1e-5
        )


@pytest.mark.parametrize("name", ["single steady duct", "single implicit duct"])
def test_every_feature_agrees_with_double_precision(flowsolve, name):
    case = SINGLES[name] | {"output.fields": "velocity pressure T dye"}
    single, double = flowsolve.run(case), flowsolve.run(case | DOUBLE, output="double")
    for field in ("velocity", "pressure", "T", "dye"):
        assert np.abs(snapshot(single, field) - snapshot(double, field)).max() < 1e-4, field
    for surface, expected in surfaces(double).items():
        for figure, value in expected.items():
            assert surfaces(single)[surface][figure] == pytest.approx(value, abs=2e-4), figure
    cycles = [result.summary["pressure_cycles_per_step"] for result in (single, double)]
    assert cycles[0] <= 1.05 * cycles[1]


def test_a_tolerance_out_of_reach_ends_at_the_rounding(flowsolve):
    case = cavity("16 16 16") | {"solver.tolerance": 1e-12}
    single, double = flowsolve.run(case | SINGLE), flowsolve.run(case, output="double")
    assert mentions(single.stderr, "warning", "single precision", "tolerance")
    assert (single.summary["status"], single.summary["reason"]) == ("converged", "rounding")
    assert single.summary["steps"] < 25 and largest_difference(single, double) < 1e-6
    assert found_complete(flowsolve.run(case | SINGLE))


def test_a_flow_that_is_lost_in_the_rounding_does_not_converge(flowsolve):
    result = flowsolve.run(
        cavity("16 16 1") | SINGLE | {"fluid.acceleration": "0 -1e6 0"}, status=4
    )
    assert mentions(result.stderr, "rounding", "precision = double")
    assert result.summary["reason"] == "rounding" and result.summary["steps"] < 40


def test_no_cycles_are_spent_on_a_divergence_out_of_reach(flowsolve):
    case = cavity("16 16 16", 0.01) | SINGLE
    result = flowsolve.run(case | transient(dt=10, max_steps=10, divergence_tolerance=1e-12))
    assert mentions(result.stderr, "warning", "divergence_tolerance", 1e-12)
    assert result.summary["max_divergence"] < 1e-6 * 16
    assert result.summary["pressure_cycles_per_step"] < 20


@pytest.mark.parametrize("name", ["single steady", "single explicit duct"])
def test_one_result(flowsolve, name):
    case = SINGLES[name] | {"grid.cells": "25 21 17"}  # enough for threads
    expected = everything(flowsolve.run(case, output="whole"))
    interrupted(flowsolve, case, 2, "--split", "1,1,2", ranks=2)
    interrupted(flowsolve, case, 4, "--split", "3,1,1", ranks=3)
    assert everything(flowsolve.run(case, threads=2)) == expected


@pytest.mark.parametrize(("first", "second"), [(SINGLE, DOUBLE), (DOUBLE, SINGLE)])
def test_a_run_changes_its_precision(flowsolve, first, second):
    case = SINGLES["single steady duct"] | {"output.fields": "velocity pressure T"}
    source = flowsolve.run(case | first, output="source")
    refused = flowsolve.run(case | second, output="source", status=2)
    assert mentions(refused.stderr, "solver.precision")
    case |= second | {"solver.max_steps": 0}
    restarted = flowsolve.run(case, "--restart", "source", ranks=2, status=4)
    seeded = flowsolve.run(case | {"initial.from": "source"}, output="seeded", status=4)
    for field in ("velocity", "pressure", "T"):
        assert np.abs(snapshot(restarted, field) - snapshot(source, field)).max() < 1e-6
        inner = np.s_[..., :-1, :, :]  # Interpolation leaves out the outlet's faces.
        assert np.abs(snapshot(seeded, field) - snapshot(source, field))[inner].max() < 1e-6


def test_a_checkpoint_states_its_datums_and_guards_them(flowsolve):
    case = SINGLES["single steady duct"] | {"output.fields": "T"}
    result = interrupted(flowsolve, case, 1)
    with h5py.File(result.newest("checkpoints"), "r+") as file:
        stored = file["state/scalars/T"]
        values = stored[()].astype(float) + stored.attrs["datum"]
        assert np.array_equal(values.T, snapshot(result, "T"))
        file["state/p"].attrs.modify("datum", ATMOSPHERE + 1.0)
    for precision in (SINGLE, DOUBLE):
        refused = flowsolve.run(case | precision, "--restart", "out", output="next", status=2)
        assert mentions(refused.stderr, "damaged", "state/p")


def test_the_fields_take_half_the_memory(flowsolve):
    def megabytes(case):
        return megabytes_per_rank(flowsolve.run(case, "--check"))

    case = vortex(64) | {"solver.max_steps": 0}
    saved = 1e6 * (megabytes(case) - megabytes(case | SINGLE)) / 64**3
    assert saved > 4 * 10  # three velocities and a pressure
    small = case | SINGLE | {"grid.cells": "32 32 32"}
    used = flowsolve.run(small).summary["bytes_per_cell"] * 32**3
    assert megabytes(small) == pytest.approx(1e-6 * used, abs=0.06)


def test_failures_are_explained(flowsolve):
    case, terms, _ = FAILURES["courant 10"]
    message = flowsolve.run(case | SINGLE, status=3).stderr
    assert mentions(message, *terms)
    warm = LOCAL | section("scalar.T", diffusivity=1, initial="300 + x") | SINGLE
    warm |= section("solver", diffusion="explicit", dt=0.01)
    assert mentions(flowsolve.run(warm, "--fresh", status=3).stderr, "T", "differ", 300)
    huge = flowsolve.run(FAILURES["steady"][0] | SINGLE, "--fresh", status=2).stderr
    assert mentions(huge, "[initial] velocity", "single precision")
