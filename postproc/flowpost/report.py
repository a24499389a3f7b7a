"""One HTML page about a run, with its pictures inside it."""

from collections.abc import Iterable, Iterator
from typing import Any

import xarray as xr

from flowpost.chart_figure import draw_chart
from flowpost.charts import Chart, make_charts
from flowpost.datasets import last_state, open_result
from flowpost.grid import AXES, VELOCITY, describe_cells
from flowpost.histories import is_steady, open_tables
from flowpost.markup import Html, element, facts, page, picture, table
from flowpost.oscillation import default_start, force_oscillations
from flowpost.planes import Plane, choose_plane, field_names, speed_name
from flowpost.run import Run
from flowpost.slice_figure import SlicePicture, View
from flowpost.solids import with_solid_field

NOT_PICTURED = (*VELOCITY, "solid", "vorticity")
RESULTS = ("Flow", "Forces", "Flow rates", "Probes", "Lines and profiles")
IN_ONE_PLANE = ("pressure", "vorticity_z", "q_criterion", "eddy_viscosity")


def make_report(run: Run, start: float | None = None) -> str:
    """`start` is the time from which the forces of a transient run are analysed."""
    tables = open_tables(run.folder)
    charts = make_charts(tables)
    state = last_state(open_result(run.folder)) if run.snapshots or run.checkpoints else None
    # While a run goes on, its summary is that of the launch.
    results = {} if run.status == "running" else run.summary
    samples = [name for name in charts if name.startswith(("lines/", "profiles"))]
    sections = {
        "Flow": _field_pictures(run, state),
        "Convergence": _convergence(charts.get("residuals")),
        "Forces": _forces(run, results, charts.get("forces"), start),
        "Flow rates": _flow_rates(results),
        "Probes": [*_probes(results), *_chart_pictures(run, charts, ["probes"])],
        "Lines and profiles": _chart_pictures(run, charts, samples),
        "Case": _case(run),
    }
    filled = [
        element("section", element("h2", title), *_reminder(run, title), *parts)
        for title, contents in sections.items()
        if (parts := list(contents))
    ]
    counts_cycles = "history" in tables and is_steady(tables["history"])
    return page(run.name, *_overview(run, results, state, counts_cycles), *filled)


def _reminder(run: Run, title: str) -> Iterator[Html]:
    if run.caveat and title in RESULTS:
        yield element("p", f"Do not rely on these values{run.mark}.", css_class="caveat")


def _overview(
    run: Run, results: dict[str, Any], state: xr.Dataset | None, counts_cycles: bool
) -> Iterator[Html]:
    if run.caveat:
        yield element("p", f"These results are not final: {run.caveat}", css_class="caveat")
    launch = run.summary
    reynolds = launch.get("reynolds_number")
    hardware = "{device}, ranks: {ranks}, threads: {threads}".format_map(launch) if launch else None
    yield facts(
        {
            "status": run.status + (f" ({results['reason']})" if results.get("reason") else ""),
            "cells": launch.get("cells") if state is None else describe_cells(state),
            "Reynolds number": f"{reynolds:.3g}" if reynolds else None,
            "turbulence model": launch.get("turbulence"),
            "cycles" if counts_cycles else "steps": results.get("steps"),
            "time": results.get("time") or None,
            "seconds of the last launch": results.get("seconds", {}).get("total"),
            "ran on": hardware,
            "flowsolve": launch.get("version"),
            "digest": results.get("digest"),
        }
    )


def _field_pictures(run: Run, state: xr.Dataset | None) -> Iterator[Html]:
    if state is None:
        yield element("p", "There is no snapshot or checkpoint to show.")
        return
    states = with_solid_field([state], run)
    for view in _views(state, choose_plane(state)):
        figure = SlicePicture(states, view, run.case, run.mark).figure
        yield picture(figure, f"{view.field} across {view.plane.normal}")


