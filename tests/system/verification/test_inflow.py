"""What enters through inlets and outlets: developed profiles, turbulence and synthetic eddies."""

import numpy as np
import pytest

from inflow_cases import (
    DEVELOPED,
    FRICTION_VELOCITY,
    ROUGHNESS_LENGTH,
    eddy_stream,
    empty_terrain,
    quarter_pipe,
)
from killing import interrupted
from messages import mentions
from results import surfaces
from sections import block, box_of, cylinder, inlet, outlet, section, transient


def entering(result):
    """k and the mixing length in the first cells."""
    k, omega = (result.state(f"turbulence_{name}")[0] for name in ("k", "omega"))
    return k, np.sqrt(k / 0.3) / omega


def rectangular_duct(y, z, width, height):
    """The series of Boussinesq 1868 over its mean, for y and z from the axis."""
    n = np.arange(1, 200, 2).reshape(-1, 1, 1)
    waves = n * np.pi / height
    shape = np.sin(n * np.pi / 2) / n**3 * np.cos(waves * z)
    shape = shape * (1 - np.cosh(waves * y) / np.cosh(waves * width / 2))
    mean = 2 / (np.pi * n**4) * (1 - np.tanh(waves * width / 2) / (waves * width / 2))
    return shape.sum(axis=0) / mean.sum()


def test_a_developed_pipe_has_poiseuilles_profile_and_loss(flowsolve):
    case = box_of("4 26 26", "1 1.1 1.1", 0.1, origin="0 -0.56 -0.53") | outlet() | DEVELOPED
    case |= cylinder("pipe", "0 0 0", 0.5, "x", invert="yes")
    case |= section("boundary.in", face="xmin", type="inlet", flow_rate="pi/4")
    result = flowsolve.run(case)
    _, y, z = result.points("u")
    radius = np.hypot(y, z)[0]
    uncut = radius < 0.47
    assert result.state("u")[0][uncut] == pytest.approx(2 - 8 * radius[uncut] ** 2, abs=0.01)
    assert surfaces(result)["in"]["flow_rate"] == pytest.approx(-np.pi / 4, rel=1e-13)
    assert surfaces(result)["in"]["mean_pressure"] == pytest.approx(32 * 0.1, rel=0.02)


def test_a_patch_on_a_plane_of_symmetry_is_half_of_a_rectangular_duct(flowsolve):
    case = box_of("4 40 24", "1 2 1.5", 1, origin="0 0 -0.75", spacing_y="tanh 1") | outlet("xmin")
    case |= inlet("-3 0 0", "xmax") | DEVELOPED | {"boundary.in.where": "y < 1 && abs(z) < 0.5"}
    result = flowsolve.run(case | section("boundary.symmetry", face="ymin", type="slip"))
    y, z = (along[-1, :20, 4:20] for along in result.points("u")[1:])
    exact = rectangular_duct(y, z, 2, 1)
    assert result.state("u")[-1, :20, 4:20] / -3 == pytest.approx(exact, abs=0.02)
    assert surfaces(result)["in"]["flow_rate"] == pytest.approx(-3, rel=1e-13)


def test_openings_that_a_solid_parts_each_have_the_mean_velocity(flowsolve):
    case = box_of("4 64 1", "1 1 1", 1, periodic="z") | block("b", "-1 0.31 -1", "2 0.41 2")
    result = flowsolve.run(case | inlet("1 0 0") | DEVELOPED | outlet())
    y, u = result.points("u")[1][0, :, 0], result.state("u")[0, :, 0]
    for low, high in ((0, 0.31), (0.41, 1)):
        inside = (y > low + 1 / 128) & (y < high - 1 / 128)
        across = (y[inside] - low) / (high - low)
        assert u[inside] == pytest.approx(6 * across * (1 - across), abs=0.01)


def test_a_developed_turbulent_pipe_has_an_even_pressure_gradient(flowsolve):
    """With a uniform inflow, the gradient is a quarter too high over the first diameters."""
    result = flowsolve.run(quarter_pipe(1e5, 24, 8) | {"solver.tolerance": 1e-3})
    gradient = -np.diff(result.state("p")[:, :4, :4].mean(axis=(1, 2)))
    developed = gradient[-8:-2].mean()
    assert gradient[:-2] == pytest.approx(developed, rel=0.05)


def test_a_developed_profile_needs_a_mean_velocity_and_a_cell(flowsolve):
    case = box_of("4 4 1", "1 1 1", 1, periodic="z") | outlet() | DEVELOPED
    result = flowsolve.run(case | inlet("y 0 0"), status=2)
    assert mentions(result.stderr, "velocity", "developed", "mean")
    slit = block("slit", "-1 0.4 -1", "2 0.6 2", invert="yes")
    result = flowsolve.run(case | inlet("1 0 0") | slit, status=2)
    assert mentions(result.stderr, "profile", "narrower than a cell")


