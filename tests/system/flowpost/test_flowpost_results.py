"""flowpost shows what the run found, whatever its zeros and names, and says when it cannot."""

import itertools
import shutil

import h5py
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import flowpost
from cases import cavity
from flowpost.chart_figure import draw_chart
from flowpost.charts import make_charts
from flowpost.datasets import last_state
from flowpost.grid_study import study_grids
from flowpost.outlines import section_of
from flowpost.planes import Plane, choose_field, choose_plane, cut
from flowpost.report_pictures import _views
from flowpost.run import Run
from flowpost.slice_figure import SlicePicture, View
from flowpost.solids import with_solid_field
from flowpost.surfaces import last_surfaces

DUCT = {
    "grid.cells": "16 8 1",
    "grid.size": "2 1 1",
    "grid.periodic": "z",
    "fluid.kinematic_viscosity": 0.2,
    "fluid.density": 3,
    "boundary.in.face": "xmin",
    "boundary.in.type": "inlet",
    "boundary.in.velocity": "sin(pi*y)^2, 0, 0",
    "boundary.out.face": "xmax",
    "boundary.out.type": "outlet",
}
POST = {
    "solid.post.shape": "cylinder",
    "solid.post.axis": "z",
    "solid.post.center": "0.93 0.46 0.5",
    "solid.post.radius": 0.3,
}


def flip_a_bit(path, name):
    with h5py.File(path) as file:
        place = file[name].id.get_offset() + 6
    data = bytearray(path.read_bytes())
    data[place] ^= 0x10
    path.write_bytes(data)


@pytest.mark.parametrize("precision", ["double", "single"])
def test_a_flipped_bit_in_any_dataset_of_a_checkpoint_is_found(flowsolve, precision):
    case = DUCT | POST | {"solver.precision": precision, "boundary.out.pressure": 1e5}
    case |= {"scalar.T.diffusivity": 1, "boundary.in.value.T": "300 + y"}
    sound, damaged = flowsolve.run(case).newest("checkpoints"), flowsolve.directory / "damaged.h5"
    assert flowpost.open(sound)["T"].max() > 300
    names = ["state/u", "state/p", "state/scalars/T", "state/dt", "history/kinetic_energy"]
    for name in [*names, "grid/y", "case", "problem"]:
        flip_a_bit(shutil.copy(sound, damaged), name)
        with pytest.raises(flowpost.FlowpostError, match=r"damaged.*checksum"):
            flowpost.open(damaged)


def test_a_folder_passes_over_a_damaged_checkpoint(flowsolve):
    case = {"solver.mode": "transient", "solver.max_steps": 2, "checkpoint.every_steps": 1}
    result = flowsolve.run(cavity("4 4 1") | case | {"output.fields": "none"})
    flip_a_bit(result.newest("checkpoints"), "state/v")
    with pytest.warns(flowpost.FlowpostWarning, match=r"000000002.h5.*damaged"):
        assert flowpost.open(result.folder).step.values.tolist() == [1]


def test_only_fluid_that_reaches_an_outlet_has_its_pressure(flowsolve):
    """A wall seals off the upper part, which a lid stirs. The lower part is at rest."""
    case = DUCT | {
        "solver.precision": "single",
        "boundary.in.velocity": "0 0 0",
        "boundary.in.where": "y < 0.4",
        "boundary.out.where": "y < 0.4",
        "boundary.out.pressure": 1e5,
        "boundary.lid.face": "ymax",
        "boundary.lid.velocity": "1 0 0",
        "solid.wall.shape": "formula",
        "solid.wall.level": "abs(y - 0.5) - 0.125",
        "solver.mode": "transient",
        "solver.max_steps": 2,
    }
    checkpoint = flowsolve.run(case).newest("checkpoints")

    def assert_is_right():
        lower, wall, upper = np.split(flowpost.open(checkpoint).pressure.values[0], [3, 5])
        assert lower == pytest.approx(1e5, rel=1e-6) and not wall.any()
        assert upper.mean() == pytest.approx(0, abs=1e-4) and np.ptp(upper) > 1

    snapshots = checkpoint.parent.with_name("fields")
    hidden = snapshots.rename(snapshots.with_name("hidden"))
    assert_is_right()
    hidden.rename(snapshots)
    with h5py.File(checkpoint, "r+") as file:  # As the first release wrote it.
        del file["state/region"], file["state/region_has_outlet"]
    assert_is_right()


