"""Cases with solids that conduct."""

from harness import Case
from sections import block, box_of, inlet, outlet, section, sphere, transient

# House, Beckermann & Smith (1990), table 3: the Nusselt number at Ra 1e5 for each ratio of the
# block's conductivity to the fluid's.
HOUSE_NUSSELT = {0.2: 4.6257, 1: 4.5061, 5: 4.3221}


def house(ratio: float, cells: int) -> Case:
    """A cavity of air that is heated from one side, with a block of half its size in the middle."""
    case = box_of(f"{cells} {cells} 1", "1 1 1", 0.71, periodic="z")
    case |= {"fluid.gravity": "0, -0.71e5, 0", "result.nusselt.value": "cold.flow.T"}
    case |= section("scalar.T", conductivity=1, heat_capacity=1, expansion=1, reference=0.5)
    case |= {"boundary.hot.face": "xmin", "boundary.hot.value.T": 1}
    case |= {"boundary.cold.face": "xmax", "boundary.cold.value.T": 0}
    return (
        case | block("block", "0.25 0.25 -1", "0.75 0.75 2") | {"solid.block.conductivity.T": ratio}
    )


def cooled_parts(viscosity: float) -> Case:
    """In a duct, a heated ball on a board, and a block apart from them."""
    case = box_of("15 10 7", "2 1 0.7", viscosity) | inlet("1 0 0") | outlet()
    case |= section("scalar.T", conductivity=2 * viscosity, heat_capacity=1.4, initial=300)
    case |= {"boundary.in.value.T": 300, "boundary.floor.face": "ymin"}
    case |= {"boundary.floor.transfer.T": 0.01, "boundary.floor.ambient.T": 299}
    case |= sphere("ball", "0.7 0.4 0.3", 0.23) | block("board", "0.5 -1 -1", "1.1 0.27 1")
    case |= block("apart", "1.4 0.6 0.2", "1.7 0.8 0.5")
    for name, ratio in (("ball", 1e4), ("board", 5), ("apart", 100)):
        case[f"solid.{name}.conductivity.T"] = 2 * viscosity * ratio
        case |= {f"solid.{name}.density": 2, f"solid.{name}.heat_capacity.T": 3}
    case |= {"solid.ball.power.T": 0.1, "solid.board.contact_resistance.T": 0.1}
    case |= {"probe.core.at": "0.7 0.45 0.3", "result.core.value": "core.T"}
    case["result.loss.value"] = "in.flow.T + out.flow.T + floor.flow.T"
    return case | {"result.peak.value": "ball.max.T"}


CONJUGATE = {
    "buoyant": house(5, 22),
    "turbulent": cooled_parts(1e-4)
    | {"grid.cells": "26 10 7", "grid.size": "4 1 0.7"}
    | {"fluid.turbulence": "sst", "solver.tolerance": 1e-2},
    "transient": cooled_parts(0.02)
    | transient(max_steps=4)
    | {"solid.ball.power.T": "0.1*(1+t)", "statistics.start": 0},
}
