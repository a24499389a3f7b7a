"""The figures of a run's summary, one number to a name."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from flowpost.grid import AXES, VELOCITY

RESULT_KEYS = (
    "kinetic_energy",
    "fluid_volume",
    "mean_velocity",
    "driving_acceleration",
    "probes",
    "surfaces",
    "mean",
)
# Of the largest quantity of its kind: what symmetry makes zero is left at about the tolerance.
ZERO_SHARE = 1e-6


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


def without_zeros(
    series: dict[str, tuple[float, float, float]],
) -> dict[str, tuple[float, float, float]]:
    """Leaves out the quantities that are negligible in all the runs."""
    sizes = {name: max(map(abs, values)) for name, values in series.items()}
    energy = sizes.get("kinetic_energy", 0)
    largest = defaultdict(float, velocity=math.sqrt(2 * energy), p=energy)
    for name, size in sizes.items():
        largest[_kind(name)] = max(largest[_kind(name)], size)
    return {
        name: values
        for name, values in series.items()
        if sizes[name] > ZERO_SHARE * largest[_kind(name)]
    }


def _kind(name: str) -> str:
    """Quantities of one kind have the same unit."""
    group, *rest = name.removeprefix("mean.").split(".")
    if group == "mean_velocity" or (group == "probes" and rest[1] in VELOCITY):
        return "velocity"
    if group not in ("probes", "surfaces", "forces"):
        return group
    if rest[1] == "scalar_flow":
        return ".".join(rest[1:])
    return "p" if rest[1] == "mean_pressure" else rest[1]
