"""Pictures of surfaces, outlines, tick labels, noise, and how a report begins."""

import itertools
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.text import Text

import flowpost
from flowpost.chart_figure import draw_chart
from flowpost.charts import make_charts
from flowpost.datasets import last_state, open_result
from flowpost.planes import Plane
from flowpost.run import Run
from flowpost.sections import solid_outlines
from flowpost.slice_figure import SlicePicture, View
from flowpost.solids import with_solid_field
from flowpost.surface_figure import SurfaceView, draw_surfaces
from flowpost.surfaces import Surface, outline_surfaces
from harness import Flowsolve
from messages import mentions
from sections import block, box_of, cylinder, inlet, outlet, section, transient

DIAMOND = section("solid.post", shape="formula", level="abs(x - 0.61) + abs(y - 0.48) - 0.27")
STREAM = box_of("16 8 4", "2 1 0.5", 0.1) | inlet("1 0 0") | outlet() | transient(max_steps=2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    case = STREAM | DIAMOND | block("step", "1.43 -1 -1", "3 0.31 0.29")
    case |= {"result.drag.value": "post.force_x", "output.surfaces": "post step"}
    case |= {"output.fields": "pressure"}
    return Flowsolve(tmp_path_factory.mktemp("run")).run(case | {"output.every_steps": 1}).folder


def area_of(loops):
    return sum(loop[:-1, 0] @ loop[1:, 1] - loop[1:, 0] @ loop[:-1, 1] for loop in loops) / 2


def square(height, value):
    """It faces upward."""
    points = np.array([[0, 0, height], [1, 0, height], [1, 1, height], [0, 1, height]], float)
    fields = {"T": np.full(4, value), "pressure": np.zeros(4), "wall_shear_stress": 0 * points}
    return Surface("a $b$ c", 1, 0, points, np.array([[0, 1, 2], [0, 2, 3]]), fields)


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_surface_hides_the_further_and_a_back_is_not_drawn(order):
    for elevation, colour in ((90, "red"), (-90, "white")):
        view = SurfaceView("T", (0, elevation), colormap="bwr")
        figure = draw_surfaces([square(0, 1.0), square(0.1, 2.0)][::order], view, None)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        x, y = figure.axes[0].transAxes.transform((0.4, 0.55)).astype(int)
        pixel = np.asarray(canvas.buffer_rgba())[::-1][y, x, :3]
        assert pixel / pixel.max() == pytest.approx(to_rgb(colour), abs=0.02)
        assert any(r"a \$b\$ c" in text.get_text() for text in figure.findobj(Text))


def test_many_small_triangles_with_extreme_values_leave_the_colours_alone():
    specks = [replace(square(1, 1e3), points=1e-3 * square(1, 0).points)] * 5
    figure = draw_surfaces([square(0, 1.0), square(0.1, 2.0), *specks], SurfaceView("T"), None)
    low, high = figure.axes[-1].get_ylim()
    assert low == 1 and 2 <= high < 3


def test_surface_draws_what_is_asked_for_or_says_what_there_is(folder, command):
    assert command("surface", folder, "post").out.strip().endswith("plots/post_pressure.png")
    drawn = command("surface", folder, "--field", "shear_x", "--step", 1, "-o", folder / "a.svg")
    assert "wall_shear_stress_x on post, step" in (folder / "a.svg").read_text() and not drawn.err
    assert mentions(command("surface", folder, "car", status=2).err, "'car'", "post, step")
    assert mentions(command("surface", folder, "--field", "u", status=2).err, "'u'", "y_plus")


@pytest.mark.parametrize(
    ("plane", "size", "area"),
    [
        (Plane("z", 0.2), [2, 1], 2 * 0.27**2 + 0.57 * 0.31),
        (Plane("y", 0.3), [2, 0.5], 2 * 0.09 * 0.5 + 0.57 * 0.29),
        (Plane("x", 1.8), [1, 0.5], 0.31 * 0.29),
    ],
)
def test_an_outline_keeps_its_corners_and_closes_along_the_box(folder, plane, size, area):
    loops = solid_outlines(outline_surfaces(Run(folder)), plane, np.array([[0, 0], size]))
    assert area_of(loops) == pytest.approx(area, rel=1e-4)


def test_a_pipe_is_solid_outside_and_its_noise_is_not_shown(flowsolve, command):
    case = box_of("2 12 12", "1 1 1", 1, periodic="x") | {"fluid.acceleration": "1 0 0"}
    run = Run(flowsolve.run(case | cylinder("pipe", "0 0.5 0.5", 0.5, "x", invert="yes")).folder)
    loops = solid_outlines(outline_surfaces(run), Plane("x", 0.3), np.array([[0, 0], [1, 1]]))
    assert area_of(loops) == pytest.approx(1 - np.pi / 4, rel=0.01)
    state = flowpost.open(run.folder).isel(time=-1)
    for field, uniform in {"pressure": 0, "v": 0, "u": None}.items():
        picture = SlicePicture([state], View(field, Plane("z", 0.5)), run.case)
        assert picture.colours.uniform == uniform


def line_chart(x, **curves):
    table = pd.DataFrame({"x": x, "y": 0.0, "z": 0.0} | curves)
    return draw_chart(make_charts({"lines/l": table})["lines/l"])


def test_a_curve_of_rounding_errors_is_flat_or_left_out():
    noise = np.random.default_rng(0).normal(size=9)
    x = np.linspace(0, 1, 9)
    figure = line_chart(x, u=1 + 1e-15 * noise, v=1e-17 * noise, p=1e-16 * noise, c=1e-20 * x)
    curves = {line.get_label(): line.get_ydata() for axes in figure.axes for line in axes.lines}
    assert {name: np.ptp(values) for name, values in curves.items()} == {"u": 0, "c": 1e-20}


@pytest.mark.parametrize(
    ("low", "high"), [(-1.25e-6, 3e-6), (1000, 1000.00002), (-0.00135, -0.00131), (-99999, 0)]
)
def test_ticks_are_apart_and_say_where_they_are(low, high):
    figure = line_chart(np.linspace(low, high, 5), u=np.linspace(low, high, 5), p=np.arange(5.0))
    FigureCanvasAgg(figure).draw()
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        boxes = [label.get_window_extent() for label in axis.get_ticklabels()]
        assert len(boxes) > 1
        assert not any(a.padded(3).overlaps(b) for a, b in itertools.pairwise(boxes))
        plain = str.maketrans("\N{MINUS SIGN}⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", "()")
        name, _, power = axis.get_label_text().translate(plain).partition(" / 10")
        offset = -float("".join(name.split()[1:]) or 0)
        read = [float(label.get_text().translate(plain)) for label in axis.get_ticklabels()]
        places = offset + np.array(read) * 10.0 ** int(power or 0)
        assert places == pytest.approx(axis.get_ticklocs(), abs=1e-6 * (high - low), rel=0)


def test_a_legend_hides_no_curve_and_what_converges_to_zero_is_left_out():
    steps = np.arange(8)
    history = pd.DataFrame(
        {"step": steps, "time": 0.0, "dt": 0.0, "residual_continuity": 0.1**steps}
    )
    forces = history[["step", "time"]].assign(a_fx=1 + 0.1**steps, a_fy=0.01**steps, a_fz=0.0)
    figure = draw_chart(make_charts({"history": history, "forces": forces})["forces"])
    FigureCanvasAgg(figure).draw()
    (axes,) = figure.axes
    assert axes.get_legend().get_window_extent().y0 >= axes.bbox.y1 - 1


def test_a_scalar_is_uniform_in_its_plane_of_symmetry(folder):
    (state,) = with_solid_field([last_state(open_result(folder))], Run(folder))
    dye = 0.5 + (state.y - 0.5) + 1e-9 * np.sin(9 * state.x) + 0 * state.z
    state = state.assign(dye=dye.transpose("z", "y", "x"))
    drawn = SlicePicture([state], View("dye", Plane("y", 0.5)), Run(folder).case)
    assert drawn.colours.uniform == pytest.approx(0.5)


def test_a_report_has_the_mean_flow_and_only_the_digits_that_a_mean_has(flowsolve, command):
    case = box_of("16 8 1", "2 1 1", 0.1, periodic="z") | inlet("1 0 0") | outlet() | DIAMOND
    case |= transient(max_steps=4) | {"statistics.start": 0, "result.drag.value": "post.force_x"}
    result = flowsolve.run(case | {"output.fields": "pressure", "output.surfaces": "none"})
    summary = result.summary
    summary["mean"]["results"]["drag"] = -0.0395119
    summary["sampling"]["drag"]["error"] = 0.0153
    (result.folder / "summary.json").write_text(json.dumps(summary))
    command("report", result.folder)
    page = (result.folder / "report.html").read_text()
    assert "-0.040 ± 0.015" in page and 'alt="the mean flow"' in page


def test_a_report_leads_with_the_results_and_the_body_and_names_stay_text(folder, command):
    summary = json.loads((folder / "summary.json").read_text())
    post = summary["surfaces"]["post"]
    post["parts"] = {"<b>lid & $x$": post | {"force": [2, 3e-17, 0]}, "rest": dict(post)}
    (folder / "summary.json").write_text(json.dumps(summary))
    command("report", folder)
    page = (folder / "report.html").read_text()
    first = page.split("<section>")[1]
    assert first.startswith("<h2>Results") and 'alt="pressure on post, step"' in first
    assert f"{summary['results']['drag']:.6g}" in first
    cells = re.findall("<td>(.*)</td>", page)
    at = cells.index("post: &lt;b&gt;lid &amp; $x$")
    assert cells[at + 1 : at + 4] == ["2", "0", "0"]
