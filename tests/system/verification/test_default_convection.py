"""`convection = auto` has no wiggles, and numerical diffusion is reported."""

import re

import numpy as np
import pytest

from cases import cavity, vortex
from results import surfaces
from sections import LAMINAR, block, box_of, cylinder, inlet, outlet, section, transient

BLOCKS = {
    "box": block("b", "2 0.75 -1", "2.5 1.25 2"),
    "formula": section("solid.b", shape="formula", level="max(abs(x - 2.25), abs(y - 1)) - 0.25"),
}


@pytest.mark.parametrize("shape", BLOCKS)
@pytest.mark.parametrize("viscosity", [1e-2, 1e-4, 0])
def test_a_stream_slows_smoothly_towards_a_block(flowsolve, viscosity, shape):
    case = box_of("64 32 1", "4 2 1", viscosity, periodic="z") | inlet("1 0 0") | outlet()
    case |= section("boundary.sides", face="ymin ymax", type="slip") | transient(end_time=3)
    ahead = flowsolve.run(case | LAMINAR | BLOCKS[shape]).state("u")[:33, 16, 0]
    assert (ahead[0], ahead[-1]) == (1, 0)
    assert np.diff(ahead).max() < 0


@pytest.mark.parametrize("peclet", [1, 3, 10, 1000])
def test_a_suction_layer_that_is_thinner_than_a_cell_has_no_wiggles(flowsolve, peclet):
    """Fluid crosses a channel whose far wall slides: u = (exp(Pe y) - 1) / (exp(Pe) - 1).

    QUICK leaves a dip of 2% beside it at most, where central differences swing across the channel.
    """
    case = box_of("1 16 1", "1 1 1", f"1/(16*{peclet})", periodic="x z")
    case |= inlet("0 1 0", "ymin") | inlet("1 1 0", "ymax", "top")
    profile = flowsolve.run(case).state("u")[0, :, 0]
    assert np.diff([0, *profile, 1]).min() > -0.03


CHANNEL = box_of("12 16 8", "2 1 1", 0, periodic="x z", spacing_y="tanh 1.5")
CHANNEL |= {"initial.velocity": "4*y*(1-y), 0, 0", "initial.noise": 0.2}


@pytest.mark.parametrize("case", [vortex(16), CHANNEL])
def test_the_vortex_and_the_channel_keep_their_energy(flowsolve, case):
    case = case | transient(dt=0.002, max_steps=50, divergence_tolerance=1e-12)
    energy = flowsolve.run(case | {"fluid.kinematic_viscosity": 0}).table("history.csv")
    assert np.ptp(energy["kinetic_energy"]) < 1e-7 * energy["kinetic_energy"][0]


def test_it_is_central_where_cells_resolve_the_flow(flowsolve):
    case = cavity("16 16 1", 20) | {"solver.tolerance": 1e-11}
    central = flowsolve.run(case | {"solver.convection": "central"}, output="central")
    assert np.abs(flowsolve.run(case).state("u") - central.state("u")).max() < 1e-9


@pytest.mark.parametrize("peclet", [1, 6, 40])
def test_numerical_diffusion_is_measured(flowsolve, peclet):
    """Upwind convection adds the diffusivity u h / 2."""
    case = box_of("32 1 1", "1 1 1", 0.1, periodic="x y z") | {"initial.velocity": "1 0 0"}
    case |= section("scalar.c", diffusivity=f"1/(32*{peclet})", initial="sin(2*pi*x)")
    result = flowsolve.run(case | {"scalar.c.convection": "upwind"} | transient(max_steps=3))
    found = re.findall(r"numerical diffusion\b.*\bc\b\D*([\d.]+)", result.stderr)
    assert [float(ratio) for ratio in found] == ([peclet / 2] if peclet > 2 else [])


def test_streams_side_by_side_along_the_grid_have_no_numerical_diffusion(flowsolve):
    case = box_of("24 12 1", "2 1 1", 0.1, periodic="z") | inlet("1 0 0") | outlet()
    case |= section("boundary.sides", face="ymin ymax", type="slip")
    case |= {"scalar.c.diffusivity": 1e-5, "boundary.in.value.c": "y > 0.5"}
    assert "numerical diffusion" not in flowsolve.run(case).stderr
    slanted = case | {"boundary.in.velocity": "3*y^2, 0, 0"}
    assert "numerical diffusion" in flowsolve.run(slanted, "--fresh").stderr


def annulus(shape):
    """Nine cells lie across the gap, between the radii 0.5 and 1."""
    case = box_of("40 40 1", "2.2 2.2 1", 4e-4, origin="-1.1 -1.1 0", periodic="z")
    case |= {"solver.tolerance": 1e-4}
    if shape == "cylinder":
        return case | cylinder("outer", "0 0 0", 1, invert="yes") | cylinder("inner", "0 0 0", 0.5)
    case |= section("solid.outer", shape="formula", level="1 - x^2 - y^2")
    return case | section("solid.inner", shape="formula", level="x^2 + y^2 - 0.25")


@pytest.mark.parametrize("shape", ["cylinder", "formula"])
def test_fast_flow_between_turning_cylinders_has_couettes_torque(flowsolve, shape):
    loads = surfaces(flowsolve.run(annulus(shape) | {"solid.inner.velocity": "-y, x, 0"}))
    torques = [loads["outer"]["torque"][2], -loads["inner"]["torque"][2]]
    assert torques == pytest.approx([4 * np.pi * 4e-4 * 0.25 / 0.75] * 2, rel=0.03)


def test_fast_flow_in_a_curved_channel_has_deans_flow_rate(flowsolve):
    """The acceleration 40 nu / r drives u = 20 (ln(2) (r - 1 / r) / 3 - r ln(r))."""
    push = "40*1e-3/max(x^2 + y^2, 0.01)"
    case = annulus("formula") | {"fluid.acceleration": f"-y*{push}, x*{push}, 0"}
    case |= {"fluid.kinematic_viscosity": 1e-3, "solver.tolerance": 1e-3}
    rate = flowsolve.run(case).state("u")[20, :20, 0].sum() * 2.2 / 40
    assert rate == pytest.approx(15 / 4 - 20 / 3 * np.log(2) ** 2, rel=0.03)
