"""Published curves, from the folder that FLOWSOLVE_REFERENCE names."""

import os
from pathlib import Path
from typing import Any

import numpy as np


def published_curve(name: str, dtype: type | None = float) -> Any:
    """A table with named columns, or None if there is no such file. With `dtype` None, a column
    may hold text."""
    path = Path(os.environ.get("FLOWSOLVE_REFERENCE", "absent")) / name
    if not path.exists():
        return None
    lines = path.read_text(encoding="utf-8").splitlines()
    return np.genfromtxt(
        [row for row in lines if row[:1] != "#"],
        delimiter=",",
        names=True,
        dtype=dtype,
        encoding="utf-8",
    )
