"""flowpost's commands, on runs and figures whose answers are known."""

import base64
import errno
import io
import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from PIL import Image

import flowpost
from cases import cavity
from flowpost import field_difference
from flowpost.chart_figure import draw_chart
from flowpost.charts import make_charts
from flowpost.checksums import checksum_of
from flowpost.oscillation import analyse
from flowpost.planes import choose_plane, cut
from flowpost.references import read_reference
from flowpost.richardson import estimate
from flowpost.run import Run
from flowpost.slice_figure import SlicePicture, View
from flowpost.solids import find_solids, with_solid_field
from harness import ROOT, Flowsolve
from messages import mentions

# Fluid at rest in a closed box, whose pressure balances a swinging acceleration. The force on the
# wall `_end` is therefore 1 + sin(5 pi t) / 2.
SWINGING = {
    "grid.cells": "8 4 1",
    "grid.size": "2 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 0.01,
    "fluid.acceleration": "1 + sin(5*pi*t)/2, 0, 0",
    "boundary._end.face": "xmax",
    "scalar.a_u.diffusivity": 0,
    "scalar.a_u.initial": "y",
    "solver.mode": "transient",
    "solver.dt": 0.005,
    "solver.end_time": 2.6,
    "output.every": 1.3,
    "probe.near_end.at": "1.5 0.5 0.5",
    "line.up.from": "1 0 0.5",
    "line.up.to": "1 1 0.5",
}
# Flat along y, stretched along x, and with a block from x = 1 to 2 and z = 0 to 0.5.
BLOCKED = {
    "grid.cells": "32 1 12",
    "grid.size": "4 1 1",
    "grid.periodic": "y",
    "grid.spacing_x": "tanh_min 1.2",
    "fluid.kinematic_viscosity": 0.1,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.flow_rate": 0.75,
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
    "solid.block.shape": "box",
    "solid.block.min": "1 -1 -1",
    "solid.block.max": "2 2 0.5",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    solver = Flowsolve(tmp_path_factory.mktemp("runs"))
    solver.run(SWINGING, output="swinging")
    solver.run(BLOCKED, output="blocked")
    return solver.directory


@pytest.fixture
def copy_of(runs, tmp_path):
    return lambda name, new_name="copy": shutil.copytree(runs / name, tmp_path / new_name)


def curves(figure):
    return {line.get_label().strip(): line.get_xydata() for a in figure.axes for line in a.lines}


def test_plot_draws_each_table_and_a_reference_where_it_fits(runs, tmp_path):
    (tmp_path / "lab $1$.csv").write_text("\ufeff# Measured\r\ny;a_u;note\r\n0,25;0,3;good\r\n")
    reference = read_reference(tmp_path / "lab $1$.csv")
    charts = make_charts(flowpost.tables(runs / "swinging"))
    assert list(charts) == ["residuals", "forces", "probes", "lines/up"]
    assert [panel.label for panel in charts["probes"].panels] == ["u", "v", "w", "p", "a_u"]
    line = curves(draw_chart(charts["lines/up"], [reference]))
    assert line[r"a_u, lab \$1\$"].tolist() == [[0.25, 0.3]]
    assert line["a_u"][40] == pytest.approx([0.4, 0.4], abs=1e-5)
    forces = draw_chart(charts["forces"], [reference])
    assert [text.get_text().strip() for text in forces.axes[0].get_legend().texts] == ["_end_fx"]
    times, values = curves(forces)["_end_fx"].T
    assert values == pytest.approx(1 + np.sin(5 * np.pi * times) / 2, abs=0.02)


def test_plot_works_while_the_solver_runs(flowsolve, command):
    case = cavity("8 8 1") | {"solver.mode": "transient", "solver.end_time": 1e9}
    folder = flowsolve.directory / "out"
    with flowsolve.start(case | {"solver.max_minutes": 0.5, "checkpoint.every_steps": 50}) as job:
        try:
            while job.poll() is None and not Run(folder).checkpoints:
                time.sleep(0.02)
            printed = command("plot", folder, "forces")
            assert job.poll() is None
        finally:
            job.kill()
    assert mentions(printed.err, "running")
    assert Image.open(printed.out.strip()).format == "PNG"


def extent_of(is_chosen):
    rows, columns = np.nonzero(is_chosen)
    return np.array([columns.min(), columns.max() + 1, rows.min(), rows.max() + 1])


@pytest.mark.filterwarnings("ignore:solids are drawn by whole cells")
@pytest.mark.parametrize("fields", ["velocity pressure", "velocity solid"])
def test_slice_is_to_scale_with_the_solid_in_its_place(flowsolve, fields):
    folder = flowsolve.run(BLOCKED | {"output.fields": fields}).folder
    state = flowpost.open(folder).isel(time=-1)
    picture = SlicePicture([state], View("speed", choose_plane(state), True), Run(folder).case)
    canvas = FigureCanvasAgg(picture.figure)
    canvas.draw()
    box = picture.axes.bbox
    assert box.width / box.height == pytest.approx(4)
    left, bottom, right, top = box.extents.round().astype(int)
    pixels = np.asarray(canvas.buffer_rgba())[::-1][bottom:top, left:right, :3]
    grey = (pixels == 0x9A).all(axis=2)
    grey &= grey.sum(axis=0) > 20
    grey &= grey.sum(axis=1, keepdims=True) > 20
    x = state.x_face.values
    ends = [1, 2] if "solid" in fields else [x[x >= 1][0], x[x <= 2][-1]]
    assert extent_of(grey) / box.height == pytest.approx([*ends, 0, 0.5], abs=0.025)
    (streamlines,) = picture.axes.findobj(LineCollection)
    x, z = np.concatenate(streamlines.get_segments()).T
    above_block = z[(x > 1.2) & (x < 1.8)]
    assert above_block.min() > 0.49 and np.ptp(above_block) > 0.3
    assert z[x > 3].min() < 0.2


def test_solids_are_found_where_they_move_and_where_the_fluid_has_no_pressure(flowsolve):
    case = {
        "grid.cells": "2 8 1",
        "grid.size": "1 1 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 1,
        "fluid.acceleration": "1 0 0",
        "solid.floor.shape": "formula",
        "solid.floor.level": "y - 0.25",
    }
    moving = {"grid.periodic": "z", "solid.floor.velocity": "1 0 0", "grid.cells": "4 8 1"}
    for name, settings in {"still": case, "moving": case | moving}.items():
        folder = flowsolve.run(settings, output=name).folder
        state = flowpost.open(folder).isel(time=-1)
        solids = find_solids(state, choose_plane(state), Run(folder).case)
        assert solids.share.mean(axis=1).tolist() == [1, 1, 0, 0, 0, 0, 0, 0]


def test_an_outline_comes_from_another_file_of_the_run_or_is_missed(flowsolve, command):
    case = BLOCKED | {"output.fields": "velocity pressure"}
    plain = flowsolve.run(case, output="plain").folder
    assert not command("slice", plain).err
    (plain / "solid.h5").unlink()
    assert not command("slice", plain).err
    shutil.rmtree(plain / "checkpoints")
    assert not command("slice", plain).err
    shutil.rmtree(plain / "surfaces")
    assert mentions(command("slice", plain).err, "whole cells")
    dye = {"scalar.dye.diffusivity": 1, "boundary.in.value.dye": 1}
    dyed = flowsolve.run(case | dye, output="dyed").folder
    (dyed / "solid.h5").unlink()
    assert not command("slice", dyed).err and not command("report", dyed).err
    (state,) = with_solid_field([flowpost.open(dyed).isel(time=-1)], Run(dyed))
    area = np.diff(state.z_face) @ state.solid.values[:, 0] @ np.diff(state.x_face)
    assert area == pytest.approx(0.5, rel=1e-5)


def test_a_plane_on_a_solid_has_the_scalar_of_the_fluid(flowsolve):
    case = BLOCKED | {"scalar.dye.diffusivity": 1, "boundary.in.value.dye": 1}
    case |= {"solid.block.flux.dye": 0.01, "output.fields": "dye solid"}
    state = flowpost.open(flowsolve.run(case).folder).isel(time=-1)
    on_block = (state.x.values > 1.2) & (state.x.values < 1.8)
    inside, outside = state.dye.values[5:7, 0, on_block]
    assert np.all(inside != outside)
    assert np.array_equal(cut(state, "dye", choose_plane(state, "z", 0.5))[0, on_block], outside)


def test_an_animation_has_a_frame_for_each_snapshot_and_one_scale(runs, tmp_path, command):
    words = ["slice", runs / "swinging", "--field", "p"]
    command(*words, "--animate", "-o", tmp_path / "all.gif")
    command(*words, "--time", 1.2, "-o", tmp_path / "one.svg")
    assert Image.open(tmp_path / "all.gif").n_frames == 3
    assert "pressure at z = 0.5, t = 1.3" in (tmp_path / "one.svg").read_text()
    flow = flowpost.open(runs / "swinging")
    states = [flow.isel(time=index) for index in range(3)]
    picture = SlicePicture(states, View("pressure", choose_plane(flow)), None)
    assert picture.colours.scale.vmax == pytest.approx(1.5 * 0.875, rel=0.01)


@pytest.mark.filterwarnings("ignore:solids are drawn by whole cells")
@pytest.mark.parametrize("has_case", [True, False])
def test_a_title_has_the_cycle_of_a_steady_run_and_the_time_of_another(runs, has_case):
    def title(name, index):
        state = flowpost.open(runs / name).isel(time=index)
        case = Run(runs / name).case if has_case else None
        return SlicePicture([state], View("u", choose_plane(state)), case).axes.get_title()

    assert title("blocked", -1) == f"u at y = 0.5, cycle {Run(runs / 'blocked').summary['steps']}"
    assert title("swinging", 0) == "u at z = 0.5, t = 0"


def test_the_charts_and_the_report_of_a_steady_run_count_cycles(copy_of, command):
    folder = copy_of("blocked")
    residuals = draw_chart(make_charts(flowpost.tables(folder))["residuals"])
    assert residuals.axes[0].get_xlabel() == "cycle"
    command("report", folder)
    facts = {name.text for name in read_report(folder / "report.html").iter("dt")}
    assert facts & {"cycle", "cycles", "step", "steps"} == {"cycle", "cycles"}


def test_a_sine_at_uneven_times_gives_its_mean_amplitude_and_frequency():
    times = 7 + np.cumsum(np.random.default_rng(1).uniform(0.5, 1.5, 1500)) / 1000
    found = analyse(times, 3 + 0.25 * np.sin(2 * np.pi * 3.018 * times + 1))
    assert (found.mean, found.amplitude) == pytest.approx((3, 0.25), abs=1e-4)
    assert found.frequency == pytest.approx(3.018, rel=1e-3)
    for no_swing in [np.exp(-9 * (times - 7)), times, np.ones(1500), np.sin(6 * times)]:
        assert analyse(times, no_swing).frequency is None


def read_report(path):
    """As XML, which fails on any text that was not escaped."""
    body = re.search("<body>.*</body>", path.read_text(), re.DOTALL)[0]
    return ElementTree.fromstring(
        re.sub('(<img alt="[^"]*" src="[^"]*" width="[0-9]*")>', r"\1/>", body)
    )


def rows_of(page, title):
    (section,) = (part for part in page.iter("section") if part[0].text == title)
    return {row[0].text: [cell.text for cell in row[1:]] for row in section.iter("tr")}


def test_a_report_has_the_forces_figures_and_escapes_names(copy_of, command):
    name = '<b>Tom & Jerry\'s "run"'
    folder = copy_of("swinging", name)
    (folder / "lines" / "up.csv").rename(folder / "lines" / '"><i>.csv')
    command("report", folder)
    page = read_report(folder / "report.html")
    assert page.find("h1").text == name
    figures = [float(text) for text in rows_of(page, "Forces")["_end_fx"]]
    assert figures == pytest.approx([1, 0.5, 2.5], rel=5e-3)
    assert "acceleration = 1+sin(5*pi*t)/2" in page.find(".//pre").text
    pictures = {image.get("alt"): image.get("src").split(",") for image in page.iter("img")}
    assert {"speed across z", "a_u across z", 'lines/"><i>', "probes"} <= set(pictures)
    for kind, data in pictures.values():
        assert kind == "data:image/png;base64"
        Image.open(io.BytesIO(base64.b64decode(data))).verify()


def test_a_report_in_3d_shows_the_speed_and_the_scalars_in_three_planes(flowsolve, command):
    heat = {"scalar.T.diffusivity": 1, "boundary.lid.value.T": "x"}
    folder = flowsolve.run(cavity("6 5 4") | heat).folder
    command("report", folder)
    names = [image.get("alt") for image in read_report(folder / "report.html").iter("img")]
    planes = {f"{field} across {axis}" for field in ("speed", "T") for axis in "xyz"}
    assert {name for name in names if "across" in name} == planes | {"pressure across z"}


def test_a_report_has_the_flow_rates_and_says_when_they_are_not_final(copy_of, command):
    folder = copy_of("blocked")
    for part in ["fields", "checkpoints"]:
        shutil.rmtree(folder / part)
    for part in ["history.csv", "forces.csv"]:
        (folder / part).write_text("step,ti")
    summary = json.loads((folder / "summary.json").read_text())
    summary |= {"status": "diverged", "trouble": {"message": "u <is> NaN"}, "kinetic_energy": None}
    summary["surfaces"]["block"]["force"] = [None] * 3
    (folder / "summary.json").write_text(json.dumps(summary))
    assert "diverged" in command("report", folder).err
    page = read_report(folder / "report.html")
    assert "diverged: u <is> NaN" in page.find("p").text
    rates = {name: row[2] for name, row in rows_of(page, "Flow rates").items()}
    assert (rates["in"], rates["out"]) == ("-0.75", "0.75")
    (folder / "summary.json").unlink()
    assert mentions(command("report", folder).err, "running")
    assert mentions(command("plot", folder, status=2).err, "running")


def test_a_folder_without_checkpoints_still_has_its_case(runs, copy_of, command):
    folder, case = copy_of("blocked"), Run(runs / "blocked").case
    shutil.rmtree(folder / "checkpoints")
    assert Run(folder).case == case
    command("report", folder)
    assert "[solid block]" in read_report(folder / "report.html").find(".//pre").text
    (folder / "resolved_case.txt").write_text("notes")
    assert Run(folder).case is None


def test_diff_finds_one_changed_value_and_ignores_timings(runs, copy_of, command):
    one, other = runs / "swinging", copy_of("swinging")
    summary = json.loads((other / "summary.json").read_text())
    (other / "summary.json").write_text(json.dumps(summary | {"seconds": {}, "ranks": 9}))
    assert command("diff", one, other).out == "identical\n"
    with h5py.File(other / "fields" / "000000260.h5", "r+") as file:
        file["velocity"][0, 1, 6, 1] += 0.25
        file["pressure"][0, 0, 0] = np.nan
    probes = flowpost.tables(other)["probes"]
    probes.loc[17, "near_end_p"] += 2
    probes.to_csv(other / "probes.csv", index=False)
    _, v, pressure, _, table = command("diff", one, other, status=1).out.splitlines()
    rms = float(f"{0.25 / 32**0.5:.4g}")
    assert mentions(v, "v", (260, 1.3), 0.25, (1.625, 0.375, 0.5), rms, (1, 32))
    assert mentions(pressure, "pressure", "inf")
    assert mentions(table, "near_end_p", (2, 17))
    assert mentions(command("diff", one, runs / "blocked", status=1).out, (8, 4, 1, 32, 1, 12))


def test_diff_compares_faces_with_centres_slab_by_slab(runs, copy_of, command, monkeypatch):
    monkeypatch.setattr(field_difference, "CELLS_IN_A_SLAB", 5 * 32)
    (checkpoint,), (changed,) = (
        Run(runs / "blocked").checkpoints,
        Run(copy_of("blocked")).checkpoints,
    )
    assert command("diff", checkpoint, runs / "blocked").out == "identical\n"
    with h5py.File(changed, "r+") as file:
        file["state/w"][5, 0, 0] += 1
        file["state/w"].attrs["checksum"] = np.uint64(checksum_of(file["state/w"]))
    found = command("diff", checkpoint, changed, status=1).out
    assert mentions(found, f"z = {5 / 12:.6g}", (1, 13 * 32))


@pytest.mark.parametrize("order", [0.8, 2, 2.7])
@pytest.mark.parametrize("spacings", [(4, 2, 1), (6, 4, 1.5), (5, 2, 1.5)])
def test_a_power_law_gives_its_order_and_limit(order, spacings):
    coarse, medium, fine = spacings
    values = tuple(3 - 0.01 * spacing**order for spacing in spacings)
    found = estimate(values, (coarse / medium, medium / fine))
    assert (found.order, found.extrapolated) == pytest.approx((order, 3), rel=1e-9)
    assert found.gci == pytest.approx(1.25 * (3 - values[2]) / values[2])
    assert found.verdict == "converges"


@pytest.mark.parametrize(
    ("values", "ratios", "verdict"),
    [
        ((1, 2, 1.5), (2, 2), "oscillates"),
        ((1, 2, 0), (2, 2), "oscillates, and does not converge"),
        ((1, 2, 4), (2, 2), "does not converge"),
        ((1, 1, 2), (2, 2), "does not converge"),
        # The changes shrink, but by less than the refinement does.
        ((1, 2, 2.5), (4, 1.3), "does not converge"),
        ((1, 2, 2), (2, 2), "the finest two agree"),
        ((2, 2, 2), (2, 2), "unchanged"),
        ((2, 2 - 3e-8, 2), (2, 2), "unchanged"),
    ],
)
def test_a_series_without_an_order_gets_a_verdict_and_no_figures(values, ratios, verdict):
    found = estimate(values, ratios)
    assert (found.verdict, found.order, found.extrapolated, found.gci) == (
        verdict,
        None,
        None,
        None,
    )


def test_converge_finds_the_second_order_and_exact_flow_of_a_channel(flowsolve, command):
    case = {
        "grid.size": "1 1 1",
        "grid.periodic": "x z",
        "fluid.kinematic_viscosity": 1,
        "fluid.acceleration": "pi^3*sin(pi*y)/2, 0, 0",
        "solver.tolerance": 1e-10,
    }
    medium, fine, coarse = (
        flowsolve.run(case | {"grid.cells": f"2 {cells} 1"}, output=f"n{cells}").folder
        for cells in (24, 40, 16)
    )
    printed = command("converge", medium, fine, coarse)
    assert mentions(printed.out, "ratios", (1.5, 1.667)) and not printed.err
    rows = {words[0]: words[1:] for words in map(str.split, printed.out.splitlines()) if words}
    *_, on_fine, order, limit, gci, verdict = rows["mean_velocity.x"]
    assert (float(order), verdict) == (pytest.approx(2, abs=0.02), "converges")
    assert float(limit) == pytest.approx(1, abs=1e-5)
    assert float(gci[:-1]) == pytest.approx(125 * (float(on_fine) - 1), rel=0.02)
    assert float(rows["kinetic_energy"][4]) == pytest.approx(math.pi**2 / 16, abs=2e-5)
    assert "mean_velocity.y" not in rows
    chosen = command("converge", medium, fine, coarse, "--only", "energy").out
    assert "kinetic_energy" in chosen and "mean_velocity" not in chosen
    other = flowsolve.run(case | {"grid.cells": "2 8 1", "fluid.density": 2}).folder
    assert "fluid.density" in command("converge", other, fine, coarse).err
    stopped = flowsolve.run(cavity("8 8 1") | {"solver.max_steps": 1}, output="early", status=4)
    assert "not converged" in command("converge", stopped.folder, fine, coarse, status=2).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("plot nowhere", ["nowhere", "exist"]),
        ("report .", ["output folder", "blocked", "swinging"]),
        ("slice case.ini", ["case.ini", "HDF5"]),
        ("diff blocked nowhere", ["nowhere", "exist"]),
        ("slice blocked --field T", ["T", "speed", "u", "v", "w", "pressure"]),
        ("slice blocked --field vorticity", ["vorticity", "[output] fields"]),
        ("slice blocked --normal x --at 5", ["x", "outside", 5, (0, 4)]),
        ("slice blocked --window 5 6 0 1", ["window", "nothing"]),
        ("slice blocked --range 1 0", ["range", "lower"]),
        ("slice blocked --colormap sunset", ["colour map", "sunset"]),
        ("slice blocked --animate", ["snapshots"]),
        ("slice blocked -o picture.doc", ["picture.doc", "png"]),
        ("slice blocked -o case.ini/picture.png", ["case.ini", os.strerror(errno.EEXIST)]),
        ("plot blocked probes", ["probes", "residuals", "forces"]),
        ("plot blocked --reference swinging/lines/up.csv", ["up", "no plot"]),
        ("report swinging --start 3", ["forces", 2.6]),
        ("converge blocked blocked swinging", ["same", "cells"]),
        ("paraview case.ini", ["case.ini", "output folder"]),
    ],
)
def test_a_mistake_gets_a_plain_message(runs, monkeypatch, command, words, cause):
    monkeypatch.chdir(runs)
    assert mentions(command(*words.split(), status=2).err, *cause)


def test_paraview_shows_the_flow_and_the_solid(runs, tmp_path):
    if not (shutil.which("pvpython") and shutil.which("xvfb-run")):
        required = os.environ.get("FLOWSOLVE_REQUIRE_PARAVIEW")
        (pytest.fail if required else pytest.skip)("pvpython or xvfb-run was not found")
    display = ["xvfb-run", "-a", "-s", "-screen 0 1280x800x24 -noreset"]
    words = ["paraview", runs / "blocked", "-o", tmp_path / "view.png"]
    launch = [*display, sys.executable, "-m", "flowpost", *words]
    subprocess.run(launch, cwd=ROOT / "postproc", check=True, timeout=120)
    # The legend and the little axes lie outside these columns.
    pixels = np.asarray(Image.open(tmp_path / "view.png").convert("RGB"))[::-1, 170:1120].astype(
        int
    )
    left, right, bottom, top = extent_of(np.ptp(pixels, axis=2) > 50)
    assert (right - left) / (top - bottom) == pytest.approx(4, rel=0.02)
    solid = extent_of(pixels.min(axis=2) > 150) - [left, left, bottom, bottom]
    assert solid / (top - bottom) == pytest.approx([1.05, 1.95, 0, 0.5], abs=0.08)
