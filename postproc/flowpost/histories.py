"""A run's tables as pandas DataFrames."""

import io
import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import xarray as xr

from flowpost.checksums import verify_group
from flowpost.errors import FlowpostError
from flowpost.hdf5 import reading
from flowpost.run import existing, open_run, run_around

FIXED_TABLES = ("history", "results", "forces", "probes", "profiles")


class Tables(Mapping[str, pd.DataFrame]):
    """Tables by their file's name without `.csv`. Each look-up reads what is there by then."""

    def __init__(self, readers: Mapping[str, Callable[[], pd.DataFrame]]) -> None:
        self._readers = readers

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._readers[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._readers

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)

    def __repr__(self) -> str:
        return f"<Tables: {', '.join(self)}>"


def open_tables(path: str | os.PathLike[str]) -> Tables:
    """The tables of an output folder or of a snapshot's run, or the history in a checkpoint."""
    source = existing(Path(path)).absolute()
    if h5py.is_hdf5(source) and _has_history(source):
        return Tables({"history": partial(_checkpoint_history, source)})
    run = run_around(source) or (None if source.is_file() else open_run(source))
    if run is None:
        return Tables({})
    files = {name: run.folder / f"{name}.csv" for name in FIXED_TABLES}
    files |= {f"lines/{file.stem}": file for file in sorted(run.folder.glob("lines/*.csv"))}
    return Tables(
        {name: partial(read_table, file) for name, file in files.items() if file.exists()}
    )


@xr.register_dataset_accessor("tables")  # type: ignore[no-untyped-call, untyped-decorator]
def _tables_of(flow: xr.Dataset) -> Tables:
    """The tables of the run that flowpost.open read this from."""
    return open_tables(flow.attrs["source"]) if "source" in flow.attrs else Tables({})


def read_table(path: Path) -> pd.DataFrame:
    """Leaves out a last row without its line end, which is still being written."""
    text = path.read_text(errors="replace")
    header, _, rows = text[: text.rfind("\n") + 1].partition("\n")
    # An apostrophe keeps a spreadsheet from taking a name for a formula.
    names = [name.removeprefix("'") for name in header.split(",")] if header else []
    if not rows.strip():
        return pd.DataFrame(columns=names, dtype=float)
    filled = rows.replace(",,", ",nan,").replace(",,", ",nan,").replace(",\n", ",nan\n")
    try:
        # NumPy reads every number back exactly, which pandas does not in all its versions.
        values = np.loadtxt(io.StringIO(filled), delimiter=",", ndmin=2)
        return _with_whole_steps(pd.DataFrame(values, columns=names))
    except ValueError as error:
        raise FlowpostError(f"{path} is damaged: its rows do not fit its header") from error


def is_steady(history: pd.DataFrame) -> bool:
    return "residual_continuity" in history


def _has_history(path: Path) -> bool:
    with reading(path) as file:
        return isinstance(file.get("history"), h5py.Group)


def _checkpoint_history(path: Path) -> pd.DataFrame:
    with reading(path) as file:
        verify_group(file["history"])
        names = sorted(file["history"], key=lambda name: (name != "step", name != "time"))
        columns = {name: np.asarray(file["history"][name]) for name in names}
    return _with_whole_steps(pd.DataFrame(columns))


def _with_whole_steps(table: pd.DataFrame) -> pd.DataFrame:
    return table.astype({"step": "int64"}) if "step" in table else table
