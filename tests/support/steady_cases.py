"""Ordinary steady cases, drawn from a seed, and what the solver makes of them.

Each family has a speed and a length of 1 at its Reynolds number's place: a duct's height and mean
speed, a throat's or a jet's width and mean speed, or a cavity's side and its lid's or free fall's
speed.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from harness import Case, Flowsolve, Result
from sections import block, cylinder, section, sphere

AXES = "xyz"


@dataclass
class Sketch:
    """A case that is being drawn. Its flow runs along x, towards the high end if `sign` is 1."""

    draw: random.Random
    reynolds: float
    is_flat: bool
    sign: int
    case: Case = field(default_factory=dict)
    cell: float = 1  # the mean width of a cell across the flow
    hot: str = ""  # the surfaces that can hold a scalar at 1, and at 0
    cold: str = ""

    def between(self, low: float, high: float) -> float:
        return round(self.draw.uniform(low, high), 3)

    def on_log_scale(self, low: float, high: float) -> float:
        return float(f"{math.exp(self.draw.uniform(math.log(low), math.log(high))):.3g}")

    def add_grid(self, length: float, across: float = 1, periodic: str = "") -> None:
        """A box that is centred on the origin, with cells up to twice as long as they are wide."""
        count = self.draw.randint(24, 56) if self.is_flat else self.draw.randint(14, 22)
        along = max(round(count * length / across / self.between(1, min(length / across, 2))), 8)
        depth = 1 if self.is_flat else self.draw.randint(14, 22)
        self.cell = across / count
        self.case |= section(
            "grid",
            cells=f"{along} {count} {depth}",
            size=f"{length} {across} {across}",
            origin=f"{-length / 2} {-across / 2} {-across / 2}",
            periodic=f"{periodic} {'z' * self.is_flat}".strip() or "none",
        )
        for axis in "xy" if self.is_flat else AXES:
            kind = self.draw.choice(["uniform"] * 3 + ["tanh", "tanh_min", "tanh_max"])
            if kind != "uniform" and axis not in periodic:
                self.case[f"grid.spacing_{axis}"] = f"{kind} {self.between(0.5, 1.3)}"

    def add_openings(self, **inlet: object) -> None:
        first, last = ("xmin", "xmax")[:: self.sign]
        self.case |= section("boundary.in", face=first, type="inlet", **inlet)
        self.case |= section("boundary.out", face=last, type="outlet")
        self.cold = "boundary.in"

    def add_body(self, name: str, x: float, y: float, radius: float) -> None:
        half_depth = 2 if self.is_flat else self.between(0.15, 0.6)
        low, high = (
            f"{x + side * radius:.3f} {y + side * radius:.3f} {side * half_depth}"
            for side in (-1, 1)
        )
        round_body = cylinder if self.is_flat or self.draw.random() < 0.4 else sphere
        self.case |= self.draw.choice(
            [round_body(name, f"{x} {y} 0", radius), block(name, low, high)]
        )
        self.hot = f"solid.{name}"

    def radius_formula(self) -> str:
        return "abs(y)" if self.is_flat else "sqrt(y^2+z^2)"


def duct(sketch: Sketch) -> None:
    sketch.add_grid(sketch.between(3, 6))
    profile = sketch.draw.choice(["1", "1.5*(1-4*y^2)"])
    sketch.add_openings(velocity=f"{sketch.sign}*{profile}, 0, 0")
    if sketch.draw.random() < 0.3:
        sketch.case |= section("boundary.sides", face="ymin ymax", type="slip")
    for n in range(sketch.draw.randint(1, 3)):
        x = sketch.sign * (-0.8 + 0.55 * n)
        sketch.add_body(
            f"body{n}", round(x, 2), sketch.between(-0.2, 0.2), sketch.between(0.08, 0.15)
        )


def narrowing(sketch: Sketch) -> None:
    throat = sketch.between(0.22, 0.6)
    sketch.reynolds /= throat
    sketch.add_grid(sketch.between(3, 6))
    x = sketch.sign * sketch.draw.choice([0, -0.5, sketch.between(-0.8, 0)])
    distance = sketch.radius_formula()
    smooth = (
        f"0.48 - {0.48 - throat / 2:.4f}*exp(-(x-{x})^2/{sketch.between(0.05, 0.3)}) - {distance}"
    )
    plate = f"max(abs(x-{x}) - {sketch.between(0.1, 0.3)}, {throat / 2} - {distance})"
    sketch.case |= section("solid.wall", shape="formula", level=sketch.draw.choice([smooth, plate]))
    sketch.add_openings(flow_rate=round(throat if sketch.is_flat else math.pi * throat**2 / 4, 4))
    sketch.hot = "solid.wall"


def gaps(sketch: Sketch) -> None:
    """Fins, baffles or a large body, which leave passages of two to five cells."""
    sketch.add_grid(sketch.between(2.5, 4))
    gap = round(sketch.between(2, 5) * sketch.cell, 4)
    kind = sketch.draw.choice(["fins", "baffles", "body"])
    if kind == "fins":
        level = f"max(abs(x) - 0.5, cos({math.pi / gap:.3f}*y) - {sketch.between(-0.1, 0.3)})"
        sketch.case |= section("solid.wall", shape="formula", level=level)
    elif kind == "baffles":
        sketch.case |= block("wall", "-0.6 -1 -1", f"-0.4 {0.5 - gap} 1")
        sketch.case |= block("second", f"0.2 {gap - 0.5} -1", "0.4 1 1")
    else:
        sketch.case |= cylinder("wall", "0 0 0", 0.5 - gap)
    open_share = {"fins": 0.5, "baffles": gap, "body": 2 * gap}[kind]
    sketch.add_openings(flow_rate=open_share)
    sketch.reynolds /= 1 if kind == "fins" else gap**0.5
    sketch.hot = "solid.wall"


def jet(sketch: Sketch) -> None:
    """Into a tank, and out through a patch or the whole of a face."""
    across = sketch.between(3, 6)
    sketch.add_grid(round(across * sketch.between(1, 2), 3), across)

    def patch() -> str:
        y, z = (sketch.between(-across / 4, across / 4) for _ in "yz")
        return f"abs(y-{y}) < 0.5" + ("" if sketch.is_flat else f" && abs(z-{z}) < 0.5")

    sketch.add_openings(velocity=f"{sketch.sign}, 0, 0", where=patch())
    if sketch.draw.random() < 0.7:
        sketch.case["boundary.out.where"] = patch()
    sketch.case["boundary.floor.face"] = "ymin"
    sketch.hot = "boundary.floor"


def periodic_channel(sketch: Sketch) -> None:
    sketch.add_grid(sketch.between(1, 3), periodic="x")
    sketch.case |= {"boundary.floor.face": "ymin", "boundary.top.face": "ymax"}
    sketch.hot, sketch.cold = "boundary.floor", "boundary.top"
    sketch.case |= sketch.draw.choice(
        [
            {"fluid.bulk_velocity_x": sketch.sign},
            {"fluid.acceleration": f"{12 * sketch.sign}/{sketch.reynolds}, 0, 0"},
            {"boundary.top.velocity": f"{sketch.sign}, 0, 0"},
        ]
    )
    if sketch.draw.random() < 0.6:
        y = sketch.draw.choice([-0.45, sketch.between(-0.2, 0.2)])
        sketch.add_body("body", 0, y, sketch.between(0.08, 0.15))


def cavity(sketch: Sketch) -> None:
    sketch.add_grid(sketch.between(1, 2))
    sketch.case |= section("boundary.lid", face="ymax", velocity=f"{sketch.sign}, 0, 0")
    sketch.case["boundary.floor.face"] = "ymin"
    if sketch.draw.random() < 0.3:
        sketch.add_body("body", sketch.between(-0.2, 0.2), -0.1, sketch.between(0.08, 0.2))
    sketch.hot, sketch.cold = "boundary.lid", "boundary.floor"


def buoyancy(sketch: Sketch) -> None:
    """A heated side, a heated body in a box, or a heated body in a duct that runs upward."""
    kind = sketch.draw.choice(["side", "body", "duct"])
    gravity = "0 -1 0"
    if kind == "duct":
        duct(sketch)
        gravity = f"{-sketch.sign} 0 0"
    else:
        sketch.add_grid(sketch.between(1, 2))
        sketch.case |= {"boundary.left.face": "xmin", "boundary.right.face": "xmax"}
        sketch.hot, sketch.cold = "boundary.left", "boundary.right"
    if kind == "body":
        sketch.add_body("body", sketch.between(-0.2, 0.2), -0.15, sketch.between(0.1, 0.2))
    prandtl = sketch.draw.choice([0.71, 0.71, 7])
    sketch.case |= section(
        "scalar.T", diffusivity=f"1/{sketch.reynolds * prandtl:.4g}", expansion=1, reference=0
    )
    sketch.case |= {"fluid.gravity": gravity, f"{sketch.hot}.value.T": 1}
    sketch.case[f"{sketch.cold}.value.T"] = 0


FAMILIES: list[Callable[[Sketch], None]] = [
    duct,
    narrowing,
    gaps,
    jet,
    periodic_channel,
    buoyancy,
    cavity,
]


def add_dye(sketch: Sketch) -> None:
    diffusivity = sketch.cell / sketch.on_log_scale(0.1, 1e4)
    sketch.case |= section(
        "scalar.dye", diffusivity=f"{diffusivity:.3g}", initial=sketch.draw.choice([0, 1])
    )
    is_stream = sketch.cold == "boundary.in"
    sketch.case[f"{sketch.cold}.value.dye"] = sketch.draw.choice([0, "y > 0"]) if is_stream else 0
    sketch.case[f"{sketch.hot}.{sketch.draw.choice(['value', 'value', 'flux'])}.dye"] = 1
    if sketch.draw.random() < 0.25:
        sketch.case["scalar.dye.source"] = sketch.on_log_scale(1e-9, 1) * sketch.draw.choice(
            [1, -1]
        )


def somewhere(sketch: Sketch, name: str) -> Case:
    """A zone near the middle of the box: a slab across it, a block or a ball."""
    low, high = sketch.between(-0.4, -0.05), sketch.between(0.05, 0.4)
    kind = sketch.draw.choice(["slab", "block", "ball"])
    if kind == "ball":
        return section(f"zone.{name}", shape="sphere", center="0 0 0", radius=high + 0.15)
    top = 99 if kind == "slab" else sketch.between(0.05, 0.3)
    return section(f"zone.{name}", shape="box", min=f"{low} -99 -99", max=f"{high} {top} 99")


def porous_duct(sketch: Sketch) -> None:
    sketch.draw.choice([duct, duct, narrowing, jet])(sketch)
    sketch.case |= somewhere(sketch, "filter")
    permeability = sketch.on_log_scale(1e-10, 1e-1)
    if sketch.draw.random() < 0.3:
        sketch.case["zone.filter.permeability"] = f"{permeability} {permeability / 100:.3g} 1"
    elif sketch.draw.random() < 0.7:
        sketch.case["zone.filter.permeability"] = permeability
    if "zone.filter.permeability" not in sketch.case or sketch.draw.random() < 0.3:
        sketch.case["zone.filter.inertial_resistance"] = sketch.on_log_scale(1, 1e4)


def fan_in_a_duct(sketch: Sketch) -> None:
    """Its curve is FAN_CURVE."""
    sketch.add_grid(sketch.between(2, 5))
    for name, face in (("in", "xmin"), ("out", "xmax")):
        sketch.case |= section(f"boundary.{name}", face=face, type="outlet")
    sketch.case |= somewhere(sketch, "fan") | {"table.curve.file": "curve.csv"}
    sketch.case |= section("zone.fan", fan_curve="curve", direction=f"{sketch.sign} 0 0")
    sketch.case |= section("zone.grille", shape="box", min="0.6 -9 -9", max="0.8 9 9")
    sketch.case["zone.grille.inertial_resistance"] = sketch.on_log_scale(10, 1e3)


def stirred_tank(sketch: Sketch) -> None:
    """The paddle's tip has the speed 1."""
    sketch.add_grid(1)
    reach, half = sketch.between(0.18, 0.26), sketch.between(0.05, 0.08)
    sketch.case |= block(
        "paddle", f"{-reach} {-half} -0.2", f"{reach} {half} 0.2", turns_with="rotor"
    )
    sketch.case |= section("zone.rotor", shape="cylinder", center="0 0 0", axis="z")
    sketch.case["zone.rotor.radius"] = sketch.between(0.36, 0.45)
    sketch.case["zone.rotor.rotation"] = f"0 0 {sketch.sign / reach:.4g}"
    sketch.case |= section("boundary.side", face="xmin")
    sketch.hot, sketch.cold = "solid.paddle", "boundary.side"