def test_the_error_bars_are_the_same_in_kelvin_and_absolute_pressure(flowsolve, command):
    def study(kelvin, pascal):
        case = DUCT | {
            "solver.tolerance": 1e-9,
            "boundary.out.pressure": pascal,
            "scalar.T.diffusivity": 0.1,
            "scalar.T.initial": kelvin,
            "boundary.in.value.T": kelvin,
            "solid.step.shape": "box",
            "solid.step.min": "0.5 -1 -1",
            "solid.step.max": "1 0.25 2",
            "solid.step.flux.T": 1,
            "probe.a.at": "1.25 0.5 0.5",
        }
        return [
            flowsolve.run(case | {"grid.cells": f"{2 * n} {n} 1"}, output=f"{kelvin}-{n}").folder
            for n in (8, 16, 32)
        ]

    folders = study(0, 0), study(293.15, 101325)
    plain, shifted = ({row.name: row for row in study_grids(three).rows} for three in folders)
    assert list(plain) == list(shifted)
    for name, row in plain.items():
        assert shifted[name].estimate.verdict == row.estimate.verdict, name
        assert shifted[name].estimate.gci == pytest.approx(row.estimate.gci, rel=1e-3), name
    names = "probes.a.T", "probes.a.p", "surfaces.step.force.y", "surfaces.out.scalar_flow.T"
    inflow = -shifted["surfaces.in.flow_rate"].values[-1]
    for name, shift in zip(names, (293.15, 101325, -101325 / 2, 293.15 * inflow), strict=True):
        assert shifted[name].values[-1] == pytest.approx(plain[name].values[-1] + shift, abs=1e-5)
    limits = (rows["probes.a.p"].estimate.extrapolated for rows in (plain, shifted))
    assert next(limits) + 101325 == pytest.approx(next(limits), abs=1e-5)
    lines = [command("converge", *three, "--only", "a.p").out.splitlines()[-1] for three in folders]
    fine = [float(line.split()[3]) for line in lines]
    assert fine[1] - fine[0] == pytest.approx(101325, abs=1e-5)


@pytest.mark.parametrize("part", ["", "checkpoints", "slices/cut", "statistics.h5"])
def test_a_cylinder_of_few_cells_is_drawn_round_and_with_its_area(flowsolve, part):
    case = DUCT | POST | {"grid.cells": "16 8 2", "solver.mode": "transient"}
    case |= {"solver.max_steps": 1, "slice.cut.normal": "z", "slice.cut.at": 0.4}
    run = Run(flowsolve.run(case | {"statistics.average": "z"}).folder)
    flow = flowpost.open(run.folder / part)
    states = with_solid_field([flow.isel(time=-1) if "time" in flow.dims else flow], run)
    picture = SlicePicture(states, View("speed", choose_plane(flow)), run.case)
    canvas = FigureCanvasAgg(picture.figure)
    canvas.draw()
    box = picture.axes.bbox
    left, bottom, right, top = box.extents.round().astype(int)
    pixels = np.asarray(canvas.buffer_rgba())[::-1][bottom + 3 : top - 3, left + 3 : right - 3, :3]
    y, x = (np.array(np.nonzero((pixels == 0x9A).all(axis=2))) + 3.5) / box.height
    assert x.size / box.height**2 == pytest.approx(np.pi * 0.3**2, rel=0.02)
    assert np.hypot(x - 0.93, y - 0.46).max() < 0.3 + 0.15 / 8


def test_a_plane_cuts_a_solid_at_its_own_height_within_a_cell(flowsolve):
    case = cavity("20 20 10") | {
        "solver.mode": "transient",
        "solver.max_steps": 0,
        "solid.ball.shape": "sphere",
        "solid.ball.center": "0.5 0.5 0.66",
        "solid.ball.radius": 0.3,
        "solid.floor.shape": "formula",
        "solid.floor.level": "z - 0.13",
    }
    state = flowpost.open(flowsolve.run(case).folder / "solid.h5")

    def area_at(z):
        section = section_of(state, Plane("z", z))
        corners = (polygon.T for polygon in section.polygons)
        parts = sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in corners) / 2
        return (section.layer == 1).mean() + parts

    assert [area_at(0.12), area_at(0.14)] == pytest.approx([1, 0])
    for z in (0.48, 0.66, 0.82):
        assert area_at(z) == pytest.approx(np.pi * (0.3**2 - (z - 0.66) ** 2), rel=0.04)


@pytest.mark.parametrize("fields", ["velocity", "velocity vorticity"])
def test_a_scalar_may_have_any_name(flowsolve, command, fields):
    names = ["x_face", "speed", "distance", "vorticity_x", "covariance", "tables", "U", "-T", "a_u"]
    case = cavity("4 4 1") | {"solver.mode": "transient", "solver.max_steps": 1}
    for value, name in enumerate(names, 1):
        case |= {f"scalar.{name}.diffusivity": 1, f"scalar.{name}.initial": value}
    case |= {"line.l.from": "0 0 0.5", "line.l.to": "0.3 0.4 0.5", "probe.a.at": "0.5 0.5 0.5"}
    folder = flowsolve.run(case | {"output.fields": " ".join([fields, *names])}).folder
    charts = make_charts(flowpost.tables(folder))
    line = charts["lines/l"]
    assert line.table[line.abscissa].iloc[-1] == pytest.approx(0.5)
    assert [panel.label for panel in charts["probes"].panels] == [*"uvwp", *names]
    for part in ["fields", "checkpoints"]:
        state = flowpost.open(folder / part).isel(time=-1)
        plane = choose_plane(state)
        assert 0 < cut(state, choose_field(state, None), plane).max() < 1
        for value, name in enumerate(names, 1):
            is_taken = name == "vorticity_x" and "vorticity" in fields and part == "fields"
            field = choose_field(state, f"scalar.{name}" if is_taken else name)
            assert cut(state, field, plane) == pytest.approx(value)
            assert line.table[name].to_numpy() == pytest.approx(value)
    command("slice", folder, "--field", "x_face")


