"""Small cases with every kind of zone, for the tests of equal bits."""

from harness import Case, Flowsolve
from sections import block, box_of, outlet, section, sphere, transient
from steady_cases import FAN_CURVE


def zone(name: str, low: str, high: str, **keys: object) -> Case:
    return section(f"zone.{name}", shape="box", min=low, max=high, **keys)


def write_curve(flowsolve: Flowsolve) -> None:
    (flowsolve.directory / "curve.csv").write_text(FAN_CURVE)


FAN_AND_FILTER = (
    box_of("39 14 13", "3 1 1", 0.02, spacing_y="tanh 1")
    | outlet("xmin", "in")
    | outlet()
    | sphere("ball", "2 0.5 0.5", 0.22)
    | {"table.curve.file": "curve.csv"}
    | zone("fan", "0.52 -1 -1", "0.7 2 2", fan_curve="curve", direction="1 0.1 0")
    | zone("filter", "1.4 -1 -1", "1.93 0.8 2", permeability="1e-3 1e-4 1e-3")
    | {"zone.filter.inertial_resistance": 20, "zone.filter.power.T": 1}
    | {"scalar.T.diffusivity": 0.02, "boundary.in.value.T": 0, "solid.ball.value.T": 0}
    | {"result.rate.value": "fan.flow_rate", "result.warmth.value": "filter.mean.T*filter.mean_u"}
)

PADDLE = (
    box_of("21 20 12", "1 1 0.6", 1e-3, origin="-0.5 -0.5 -0.3")
    | block("paddle", "-0.22 -0.06 -0.1", "0.22 0.06 0.1", turns_with="rotor")
    | section("zone.rotor", shape="cylinder", center="0 0 0", axis="z", radius=0.36, length=0.42)
    | {"zone.rotor.rotation": "0 0 4", "fluid.turbulence": "sst"}
    | {"scalar.T.diffusivity": 1e-3, "solid.paddle.value.T": 0, "zone.rotor.power.T": 0.1}
    | {"result.torque.value": "paddle.torque_z", "result.speed.value": "rotor.max_speed"}
)

ZONED: dict[str, Case] = {
    "fan_and_filter": FAN_AND_FILTER | {"solver.tolerance": 0.02},
    "tight_filter_in_time": FAN_AND_FILTER
    | {"zone.filter.permeability": 1e-7}
    | transient(max_steps=4),
    "paddle": PADDLE | {"solver.tolerance": 0.2},
    "paddle_in_time": PADDLE
    | zone("screen", "0.4 -1 -1", "0.45 1 1", inertial_resistance=30)
    | {"zone.screen.power.T": "sin(t)"}
    | transient(max_steps=4),
}