FAN_CURVE = "flow rate,rise\n0,8\n0.5,7.2\n1,5\n2,0\n"
ZONE_FAMILIES = [porous_duct, fan_in_a_duct, porous_duct, stirred_tank]
ZONE_SEEDS = range(20_000, 30_000)


def add_zones(sketch: Sketch, seed: int) -> None:
    ZONE_FAMILIES[seed % len(ZONE_FAMILIES)](sketch)
    if sketch.hot and sketch.draw.random() < 0.5:
        add_dye(sketch)
        name = "rotor" if "zone.rotor.shape" in sketch.case else "filter"
        sketch.case[f"zone.{name}.power.dye"] = sketch.on_log_scale(1e-3, 1)


CONJUGATE_SEEDS = range(30_000, 40_000)


def add_conductors(sketch: Sketch, seed: int) -> None:
    """Every solid conducts, and the first one is heated."""
    while not any(key.startswith("solid.") for key in sketch.case):
        sketch.case.clear()
        [duct, narrowing, gaps, periodic_channel, buoyancy][seed % 5](sketch)
    solids = sorted({key.rsplit(".", 1)[0] for key in sketch.case if key.endswith(".shape")})
    sketch.case.pop(f"{sketch.hot}.value.T", None)
    sketch.case.pop("scalar.T.diffusivity", None)
    conductivity = 1 / (sketch.reynolds * sketch.draw.choice([0.71, 0.71, 7]))
    sketch.case |= section("scalar.T", conductivity=f"{conductivity:.4g}", heat_capacity=1)
    sketch.case[f"{sketch.cold}.value.T"] = 0
    for solid in solids:
        ratio = sketch.on_log_scale(0.1, 1e4)
        along = [ratio] if sketch.draw.random() < 0.7 else [ratio, ratio / 10, ratio]
        sketch.case[f"{solid}.conductivity.T"] = " ".join(f"{k * conductivity:.4g}" for k in along)
        if sketch.draw.random() < 0.2:
            sketch.case |= {f"{solid}.transfer.T": conductivity, f"{solid}.ambient.T": 0}
    sketch.case[f"{solids[0]}.power.T"] = f"{conductivity:.4g}"