def _views(state: xr.Dataset, plane: Plane) -> Iterator[View]:
    """Each field in the main plane, and in 3D the first one and the scalars in all three."""
    in_plane = [f"vorticity_{axis}" for axis in plane.axes if "vorticity" in field_names(state)]
    names = [name for name in field_names(state) if name not in (*NOT_PICTURED, *in_plane)]
    is_3d = all(state.sizes[axis] > 1 for axis in AXES)
    for name in names:
        yield View(name, plane, streamlines=name == speed_name(state))
        if is_3d and (name == names[0] or name not in IN_ONE_PLANE):
            yield from (View(name, choose_plane(state, axis)) for axis in plane.axes)


def _convergence(chart: Chart | None) -> Iterator[Html]:
    if chart is None:
        return
    last = chart.table.iloc[-1]
    count = {"cycle" if chart.is_over_cycles else "step": int(last["step"])}
    yield facts({**count, **{name: last[name] or None for name in chart.curves}})
    yield picture(draw_chart(chart), "the history of the run")


def _forces(
    run: Run, results: dict[str, Any], chart: Chart | None, start: float | None
) -> Iterator[Html]:
    if chart and chart.abscissa == "time":
        yield from _oscillations(
            run, chart, default_start(run, chart.table) if start is None else start
        )
    if surfaces := results.get("surfaces"):
        yield element("p", "The fluid's force, and its torque about the origin, in the last state:")
        header = [f"{load} {axis}" for load in ("force", "torque") for axis in AXES]
        rows = [[name, *loads["force"], *loads["torque"]] for name, loads in surfaces.items()]
        yield table(["surface", *header], rows)
    if chart:
        yield picture(draw_chart(chart, mark=run.mark), "the history of the forces")


def _oscillations(run: Run, chart: Chart, start: float) -> Iterator[Html]:
    rows: list[list[str | float | None]] = [
        [name, found.mean, found.amplitude, found.frequency]
        for name, found in force_oscillations(run, chart.table, start).items()
        if found.mean or found.amplitude
    ]
    if rows:
        yield element(
            "p",
            f"From t = {start:.6g} to {chart.table['time'].iloc[-1]:.6g}. The amplitude is half "
            "the range. The frequency is the strongest one, and needs two periods; with it, the "
            "mean is over whole periods.",
        )
        yield table(["force", "mean", "amplitude", "frequency"], rows)


def _moments(results: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield "in the last state", results
    if "mean" in results:
        yield (
            f"as means over the last {results['mean']['duration']:.6g} time units",
            results["mean"],
        )


def _flow_rates(results: dict[str, Any]) -> Iterator[Html]:
    for moment, figures in _moments(results):
        if not (surfaces := figures.get("surfaces")):
            continue
        flows = {
            name: [of["flow_rate"], *of["scalar_flow"].values()] for name, of in surfaces.items()
        }
        rows = [
            [name, of["area"], of["mean_pressure"], *flows[name]] for name, of in surfaces.items()
        ]
        columns = zip(*flows.values(), strict=True)
        totals = [None if None in column else sum(column) for column in columns]
        scalars = [f"flow of {name}" for name in next(iter(surfaces.values()))["scalar_flow"]]
        yield element("p", f"What leaves the fluid, {moment}:")
        header = ["surface", "area", "mean pressure", "flow rate", *scalars]
        yield table(header, [*rows, ["all surfaces", "", "", *totals]])


def _probes(results: dict[str, Any]) -> Iterator[Html]:
    for moment, figures in _moments(results):
        if probes := figures.get("probes"):
            yield element("p", f"Values {moment}:")
            rows = [[name, *values.values()] for name, values in probes.items()]
            yield table(["probe", *next(iter(probes.values()))], rows)


def _chart_pictures(run: Run, charts: dict[str, Chart], names: Iterable[str]) -> Iterator[Html]:
    for name in filter(charts.__contains__, names):
        yield picture(draw_chart(charts[name], mark=run.mark), name)


def _case(run: Run) -> Iterator[Html]:
    if run.case:
        yield element("pre", run.case.text)
    else:
        yield element("p", "This folder has no checkpoint, and no copy of the case.")