def test_no_header_has_a_formula_and_an_older_table_goes_on(flowsolve):
    case = cavity("4 4 1") | {
        "solver.mode": "transient",
        "scalar.-T.diffusivity": 1,
        "probe.-A1.at": "0.5 1 0.5",
        "boundary.-B2.face": "ymin",
        "line.l.from": "0 0 0",
        "line.l.to": "0 1 0",
        "statistics.average": "x z",
    }
    folder = flowsolve.run(case | {"solver.max_steps": 1}).folder
    for table in folder.rglob("*.csv"):  # As the first release wrote them.
        table.write_text(table.read_text().replace("'", ""))
    columns = list(flowpost.tables(folder)["probes"])
    flowsolve.run(case | {"solver.max_steps": 2})
    tables = [table for table in folder.rglob("*.csv") if "earlier" not in table.parts]
    headers = [table.read_text().split("\n")[0] for table in tables]
    assert sum(",'-" in header for header in headers) == 4 and ",-" not in "".join(headers)
    probes = flowpost.tables(folder)["probes"]
    assert list(probes) == columns and probes["-A1_u"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("size", ["2e-4 6e-5 1", "3e5 2e3 1"])
def test_tick_labels_do_not_overlap(flowsolve, size):
    length = float(size.split()[0])
    case = cavity("4 4 1") | {"grid.size": size, "grid.origin": f"{-length / 2} 0 0"}
    case |= {"line.l.from": f"{-length / 2} 0 0", "line.l.to": f"{length / 2} 0 0"}
    folder = flowsolve.run(case | {"solver.mode": "transient", "solver.max_steps": 1}).folder
    state = flowpost.open(folder).isel(time=-1)
    line = draw_chart(make_charts(flowpost.tables(folder))["lines/l"])
    for figure in [line, SlicePicture([state], View("u", choose_plane(state)), None).figure]:
        FigureCanvasAgg(figure).draw()
        for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
            low, high = axis.get_view_interval()
            labels = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
            boxes = [label.get_window_extent() for at, label in labels if low <= at <= high]
            assert not any(a.padded(2).overlaps(b) for a, b in itertools.pairwise(boxes))


def test_the_results_of_an_unconverged_run_are_marked(flowsolve, command):
    folder = flowsolve.run(DUCT | POST | {"solver.max_steps": 1}, status=4).folder
    command("report", folder)
    sections = (folder / "report.html").read_text().split("<h2>")
    marked = {part.split("<")[0] for part in sections[1:] if "(not converged)" in part}
    assert marked == {"Results", "Surfaces", "Flow", "Forces", "Flow rates"}
    for words in (
        ["plot", folder, "forces", "--format=svg"],
        ["slice", folder, "-o", folder / "a.svg"],
    ):
        with open(command(*words).out.strip()) as picture:
            assert "(not converged)" in picture.read()


def test_a_report_has_no_dry_faces_and_no_rounding_in_its_times(flowsolve, command):
    channel = {"solid.duct.level": "abs(y - 0.5) - 0.3", "solid.duct.shape": "formula"}
    timing = {"solver.mode": "transient", "solver.dt": 0.01, "solver.end_time": 0.1}
    case = DUCT | channel | timing | {"solid.duct.invert": "yes", "statistics.start": 0}
    folder = flowsolve.run(case).folder
    command("report", folder)
    tables = (folder / "report.html").read_text().split("<h2>Case")[0]
    assert ">duct<" in tables and ">ymin<" not in tables
    assert "From t = 0 to" in tables


def test_the_planes_of_a_report_cut_the_body(flowsolve):
    box = {"grid.cells": "8 8 8", "grid.size": "1 1 1", "fluid.kinematic_viscosity": 1}
    lid = {"boundary.lid.face": "zmax", "boundary.lid.velocity": "1 0 0", "solver.tolerance": 0.1}
    ball = {"solid.b.shape": "sphere", "solid.b.center": "0.25 0.25 0.36", "solid.b.radius": 0.2}
    run = Run(flowsolve.run(box | lid | ball).folder)
    state = last_state(flowpost.open(run.folder))
    planes = {view.plane.normal: view.plane.at for view in _views(state, last_surfaces(run))}
    assert planes == pytest.approx({"x": 0.25, "y": 0.25, "z": 0.36}, abs=0.02)