def steady_case(seed: int) -> Case:
    draw = random.Random(seed)
    sketch = Sketch(draw, 1, is_flat=draw.random() < 0.6, sign=draw.choice([1, 1, -1]))
    sketch.reynolds = sketch.on_log_scale(*draw.choice([(0.01, 10), (10, 300), (10, 300)]))
    if seed in ZONE_SEEDS or seed in CONJUGATE_SEEDS:
        (add_zones if seed in ZONE_SEEDS else add_conductors)(sketch, seed)
        return sketch.case | {"fluid.kinematic_viscosity": f"1/{sketch.reynolds:.4g}"}
    FAMILIES[seed % len(FAMILIES)](sketch)
    if draw.random() < 0.5:
        add_dye(sketch)
    return sketch.case | {"fluid.kinematic_viscosity": f"1/{sketch.reynolds:.4g}"}


def distance(result: Result, reference: Result, case: Case) -> float:
    """The largest difference, relative to the largest speed and to each scalar's range."""
    speed = max(np.abs(reference.state(name)).max() for name in "uvw")
    worst = max(np.abs(result.state(name) - reference.state(name)).max() for name in "uvw") / speed
    for name in {key.split(".")[1] for key in case if key.startswith("scalar.")}:
        values, exact = (run.state(f"scalars/{name}") for run in (result, reference))
        worst = max(worst, np.abs(values - exact).max() / max(np.ptp(exact), 1e-30))
    return float(worst)


@dataclass
class Outcome:
    seed: int
    status: str
    cycles: int
    tolerances: float  # how many of them it is from a run at a far tighter one, or NaN


def solve(flowsolve: Flowsolve, seed: int, tolerance: float = 1e-6) -> Outcome:
    case = steady_case(seed) | {"solver.tolerance": tolerance, "output.fields": "none"}
    (flowsolve.directory / "curve.csv").write_text(FAN_CURVE)
    result = flowsolve.run(case, "--fresh", status=None)
    summary = result.summary
    outcome = Outcome(seed, summary["status"], summary["steps"], math.nan)
    if outcome.status == "converged":
        tighter = case | {"solver.tolerance": tolerance / 1000}
        reference = flowsolve.run(tighter, "--fresh", output="tighter", status=None)
        outcome.tolerances = distance(result, reference, case) / tolerance
    return outcome
