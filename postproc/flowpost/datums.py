"""Takes the arbitrary zeros of the pressure and the scalars out of a run's figures.

An error bar must not shrink when a problem is restated in kelvin, or in absolute pressure.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from flowpost.datasets import last_state, open_result
from flowpost.field_difference import slabs
from flowpost.frames import scalar_variable
from flowpost.grid import AXES
from flowpost.quantities import kind_of
from flowpost.run import Run
from flowpost.solids import with_solid_field


@dataclass(frozen=True)
class Datums:
    """Those of one run, the finest of a study, for the figures of all its runs."""

    run: Run

    @cached_property
    def pressure(self) -> float:
        """The lowest of the outlets. Without one, the pressure has a mean of zero."""
        surfaces = self.run.summary.get("surfaces", {})
        names = self.run.case.outlets if self.run.case else []
        outlets = [surfaces[name] for name in names if surfaces.get(name, {}).get("area")]
        return float(min((of["mean_pressure"] or 0 for of in outlets), default=0))

    @cached_property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and the greatest value of each scalar in the fluid, if a file has them."""
        names = self.run.case.scalars if self.run.case else []
        if not names:
            return {}
        source = self.run.checkpoints[-1] if self.run.checkpoints else self.run.folder
        (state,) = with_solid_field([last_state(open_result(source))], self.run)
        ranges: dict[str, tuple[float, float]] = {}
        for slab in slabs(state):
            is_fluid = slab["solid"].values < 1 if "solid" in slab else True
            for name in (name for name in names if scalar_variable(slab, name) in slab):
                values = slab[scalar_variable(slab, name)].values
                low, high = ranges.get(name, (np.inf, -np.inf))
                ranges[name] = (
                    float(values.min(initial=low, where=is_fluid)),
                    float(values.max(initial=high, where=is_fluid)),
                )
        return ranges

    def share_in(self, name: str, run: Run, quantities: dict[str, float]) -> float:
        """The part of a run's figure that is only due to the datums."""
        kind, _, scalar = kind_of(name).partition(".")
        if kind == "scalar":
            return self.ranges.get(scalar, (0, 0))[0]
        if kind == "scalar_flow":
            flow_rate = quantities[name.removesuffix(f"scalar_flow.{scalar}") + "flow_rate"]
            return self.ranges.get(scalar, (0, 0))[0] * flow_rate
        return self.pressure * _pressure_response(name, run.summary.get("pressure_response", {}))

    def scale_of(self, name: str) -> float | None:
        """The range of a scalar, for its value at a point; None for all other figures."""
        kind, _, scalar = kind_of(name).partition(".")
        if kind != "scalar" or scalar not in self.ranges:
            return None
        return self.ranges[scalar][1] - self.ranges[scalar][0]


def _pressure_response(name: str, responses: dict[str, Any]) -> float:
    """By how much a figure rises with the pressure of the outlets."""
    match name.removeprefix("mean.").split("."):
        case ["probes", _, "p"]:
            return 1
        case ["surfaces", surface, "mean_pressure"]:
            return float(responses.get(surface, {}).get("mean_pressure", 1))
        case ["surfaces", surface, "force" | "torque" as load, axis] if surface in responses:
            return float(responses[surface][load][AXES.index(axis)])
        case ["forces", column, "mean"] if column[:-3] in responses:
            return float(responses[column[:-3]]["force"][AXES.index(column[-1])])
    return 0
