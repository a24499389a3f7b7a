"""The figures of a run's summary, one number to a name."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from flowpost.grid import AXES

RESULT_KEYS = (
    "kinetic_energy",
    "fluid_volume",
    "mean_velocity",
    "driving_acceleration",
    "probes",
    "surfaces",
    "mean",
)


def summary_quantities(summary: dict[str, Any]) -> dict[str, float]:
    """Named by their place, as in `surfaces.post.force.x`. What is not finite is NaN."""
    results = {key: summary[key] for key in RESULT_KEYS if key in summary}
    return {".".join(path): value for path, value in _leaves(results, ())}


def _leaves(node: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], float]]:
    if isinstance(node, dict | list):
        children = node.items() if isinstance(node, dict) else zip(AXES, node, strict=True)
        for key, child in children:
            yield from _leaves(child, (*path, key))
    else:
        yield path, np.nan if node is None else float(node)