# The cells are so short that the turbulence has no time to change within the first.
SHORT = "file short.txt"


@pytest.fixture
def short_cells(flowsolve):
    return lambda length: np.savetxt(
        flowsolve.directory / "short.txt", np.r_[0, length * np.geomspace(1e-4, 1, 24)]
    )


def test_each_slot_takes_its_own_hydraulic_diameter(flowsolve, short_cells):
    short_cells(2)
    case = box_of("24 40 1", "2 1 1", 1e-6, periodic="z", spacing_x=SHORT) | outlet()
    case |= inlet("2 0 0") | {"boundary.in.where": "y < 0.2 || y > 0.6", "solver.tolerance": 1e-3}
    k, length = entering(flowsolve.run(case))
    assert k[[4, 32], 0] == pytest.approx(1.5 * (0.05 * 2) ** 2, rel=0.03)
    assert length[[4, 32], 0] == pytest.approx([0.07 * 0.4, 0.07 * 0.8], rel=0.03)


def test_a_body_in_a_long_tunnel_gets_a_quiet_stream(flowsolve, short_cells):
    short_cells(16)
    case = box_of("24 32 1", "16 2 1", 1e-7, periodic="z", spacing_x=SHORT) | outlet()
    case |= inlet("1 0 0") | block("body", "2 0.9 -1", "5 1.05 2") | {"solver.tolerance": 1e-3}
    k, length = entering(flowsolve.run(case))
    assert np.sqrt(k[16, 0] / 1.5) == pytest.approx(0.0025, rel=0.03)
    assert length[16, 0] == pytest.approx(0.005 * 0.15, rel=0.03)


def test_a_flow_that_pressure_drives_enters_developed(flowsolve):
    """The reference is the same channel with periodic ends."""
    case = box_of("12 16 1", "4 1 1", 1e-5, periodic="z") | {"solver.tolerance": 1e-4}
    endless = flowsolve.run(case | {"grid.periodic": "x z", "fluid.acceleration": "0.005 0 0"})
    result = flowsolve.run(case | outlet() | outlet("xmin", "in", pressure=0.02), output="open")
    assert result.state("u")[0] == pytest.approx(endless.state("u")[0], rel=0.05)


def test_a_logarithmic_wind_gets_the_turbulence_of_richards_and_hoxey(flowsolve):
    result = flowsolve.run(empty_terrain("40 1 20") | {"solver.tolerance": 1e-3})
    k, length = entering(result)
    z = result.points("p")[2][0, 0]
    inner = slice(4, -1)  # The ground and the slip face change the cells next to them.
    assert k[0, inner] == pytest.approx(FRICTION_VELOCITY**2 / 0.3, rel=0.02)
    assert length[0, inner] == pytest.approx(0.41 * (z[inner] + ROUGHNESS_LENGTH), rel=0.02)
    assert result.state("u")[-1] == pytest.approx(result.state("u")[-2], rel=0.005)


def test_eddies_keep_the_flow_rate_and_the_bits(flowsolve):
    case = quarter_pipe(1e5, 6, 6) | {"grid.size": "0.5 7/12 7/12", "fluid.turbulence": "wale"}
    case |= {"boundary.in.turbulence_intensity": 0.1} | transient(max_steps=6)
    whole = flowsolve.run(case, output="whole")
    other = flowsolve.run(case | {"initial.seed": 2}, output="other")
    assert np.abs(whole.state("u")[0] - other.state("u")[0]).max() > 0.1
    rates = [surfaces(result)["in"]["flow_rate"] for result in (whole, other)]
    assert rates[0] == pytest.approx(rates[1], rel=1e-13)
    assert rates[0] == pytest.approx(-np.pi / 16, rel=1e-3)
    interrupted(flowsolve, case, 3)
    assert flowsolve.run(case, ranks=3).digest == whole.digest


def test_eddies_enter_with_the_given_intensity(flowsolve):
    case = eddy_stream(32, 0.1, 1 / 16) | {"grid.cells": "4 32 32", "grid.size": "0.125 1 1"}
    result = flowsolve.run(case | {"solver.end_time": 0.1})
    for name in "uvw":
        assert result.state(name)[0].std() == pytest.approx(0.1, rel=0.2)


def test_a_developed_rans_inflow_has_the_same_bits_on_three_ranks_and_after_a_restart(flowsolve):
    case = quarter_pipe(1e5, 6, 6) | {"solver.max_steps": 4}
    whole = flowsolve.run(case, output="whole", status=4)
    interrupted(flowsolve, case, 2)
    assert flowsolve.run(case, ranks=3, status=4).digest == whole.digest
