"""Flows past bodies and over a step against published figures, on the GPU if there is one."""

import itertools

import numpy as np

from harness import ROOT
from results import force_on
from sections import box_of, cylinder, inlet, outlet, section, sphere
from stl_files import ball_triangles, binary_stl
from thin_cases import plate_in_a_stream
from validation.plots import Curve, Levels, Panel, settling
from validation.recorder import NO_FILES

# These refined the benchmarks of Schaefer & Turek (1996).
NABH, FEATFLOW, BRAACK = "Nabh 1998", "FeatFlow", "Braack & Richter 2006"
FORNBERG, GARTLING = "Fornberg 1988", "Gartling 1990"
STEP_TOLERANCES = {40: 0.05, 48: 0.04, 64: 0.02, 96: 0.01}


def solve(recorder, case, changes=None):
    text = (ROOT / "inputs" / case).read_text() if isinstance(case, str) else case
    result = recorder.run(text, NO_FILES | (changes or {}))
    summary = result.summary
    assert summary["status"] == "finished" or summary["steps"] <= 100, "over 100 cycles"
    return result


def rising_zeros(positions, values):
    at = np.flatnonzero((values[:-1] < 0) & (values[1:] >= 0))
    return positions[at] - values[at] * np.diff(positions)[at] / np.diff(values)[at]


def compare_steady_force(recorder, result, solid, kind, scale, published, tolerance, source):
    """Returns the panel of how the coefficient converged."""
    axis, name = ("drag", "lift").index(kind), f"{kind} coefficient"
    recorder.compare(name, scale * force_on(result, solid)[axis], published, tolerance, source)
    forces = result.table("forces.csv")[1:]
    ours = Curve("flowsolve", forces["step"], scale * forces[f"{solid}_f{'xy'[axis]}"], ".-")
    return settling("cycle", name, ours, Levels(source, [published], tolerance))


def test_steady_cylinder(recording):
    axis = {"line.axis.from": "0 0.2 0.5", "line.axis.to": "0.5 0.2 0.5", "line.axis.points": 501}
    difference = 0.11752016697
    with recording as recorder:
        result = solve(recorder, "cylinder.ini", axis)
        post = recorder, result, "post"
        drag = compare_steady_force(*post, "drag", 500, 5.57953523384, 0.005, NABH)
        lift = compare_steady_force(*post, "lift", 500, 0.010618948146, 0.1, NABH)
        front, back = (result.summary["probes"][name]["p"] for name in ("front", "back"))
        recorder.compare("pressure difference", front - back, difference, 0.015, NABH)
        line = result.table("lines/axis.csv")
        ours = Curve("flowsolve", line["x"], line["p"] - back)
        point = Curve(NABH, [0.15], [difference])
        recorder.plot(
            drag, lift, Panel("x", "p at y = 0.2, less that at the back", [ours], [point])
        )


def test_shedding_cylinder(recording):
    peaks = (("drag", "post_fx", 3.227393, 0.015), ("lift", "post_fy", 0.986571, 0.04))
    with recording as recorder:
        forces = solve(recorder, "shedding.ini").table("forces.csv")
        starts = rising_zeros(forces["time"], forces["post_fy"])
        strouhal = 0.1 / (starts[-1] - starts[-2])
        recorder.compare("Strouhal number", strouhal, 0.30184, 0.01, FEATFLOW)
        last, panels = forces[forces["time"] > starts[-2]], []
        for kind, column, published, tolerance in peaks:
            name, values = f"{kind} coefficient", 20 * last[column]
            recorder.compare(f"most {name}", values.max(), published, tolerance, FEATFLOW)
            level = Levels(f"maximum, {FEATFLOW}", [published], tolerance)
            panels.append(
                Panel("t", name, [Curve("flowsolve", last["time"], values)], levels=level)
            )
        recorder.plot(*panels)


