"""Says where two results differ: a line for each finding, and none if they are identical."""

import math
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from flowpost.datasets import all_states, last_state, open_result
from flowpost.errors import warn
from flowpost.field_difference import compare_field, gaps
from flowpost.grid import cell_counts, describe_cells, same_grid
from flowpost.histories import open_tables
from flowpost.quantities import summary_quantities, summary_scatter
from flowpost.run import Run, is_output_folder
from flowpost.surfaces import last_surfaces

MOST_FIGURES_LISTED = 8


def differences(one: Path, other: Path) -> Iterator[str]:
    """Timings, ranks and devices do not count."""
    if is_output_folder(one) and is_output_folder(other):
        return _between_runs(Run(one), Run(other))
    flows = open_result(one), open_result(other)
    if any("time" not in flow.dims for flow in flows):
        return _between_datasets(*map(last_state, flows))
    return _between_datasets(*flows)


def _between_runs(one: Run, other: Run) -> Iterator[str]:
    for run in (one, other):
        if run.caveat:
            warn(run.caveat)
    yield from _under("case", _between_cases(one, other))
    yield from _under("summary", _between_summaries(one, other))
    sources, other_sources = _field_sources(one), _field_sources(other)
    tables, other_tables = open_tables(one.folder), open_tables(other.folder)
    yield from _only_in_one([*sources, *tables], [*other_sources, *other_tables])
    for name in filter(other_sources.__contains__, sources):
        flows = open_result(sources[name]), open_result(other_sources[name])
        yield from _under(name, _between_datasets(*flows))
    yield from _under("surfaces", _between_surfaces(one, other))
    for name in filter(other_tables.__contains__, tables):
        yield from _under(name, _between_tables(tables[name], other_tables[name]))


def _under(heading: str, findings: Iterator[str]) -> Iterator[str]:
    if lines := list(findings):
        yield f"{heading}:"
        yield from (f"  {line}" for line in lines)


def _only_in_one(names: Collection[object], other_names: Collection[object]) -> Iterator[str]:
    for side, own, others in (("A", names, other_names), ("B", other_names, names)):
        if alone := [str(name) for name in own if name not in others]:
            more = len(alone) - MOST_FIGURES_LISTED
            listed = ", ".join(alone[:MOST_FIGURES_LISTED])
            yield f"only in {side}: {listed}" + (f" and {more} more" if more > 0 else "")


def _field_sources(run: Run) -> dict[str, Path]:
    sources = {"fields": run.folder / "fields"} if run.snapshots else {}
    if checkpoints := run.checkpoints:
        sources["newest checkpoint"] = checkpoints[-1]
    if (run.folder / "statistics.h5").exists():
        sources["statistics"] = run.folder / "statistics.h5"
    return sources | {f"slices/{path.name}": path for path in run.slices}


def _between_surfaces(one: Run, other: Run) -> Iterator[str]:
    first, second = ({of.name: of for of in last_surfaces(run)} for run in (one, other))
    yield from _only_in_one(first, second)
    for name in filter(second.__contains__, first):
        if not np.array_equal(first[name].points, second[name].points):
            yield f"{name}: the points differ"
            continue
        for field in filter(second[name].fields.__contains__, first[name].fields):
            if (gap := gaps(first[name].fields[field], second[name].fields[field])).any():
                yield f"{name}, {field}: by up to {gap.max():.4g}"


def _between_cases(one: Run, other: Run) -> Iterator[str]:
    if one.case and other.case:
        first, second = one.case.problem, other.case.problem
        for key in first | second:
            if first.get(key) != second.get(key):
                yield f"{key}: {first.get(key, 'not set')} against {second.get(key, 'not set')}"


def _between_summaries(one: Run, other: Run) -> Iterator[str]:
    for key in ("status", "steps", "time", "digest"):
        if one.summary.get(key) != other.summary.get(key):
            yield f"{key}: {one.summary.get(key)} against {other.summary.get(key)}"
    first, second = summary_quantities(one.summary), summary_quantities(other.summary)
    scatters = [summary_scatter(run.summary) for run in (one, other)]
    yield from _only_in_one(first, second)
    shared = [name for name in first if name in second]
    gap = gaps(*(np.array([figures[name] for name in shared]) for figures in (first, second)))
    worst = np.argsort(-gap, kind="stable")[: np.count_nonzero(gap)]
    for index in worst[:MOST_FIGURES_LISTED]:
        name = shared[index]
        scatter = math.hypot(*(own.get(name, 0) for own in scatters))
        remark = ", which is within their scatter" if gap[index] <= scatter else ""
        yield f"{name}: {first[name]:.7g} against {second[name]:.7g}, by {gap[index]:.4g}{remark}"
    if len(worst) > MOST_FIGURES_LISTED:
        yield f"and {len(worst) - MOST_FIGURES_LISTED} more figures, by less"


def _between_datasets(one: xr.Dataset, other: xr.Dataset) -> Iterator[str]:
    if not same_grid(one, other):
        if cell_counts(one) == cell_counts(other):
            yield f"the grids have the same {describe_cells(one)} cells, but other nodes"
        else:
            yield f"the grids differ: {describe_cells(one)} against {describe_cells(other)} cells"
        return
    # A checkpoint always has the solids, and a snapshot only if asked.
    yield from _only_in_one(*([name for name in flow if name != "solid"] for flow in (one, other)))
    first, second = ({_moment(state): state for state in all_states(flow)} for flow in (one, other))
    pairs = {moment: (first[moment], second[moment]) for moment in first if moment in second}
    last, other_last = list(first)[-1], list(second)[-1]
    yield from _only_in_one(first, second)
    if last != other_last:
        pairs["the last states"] = first[last], second[other_last]
    for name in (str(name) for name in one.data_vars if name in other):
        found = {moment: compare_field(*pair, name) for moment, pair in pairs.items()}
        if differing := [moment for moment in found if found[moment].differing]:
            worst = max(differing, key=lambda moment: found[moment].largest)
            since = f"; first in {differing[0]}" if len(differing) > 1 else ""
            yield f"{name}, {worst}: {found[worst]}{since}"


def _moment(state: xr.Dataset) -> str:
    time = f"t = {float(state.time)!r}"
    if "step" not in state.coords:
        return time
    return f"step {int(state.step)}" + (f" ({time})" if state.time else "")


def _between_tables(one: pd.DataFrame, other: pd.DataFrame) -> Iterator[str]:
    yield from _only_in_one(list(one.columns), list(other.columns))
    row_name = "step" if "step" in one and "step" in other else "row"
    if row_name == "step":
        one, other = one.set_index("step"), other.set_index("step")
    if not one.index.equals(other.index):
        yield f"the rows are not the same: {len(one)} against {len(other)}"
        if row_name == "row":
            return
    first, second = one.align(other, join="inner")
    gap = gaps(first.to_numpy(float), second.to_numpy(float))
    if gap.any():
        row, column = divmod(int(gap.argmax()), gap.shape[1])
        yield (
            f"{np.count_nonzero(gap)} of {gap.size} values differ, from {row_name} "
            f"{first.index[int(gap.any(axis=1).argmax())]} on; most in {first.columns[column]}, "
            f"by {gap.max():.4g} at {row_name} {first.index[row]}"
        )
