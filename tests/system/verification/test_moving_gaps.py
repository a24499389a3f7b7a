"""Gaps and wedges of less than two cells, between walls that move differently."""

import numpy as np
import pytest

from killing import interrupted
from patch_cases import measured
from result_cases import quantities
from results import surfaces
from sections import block, box_of, cylinder, outlet, section, sphere, transient

# A slip patch on a solid selects the cut-cell form, though this one is dry.
FORMS = {"laminar": {}, "cut": section("boundary.dry", on="road", where="y < -0.5", type="slip")}
OPEN_ENDS = outlet() | outlet("xmin", "in")


def road(height, **keys):
    return block("road", "-1 -1 -1", f"4 {height} 2", **keys)


@pytest.mark.parametrize("form", FORMS)
def test_a_slit_has_the_flow_and_the_shear_of_couette(flowsolve, form):
    gap = 0.025
    case = (
        box_of("4 8 1", "0.5 1 1", 1, periodic="x z") | FORMS[form] | road(0.26, velocity="1 0 0")
    )
    case |= block("lid", f"-1 {0.26 + gap} -1", "2 2 2", velocity="3 0 0")
    case |= section("slice.cut", normal="x", at=0.25)
    case |= quantities("cut.flow_rate", "road.force_x", "lid.force_x")
    results = list(flowsolve.run(case).summary["results"].values())
    assert results == pytest.approx([2 * gap, 1 / gap, -1 / gap], rel=0.02)


@pytest.mark.parametrize("form", FORMS)
def test_a_wheel_that_rolls_in_creeping_flow_has_no_lift(flowsolve, form):
    """The flow is reversible, and its mirror image is its reverse. The grid is not symmetric."""
    case = box_of("48 24 1", "2 1 1", 100, periodic="x z") | FORMS[form]
    case |= road(0.1436, velocity="1 0 0")
    case |= cylinder("wheel", "0.7676 0.4436 0", 0.3, velocity="(0.4436-y)/0.3, (x-0.7676)/0.3, 0")
    drag, lift, _ = surfaces(flowsolve.run(case))["wheel"]["force"]
    assert abs(lift) < 0.3 * drag
    assert 1000 < drag < 5000


def test_a_ball_that_fits_its_pipe_moves_what_it_displaces_with_a_bounded_force(flowsolve):
    """The force must exceed Poiseuille's 8 pi mu U L, for the free length of the pipe."""
    case = box_of("20 12 12", "2 1.1 1.1", 1, origin="0 -0.54 -0.56") | OPEN_ENDS
    case |= cylinder("pipe", "0 0 0", 0.5, axis="x", invert="yes")
    loads = surfaces(flowsolve.run(case | sphere("ball", "0.96 0 0", 0.5, velocity="1 0 0")))
    flows = [loads[name]["flow_rate"] for name in ("in", "out", "pipe")]
    assert flows == pytest.approx(np.pi / 4 * np.array([-1, 1, 0]), rel=0.01)
    along, *across = loads["ball"]["force"]
    assert 8 * np.pi < -along < 3 * 8 * np.pi
    assert np.hypot(*across) < 0.05 * -along


def test_the_bits_are_the_same_on_three_ranks_and_after_a_restart(flowsolve):
    case = box_of("24 12 1", "2 1 1", 1, periodic="z") | OPEN_ENDS | transient(max_steps=4, dt=1e-3)
    case |= cylinder("plug", "0.93 0.5 0", 0.5, velocity="1 + t, 0, 0")
    whole = flowsolve.run(case, output="whole")
    interrupted(flowsolve, case, 2, ranks=3)
    assert measured(flowsolve.run(case)) == measured(whole)