def test_cylinder_across_a_duct(recording):
    case = (
        box_of("200 124 64", "2.5 0.41 0.41", 1e-3, spacing_x="focus 0.4 0.7 90")
        | {"grid.spacing_z": "tanh 1"}
        | inlet("16*0.45*y*z*(0.41-y)*(0.41-z)/0.41^4, 0, 0")
        | outlet()
        | cylinder("post", "0.5 0.2 0", 0.05)
    )
    scale = 2 / (0.2**2 * 0.1 * 0.41)
    with recording as recorder:
        post = recorder, solve(recorder, case), "post"
        drag = compare_steady_force(*post, "drag", scale, 6.185333, 0.01, BRAACK)
        lift = compare_steady_force(*post, "lift", scale, 0.009401, 0.1, BRAACK)
        recorder.plot(drag, lift)


def compare_wake(recorder, result):
    """Returns the panel of the velocity behind the sphere."""
    wake, published = result.table("lines/wake.csv"), 0.8735
    behind = wake["x"] - 0.5
    recorder.compare("wake length", rising_zeros(behind, wake["u"])[-1], published, 0.04, FORNBERG)
    ours = Curve("flowsolve", behind, wake["u"])
    end = Curve(f"end of the wake, {FORNBERG}", [published], [0])
    return Panel("diameters behind the sphere", "u on the axis", [ours], [end])


def test_sphere(recording, tmp_path):
    fine, scale = {"constants.n": 32}, 8 / np.pi
    from_file = section("solid.ball", shape="stl", file="ball.stl", center="", radius="")
    (tmp_path / "ball.stl").write_bytes(binary_stl(ball_triangles(0.5, 160)))
    with recording as recorder:
        result = solve(recorder, "sphere.ini", fine)
        ball = recorder, result, "ball"
        drag = compare_steady_force(*ball, "drag", scale, 1.0895, 0.02, "Tabata & Itakura 1998")
        recorder.plot(drag, compare_wake(recorder, result))
        built_in = scale * force_on(result, "ball")[0]
        meshed = scale * force_on(solve(recorder, "sphere.ini", fine | from_file), "ball")[0]
        recorder.compare("drag of an STL file", meshed, built_in, 0.003, "our first run")


def test_sheets(recording, tmp_path):
    with recording as recorder:
        for reynolds, degrees in itertools.product((20, 100), (0, 30, 45, 90)):
            drags = []
            for cells in (20, 60):
                case = plate_in_a_stream(tmp_path, cells, degrees, 1 / reynolds)
                result = solve(recorder, case | {"solver.tolerance": 1e-3})
                drags.append(2 * force_on(result, "plate")[0])
            name = f"drag coefficient, Re {reynolds}, {degrees}°"
            recorder.compare(name, drags[0], drags[1], 0.04, "our finer run")


def test_automatic_grid(recording):
    case = inlet("1 0 0") | outlet() | sphere("ball", "0 0 0", 0.5)
    case |= {"fluid.kinematic_viscosity": 0.01, "solver.tolerance": 1e-5}
    with recording as recorder:
        for cells in (20, 24):
            result = solve(recorder, case | {"grid.cell_size": f"1/{cells}"})
            name, drag = f"drag coefficient, D / {cells}", 8 / np.pi * force_on(result, "ball")[0]
            recorder.compare(name, drag, 1.0895, 0.02, "Tabata & Itakura 1998")


def test_backward_facing_step(recording):
    published, floors, lengths = 6.1, [], []
    with recording as recorder:
        for cells, tolerance in STEP_TOLERANCES.items():
            floor = solve(recorder, "step.ini", {"constants.n": cells}).table("lines/floor.csv")
            grid, length = f"{cells} cells across", rising_zeros(floor["x"], floor["u"])[-1]
            recorder.compare(f"reattachment, {grid}", length, published, tolerance, GARTLING)
            floors.append(Curve(grid, floor["x"], floor["u"]))
            lengths.append(length)
        point = Curve(f"reattachment, {GARTLING}", [published], [0])
        ours = Curve("flowsolve", list(STEP_TOLERANCES), lengths, ".-")
        recorder.plot(
            Panel("x", "u at 0.001 above the floor", floors, [point]),
            Panel("cells across", "reattachment", [ours], levels=Levels(GARTLING, [published])),
        )
