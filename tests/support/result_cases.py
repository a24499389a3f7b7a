"""Cases with [result] sections."""

from collections.abc import Sequence

from harness import Case
from scalar_cases import DUCT_IN_TIME
from turbulent_heat import TURBULENT_CARRYING

OF_A_SECTION = [
    *(f"{stem}_{axis}" for stem in ("force", "pressure_force", "torque") for axis in "xy"),
    *("area", "frontal_area_x", "mean_pressure", "total_pressure", "flow_rate"),
]
OF_A_SCALAR = ["mean", "std", "min", "max"]


def results(**formulas: object) -> Case:
    return {f"result.{name}.value": formula for name, formula in formulas.items()}


def quantities(*names: str) -> Case:
    """A result for each, named with _ in place of the dots."""
    return results(**{name.replace(".", "_"): name for name in names})


def every_quantity(sections: Sequence[str], scalars: Sequence[str]) -> Case:
    words = OF_A_SECTION + [f"{word}.{of}" for word in [*OF_A_SCALAR, "flow"] for of in scalars]
    of_fluid = ["volume", "mean_u", "mean_w", "max_speed"]
    of_fluid += [f"{word}.{of}" for word in OF_A_SCALAR for of in scalars]
    return quantities(
        *(f"{name}.{word}" for name in sections for word in words),
        *(f"fluid.{word}" for word in of_fluid),
    )


EVERY_RESULT = {
    "slice.cut.normal": "x",
    "slice.cut.at": 0.68,
    "slice.seam.normal": "z",
    "slice.seam.at": 0.01,
    "probe.eye.at": "1.1 0.3 0.4",
} | (
    every_quantity(["in", "out", "strip", "ball", "roller", "cut", "seam"], ["T", "dye"])
    | quantities("eye.p", "eye.T")
)

# Both forms of momentum, with moving walls and every kind of condition on a scalar.
MEASURED = {
    "laminar": DUCT_IN_TIME | {"grid.cells": "17 11 7", "solver.max_steps": 6} | EVERY_RESULT,
    "turbulent": TURBULENT_CARRYING["transient"] | {"solver.max_steps": 6} | EVERY_RESULT,
}
