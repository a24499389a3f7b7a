"""Non-Newtonian fluids in a channel and a pipe, with their exact developed flows."""

from dataclasses import dataclass

import numpy as np

from harness import Array, Case, Result
from sections import cylinder, inlet, outlet, section, sphere, transient

DENSITY = 1200
# The radius of the pipe, or half the height of the channel.
RADIUS = 0.01


@dataclass(frozen=True)
class Fluid:
    keys: Case
    wall_stress: float

    @property
    def section(self) -> Case:
        return section("fluid", density=DENSITY, **self.keys)

    def stress(self, rate: Array) -> Array:
        keys, index = self.keys, self.keys["flow_index"]
        if keys["viscosity_model"] != "carreau":
            return np.asarray(keys.get("yield_stress", 0) + keys["consistency"] * rate**index)
        high, low = keys["zero_shear_viscosity"], keys["infinite_shear_viscosity"]
        thinning = (1 + (keys["time_constant"] * rate) ** 2) ** ((index - 1) / 2)
        return np.asarray(rate * (low + (high - low) * thinning))

    def rate(self, stress: Array) -> Array:
        rates = np.geomspace(1e-8, 1e5, 20000)
        return np.asarray(np.interp(stress, self.stress(rates), rates))

    def speed(self, radii: Array) -> Array:
        """In both ducts the stress grows in proportion to the distance from the middle."""
        nodes = np.linspace(0, RADIUS, 4001)
        rates = self.rate(self.wall_stress * (nodes[1:] + nodes[:-1]) / (2 * RADIUS))
        deficit = np.r_[0, np.cumsum(rates * np.diff(nodes))]
        return np.asarray(np.interp(radii, nodes, deficit[-1] - deficit))


def power_law(consistency: float, flow_index: float) -> Case:
    return {"viscosity_model": "power_law", "consistency": consistency, "flow_index": flow_index}


def yielding(stress: float, consistency: float, flow_index: float) -> Case:
    model = {"viscosity_model": "herschel_bulkley", "yield_stress": stress}
    return power_law(consistency, flow_index) | model


BLOOD = {
    "viscosity_model": "carreau",
    "zero_shear_viscosity": 0.056,
    "infinite_shear_viscosity": 0.00345,
    "time_constant": 3.313,
    "flow_index": 0.3568,
}

FLUIDS = {
    "thinning": Fluid(power_law(2, 0.5), 10),
    "thickening": Fluid(power_law(0.05, 1.5), 10),
    "carreau": Fluid(BLOOD, 0.05),
    "bingham": Fluid(yielding(5, 0.2, 1), 10),
    "herschel_bulkley": Fluid(yielding(3, 1, 0.6), 10),
}


@dataclass(frozen=True)
class Duct:
    """A channel between the box's walls, or a pipe off the grid's lines, along x."""

    is_pipe: bool
    cells: int

    @property
    def side(self) -> float:
        return 2 * RADIUS * (1 + 2 * self.is_pipe / self.cells)

    @property
    def area(self) -> float:
        return np.pi * RADIUS**2 if self.is_pipe else self.side**2

    @property
    def hydraulic_radius(self) -> float:
        return RADIUS / (1 + self.is_pipe)

    def geometry(self, along: int = 1, length: float = RADIUS) -> Case:
        across, width = self.cells + 2 * self.is_pipe, 2 * RADIUS / self.cells
        low = -self.side / 2
        grid = section("grid", size=f"{length} {self.side} {self.side}")
        if not self.is_pipe:
            grid |= section("grid", cells=f"{along} {across} 1", origin=f"0 {low} {low}")
            return grid | {"boundary.wall.face": "ymin ymax"}
        origin = f"0 {low + 0.13 * width} {low + 0.31 * width}"
        grid |= section("grid", cells=f"{along} {across} {across}", origin=origin)
        return grid | cylinder("wall", "0 0 0", RADIUS, "x", invert="yes")

    def periodic(self) -> Case:
        return self.geometry() | {"grid.periodic": "x" if self.is_pipe else "x z"}

    def mean_speed(self, fluid: Fluid) -> float:
        radii = RADIUS * (np.arange(2000) + 0.5) / 2000
        return float(np.average(fluid.speed(radii), weights=radii**self.is_pipe))

    def pressure_gradient(self, fluid: Fluid) -> float:
        return fluid.wall_stress / self.hydraulic_radius

    def accelerated(self, fluid: Fluid) -> Case:
        force = f"{self.pressure_gradient(fluid) / DENSITY} 0 0"
        return self.periodic() | fluid.section | {"fluid.acceleration": force}

    def held(self, fluid: Fluid) -> Case:
        bulk = self.mean_speed(fluid) * self.area / self.side**2
        return self.periodic() | fluid.section | {"fluid.bulk_velocity_x": bulk}

    def fed(self, fluid: Fluid, along: int = 48) -> Case:
        """A uniform stream enters, and has developed before the probes."""
        case = self.geometry(along, 16 * RADIUS) | fluid.section
        case |= {} if self.is_pipe else {"grid.periodic": "z"}
        case |= inlet(f"{self.mean_speed(fluid)} 0 0") | outlet()
        return case | {"probe.a.at": f"{10 * RADIUS} 0 0", "probe.b.at": f"{13 * RADIUS} 0 0"}

    def found_speed(self, result: Result) -> float:
        return float(result.summary["mean_velocity"][0] * self.side**2 / self.area)

    def found_stress(self, result: Result) -> float:
        """Of a periodic run."""
        wall_area = RADIUS * self.area / self.hydraulic_radius
        return float(result.summary["surfaces"]["wall"]["force"][0] / wall_area)


def probed_gradient(result: Result) -> float:
    probes = result.summary["probes"]
    return float((probes["a"]["p"] - probes["b"]["p"]) / (3 * RADIUS))


def viscometer(cells: int, flow_index: float) -> Case:
    """A cylinder turns at a rate of 1 inside one of twice its radius."""
    grid = section("grid", cells=f"{cells} {cells} 1", size="2.1 2.1 1", origin="-1.04 -1.06 0")
    case = grid | {"grid.periodic": "z"} | section("fluid", density=1, **power_law(1, flow_index))
    case |= cylinder("cup", "0 0 0", 1, invert="yes")
    return case | cylinder("bob", "0 0 0", 0.5, velocity="-y x 0")


def viscometer_torque(flow_index: float) -> float:
    return float(np.pi / 2 * (2 / flow_index / (1 - 0.5 ** (2 / flow_index))) ** flow_index)


# A small case that reaches every kernel, steady and in time.
PAST_A_BALL = (
    section("grid", cells="14 9 7", size="2 1 1")
    | section("fluid", density=2, **yielding(0.5, 0.2, 0.7))
    | inlet("1 0 0")
    | outlet()
    | sphere("ball", "0.8 0.45 0.5", 0.25, velocity="0.45-y x-0.8 0")
    | section("scalar.T", diffusivity=0.05)
    | {"solid.ball.value.T": 1, "boundary.in.value.T": 0}
    | {"output.fields": "velocity viscosity", "solver.max_steps": 5}
)
YIELDING = {"steady": PAST_A_BALL, "transient": PAST_A_BALL | transient()}
