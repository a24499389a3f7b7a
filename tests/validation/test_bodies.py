"""Flows past bodies and over a step against published figures, on the GPU if there is one."""

import os

import numpy as np
import pytest

from harness import ROOT
from shapes import ball_triangles, binary_stl, box_of, cylinder, force_on, inlet, outlet


@pytest.fixture
def solve(flowsolve):
    def solve(case, *settings):
        flowsolve.device, threads = "auto", len(os.sched_getaffinity(0))
        text = (ROOT / "inputs" / case).read_text() if isinstance(case, str) else case
        quiet = ("checkpoint.keep=0", "output.fields=none")
        options = (f"--set={setting}" for setting in (*settings, *quiet))
        result = flowsolve.run(text, "--fresh", *options, threads=threads)
        summary = result.summary
        print(f"\n{summary['steps']} steps in {summary['seconds']}, on the {summary['device']}")
        assert summary["status"] == "finished" or summary["steps"] <= 100
        return result

    return solve


def compare(name, ours, published, tolerance):
    print(f"{name}: {ours:.6g} against {published:.6g}, {100 * (ours / published - 1):+.2f}%")
    assert ours == pytest.approx(published, rel=tolerance)


def rising_zeros(positions, values):
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return positions[at] - values[at] * np.diff(positions)[at] / np.diff(values)[at]


# Schaefer & Turek (1996), as refined by Nabh (1998), FeatFlow and Braack & Richter (2006).
def test_steady_cylinder(solve):
    result = solve("cylinder.ini")
    drag, lift, _ = 500 * force_on(result, "post")
    probes = result.summary["probes"]
    compare("2D-1 drag", drag, 5.57953523384, 0.005)
    compare("2D-1 lift", lift, 0.010618948146, 0.1)
    compare("2D-1 pressure", probes["front"]["p"] - probes["back"]["p"], 0.11752016697, 0.015)


def test_shedding_cylinder(solve):
    forces = solve("shedding.ini").table("forces.csv")
    starts = rising_zeros(forces["time"], forces["post_fy"])
    last = forces[forces["time"] > starts[-2]]
    compare("2D-2 Strouhal number", 0.1 / (starts[-1] - starts[-2]), 0.30184, 0.01)
    compare("2D-2 drag", 20 * last["post_fx"].max(), 3.227393, 0.015)
    compare("2D-2 lift", 20 * last["post_fy"].max(), 0.986571, 0.04)


def test_cylinder_across_a_duct(solve):
    case = (
        box_of("200 124 64", "2.5 0.41 0.41", 1e-3, spacing_x="focus 0.4 0.7 90")
        | {"grid.spacing_z": "tanh 1"}
        | inlet("16*0.45*y*z*(0.41-y)*(0.41-z)/0.41^4, 0, 0")
        | outlet()
        | cylinder("post", "0.5 0.2 0", 0.05)
    )
    drag, lift, _ = force_on(solve(case), "post") * 2 / (0.2**2 * 0.1 * 0.41)
    compare("3D-1Z drag", drag, 6.185333, 0.01)
    compare("3D-1Z lift", lift, 0.009401, 0.1)


def test_sphere(solve, tmp_path):
    result = solve("sphere.ini", "constants.n=32")
    drag, wake = force_on(result, "ball")[0], result.table("lines/wake.csv")
    compare("drag (Tabata & Itakura 1998)", 8 / np.pi * drag, 1.0895, 0.02)
    compare("wake (Fornberg 1988)", rising_zeros(wake["x"], wake["u"])[-1] - 0.5, 0.8735, 0.04)
    (tmp_path / "ball.stl").write_bytes(binary_stl(ball_triangles(0.5, 160)))
    changes = [f"solid.ball.{key}" for key in ("shape=stl", "file=ball.stl", "center=", "radius=")]
    meshed = solve("sphere.ini", "constants.n=32", *changes)
    compare("drag of an STL file", force_on(meshed, "ball")[0], drag, 0.003)


@pytest.mark.parametrize(("cells", "tolerance"), [(40, 0.05), (48, 0.04), (64, 0.02), (96, 0.01)])
def test_step(solve, cells, tolerance):
    floor = solve("step.ini", f"constants.n={cells}").table("lines/floor.csv")
    compare(
        "reattachment (Gartling 1990)", rising_zeros(floor["x"], floor["u"])[-1], 6.1, tolerance
    )
