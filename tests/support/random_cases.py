"""Small cases drawn from all features. Their box is 1.5 by 1 by 1, with a lid at ymax."""

import gzip
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np

from harness import Case
from images import random_pack
from patch_cases import patch
from result_cases import every_quantity, quantities
from sections import block, cylinder, inlet, outlet, section, sphere, stl
from steady_cases import FAN_CURVE
from stl_files import ball_triangles, binary_stl, cube_triangles, obj_file, text_stl
from zone_cases import zone

T = TypeVar("T")

SCHEMES = ["central", "quick", "van_leer", "upwind"]
RANS, LES = ["sst", "spalart_allmaras", "k_epsilon"], ["wale", "vreman"]
NON_NEWTONIAN = [
    section("fluid", viscosity_model="power_law", consistency=0.1),
    section("fluid", viscosity_model="herschel_bulkley", consistency=0.1, yield_stress=0.05),
    section("fluid", viscosity_model="carreau", zero_shear_viscosity=0.3, time_constant=2),
]
PULSE = "time;value\n0;1\n0,013;0,6\n0,03;0,6\n0,03;0,9\n0,1;1\n"


@dataclass
class Draft:
    """A case that is being drawn, and the folder for its files."""

    draw: random.Random
    folder: Path
    is_transient: bool
    periodic: list[str]
    is_flat: bool
    case: Case = field(default_factory=dict)
    pulse: str = "1"  # a factor that may vary in time

    def one_of(self, *choices: T) -> T:
        return self.draw.choice(choices)

    def chance(self, probability: float) -> bool:
        return self.draw.random() < probability

    def maybe(self, probability: float, keys: Case) -> None:
        self.case |= keys if self.chance(probability) else {}

    def place(self) -> list[float]:
        bounds = ((0.4, 1.1), (0.35, 0.65), (0.45, 0.55) if self.is_flat else (0.2, 0.8))
        return [round(self.draw.uniform(low, high), 3) for low, high in bounds]

    def file(self, name: str, data: bytes) -> str:
        (self.folder / name).write_bytes(data)
        return name

    def names(self, kind: str) -> list[str]:
        return sorted({key.split(".")[1] for key in self.case if key.startswith(f"{kind}.")})


def add_grid(draft: Draft, may_be_large: bool) -> None:
    """On a large one the threads share the sweeps, and the ranks a coarse level."""
    scale = draft.one_of(2, 10 if draft.is_flat else 3) if may_be_large and draft.chance(0.2) else 1
    draft.case |= section("grid", size="1.5 1 1", periodic=" ".join(draft.periodic) or "none")
    if draft.chance(0.15):
        draft.case["grid.cell_size"] = round(draft.draw.uniform(0.09, 0.13) / scale, 4)
        draft.case["grid.cells"] = f"auto auto {1 if draft.is_flat else 'auto'}"
        return
    bounds = ((7, 15), (6, 12), (5, 10))
    cells = [draft.draw.randint(scale * low, scale * high) for low, high in bounds]
    cells[2] = 1 if draft.is_flat else cells[2]
    draft.case["grid.cells"] = " ".join(map(str, cells))
    for axis, count in zip("xyz", cells, strict=True):
        spacing = draft.one_of("tanh 0.8", "tanh_min 0.7", f"focus 0.3 0.6 {count // 3 + 1}")
        draft.maybe(0.4 * (count > 1), {f"grid.spacing_{axis}": spacing})


def add_time(draft: Draft) -> None:
    draft.pulse = draft.one_of("1", "cos(9*t)", "table(pulse, t)")
    if "table" in draft.pulse:
        draft.case |= section("table.pulse", file=draft.file("pulse.csv", PULSE.encode()))
        draft.case["table.pulse.periodic"] = draft.one_of("no", "yes")
    draft.case |= section("solver", mode="transient", diffusion=draft.one_of("auto", "implicit"))
    draft.maybe(0.4, {"solver.dt": 0.002})
    draft.maybe(0.5, {"initial.noise": 0.1})
    start, average = draft.one_of(0, 0.005), draft.one_of("none", "z", "x z")
    draft.maybe(0.7, section("statistics", start=start, average=average))


def add_fluid(draft: Draft) -> None:
    model = draft.one_of(*["none"] * 5, "auto", *RANS, *LES * 2 * draft.is_transient)
    draft.case |= section("fluid", turbulence=model, density=draft.one_of(1, 1.2))
    if model == "none" and draft.chance(0.35):
        draft.case |= draft.one_of(*NON_NEWTONIAN) | {"fluid.flow_index": draft.one_of(0.4, 0.7)}
        return
    viscosities = (0.02, 0.2) if model == "none" else (1e-5, 1e-4, 0.01)
    draft.case["fluid.kinematic_viscosity"] = draft.one_of(*viscosities)
    if model in LES:
        draft.case["fluid.wall_model"] = draft.one_of("auto", "yes", "no")
    draft.maybe(0.3 * (model in RANS), {"boundary.lid.roughness": 0.003})


def add_driving(draft: Draft) -> None:
    rate = f"0.5*{draft.pulse}"
    if "x" in draft.periodic:
        force = f"y*{draft.pulse}, 0.2*sin(4*x), 0"
        draft.case |= draft.one_of({"fluid.bulk_velocity_x": 0.6}, {"fluid.acceleration": force})
    elif draft.chance(0.15):
        draft.case |= outlet("xmin", "in", pressure=rate) | outlet()
    elif draft.chance(0.75):
        draft.case |= inlet("4*y*(1-y), 0, 0.1") | outlet()
        draft.maybe(0.3, {"boundary.in.where": "y > 0.3"})
        draft.maybe(0.4, {"boundary.out.where": "y < 0.7"})
        draft.maybe(0.3, {"boundary.in.flow_rate": rate})
        draft.maybe(0.25, section("boundary.in", velocity="0.7 0 0", profile="developed"))
        draft.maybe(0.15, outlet("ymin", "tap", where="abs(x - 0.2) < 0.19", flow_rate=0.05))
        if draft.case["fluid.turbulence"] in RANS + LES:
            draft.maybe(0.7, {"boundary.in.turbulence_intensity": 0.1})


def draw_body(draft: Draft, name: str) -> Case:
    x, y, z = middle = draft.place()
    kind = draft.one_of("sphere", "cylinder", "box", "formula", "stl", "obj")
    if kind == "stl":
        data = draft.one_of(binary_stl, text_stl)(ball_triangles(0.24, 6) + middle)
        return stl(name, draft.file(f"{name}.stl", draft.one_of(data, gzip.compress(data))))
    if kind == "obj":
        cube = cube_triangles([-0.2] * 3, [0.2] * 3)
        file = draft.file(f"{name}.obj", obj_file({b"front": cube[:2], b"rest": cube[2:]}))
        return stl(name, file, rotate=f"0 0 {draft.one_of(0, 20)}", translate=f"{x} {y} {z}")
    spin = f"({y} - y)*{draft.pulse}, (x - {x})*{draft.pulse}, 0"
    turning = draft.one_of({}, {"velocity": spin})
    return {
        "sphere": sphere(name, f"{x} {y} {z}", 0.22, wrap="yes", **turning),
        "cylinder": cylinder(name, f"{x} {y} 0", 0.18, **turning),
        "box": block(name, f"{x} -1 -1", f"{x + 0.2} {y - 0.1} 2"),
        "formula": section(
            f"solid.{name}", shape="formula", level=f"y - 0.15 - 0.1*sin(4*pi*x/3 + {z})"
        ),
    }[kind]


def add_thin_part(draft: Draft) -> None:
    x, y, z = draft.place()
    kind = draft.one_of("sheet", "wire", "slit")
    if kind == "sheet":
        rise = draft.one_of(0, 0.12)
        corners = np.array(
            [[-0.3, -rise, -2], [0.3, rise, -2], [0.3, rise, 0.2], [-0.3, -rise, 0.2]]
        )
        data = binary_stl(corners[[[0, 1, 2], [0, 2, 3]]] + [x, y, z])
        draft.case |= stl(kind, draft.file("sheet.stl", data), fill="none")
    elif kind == "wire":
        draft.case |= cylinder(
            kind, f"{x} {y} {z}", 0.004, "z" if draft.is_flat else draft.one_of(*"yz")
        )
    else:
        draft.case |= block(kind, f"{x - 0.25} 0.72 -1", f"{x + 0.25} 0.988 2")


def add_image(draft: Draft) -> None:
    image = random_pack(8, 0.7, 2, draft.draw.randrange(1000))
    file = draft.file("rock.raw", image.astype(np.uint8).tobytes())
    draft.case |= section("solid.rock", file=file, voxels="8 8 8", voxel_size=0.09, mirror="no")
    draft.case["solid.rock.translate"] = "0.4 0 0.1"


def add_patch(draft: Draft, solid: str) -> None:
    kinds: list[Case] = [{"velocity": "0 0 0.3"}, {"type": "slip"}]
    if "boundary.out.face" in draft.case:
        kinds += [{"type": "inlet", "flow_rate": f"0.03*{draft.pulse}"}, {"type": "outlet"}] * 2
    has_parts = str(draft.case.get(f"solid.{solid}.file")).endswith(".obj")
    picked = {"part": "front"} if has_parts else {"where": "z < 0.7 && y < 0.55"}
    draft.case |= patch("spot", solid, **picked, **draft.one_of(*kinds))


def add_stirrer(draft: Draft) -> None:
    half = draft.one_of(0.07, 0.003)
    low, high = f"0.55 {0.5 - half} 0.3", f"0.95 {0.5 + half} 0.7"
    draft.case |= block("paddle", low, high, turns_with="rotor")
    draft.case |= section("zone.rotor", shape="cylinder", center="0.75 0.5 0.5", axis="z")
    draft.case |= section("zone.rotor", radius=0.36, rotation="0 0 3")
    draft.case.pop("fluid.wall_model", None)


def add_solids(draft: Draft) -> None:
    if draft.chance(0.1):
        add_stirrer(draft)
        return
    if not draft.is_flat:
        draft.maybe(0.12, cylinder("pipe", "0 0.56 0.5", 0.52, "x", invert="yes"))
    bodies = ["a", "b"][: draft.one_of(0, 1, 1, 2)]
    for name in bodies:
        draft.case |= draw_body(draft, name)
        draft.maybe(
            0.3 * (draft.case["fluid.turbulence"] in RANS), {f"solid.{name}.roughness": 0.01}
        )
    if draft.chance(0.25):
        add_thin_part(draft)
    if draft.chance(0.1):
        add_image(draft)
    elif bodies and draft.chance(0.35):
        add_patch(draft, bodies[-1])
    if "grid.cell_size" in draft.case and bodies:
        draft.maybe(0.6, {"grid.around": bodies[0]})


def add_zones(draft: Draft) -> None:
    if draft.chance(0.2):
        x, y, _ = draft.place()
        draft.case |= zone("filter", f"{x} -1 -1", f"{x + 0.3} {draft.one_of(y, 2)} 2")
        draft.case["zone.filter.inertial_resistance"] = draft.one_of(20, "5 50 50")
        if "fluid.kinematic_viscosity" in draft.case:
            draft.maybe(0.7, {"zone.filter.permeability": draft.one_of(1e-2, 1e-6)})
    if draft.chance(0.15):
        draft.case["table.curve.file"] = draft.file("curve.csv", FAN_CURVE.encode())
        draft.case |= zone(
            "fan", "0.1 0.3 -1", "0.27 0.8 2", fan_curve="curve", direction="1 0.1 0"
        )


def draw_condition(draft: Draft, title: str, name: str) -> Case:
    """Of the scalar of that name, on one surface."""
    amount, kind = f"0.2*y*{draft.pulse}", draft.case.get(f"{title}.type")
    if kind == "inlet" or title == "boundary.in":
        return {f"{title}.value.{name}": amount}
    if kind == "outlet":
        return (
            draft.one_of({}, {f"{title}.value.{name}": amount})
            if f"{title}.face" in draft.case
            else {}
        )
    choices: list[Case] = [{}, {f"value.{name}": amount}, {f"flux.{name}": amount}]
    if title != "solid.wire":
        choices.append({f"transfer.{name}": 0.3, f"ambient.{name}": amount})
    may_conduct = title in ("solid.a", "solid.b", "solid.rock", "solid.pipe", "solid.slit")
    if may_conduct and name == "T" and f"{title}.velocity" not in draft.case:
        conductor = {"conductivity.T": draft.one_of(0.01, 50, "1 2 3"), "heat_capacity.T": 3}
        conductor |= {"density": 2, "thin_parts": "filled"}
        choices += [conductor, conductor | {"power.T": 0.1, "contact_resistance.T": 0.1}]
    return section(title, **draft.one_of(*choices))


def add_scalar(draft: Draft, name: str) -> None:
    title, spread = f"scalar.{name}", draft.one_of(1e-4, 0.02, 0.3)
    medium = (
        {"conductivity": spread, "heat_capacity": 1.4} if name == "T" else {"diffusivity": spread}
    )
    draft.case |= section(title, **medium, convection=draft.one_of(*SCHEMES), initial="x*y")
    draft.maybe(0.4, {f"{title}.source": f"0.2*z*{draft.pulse}"})
    draft.maybe(0.4, section(title, expansion=0.5, reference=0.3) | {"fluid.gravity": "0 -1 0"})
    for kind in ("boundary", "solid"):
        for surface in draft.names(kind):
            if surface != "lid":
                draft.case |= draw_condition(draft, f"{kind}.{surface}", name)
    draft.case[f"boundary.lid.value.{name}"] = f"x*{draft.pulse}"
    for heater in draft.names("zone"):
        draft.maybe(0.5, {f"zone.{heater}.power.{name}": f"0.1*{draft.pulse}"})


def add_outputs(draft: Draft) -> None:
    scalars = draft.names("scalar")
    draft.case |= {"probe.p.at": "0.2 0.8 0.5", "line.l.from": "0 0 0", "line.l.to": "1.5 1 1"}
    draft.maybe(0.5, section("slice.cut", normal=draft.one_of(*"xyz"), at=draft.place()[1]))
    fields = ["velocity", "pressure", "vorticity", "q_criterion", *scalars]
    draft.maybe(0.3, section("output", fields=" ".join(fields), every_steps=3))
    if draft.chance(0.7):
        owners = [name for kind in ("boundary", "solid", "slice") for name in draft.names(kind)]
        offered = every_quantity(owners, scalars) | quantities("p.u", "p.p")
        offered |= quantities(*(f"{name}.mean_u" for name in draft.names("zone")))
        draft.case |= dict(draft.draw.sample(sorted(offered.items()), 8))


def random_case(seed: int, folder: Path, may_be_large: bool = True) -> Case:
    """Writes its files. It has no `max_steps`, and a few such cases are bad input."""
    draw = random.Random(seed)
    periodic = [axis for axis in "xz" if draw.random() < 0.35]
    draft = Draft(
        draw, folder, draw.random() < 0.6, periodic, "z" in periodic and draw.random() < 0.5
    )
    add_grid(draft, may_be_large)
    if draft.is_transient:
        add_time(draft)
    else:
        draft.case["solver.tolerance"] = draft.one_of(1e-12, 1e-12, 0.01)
    draft.case |= section("boundary.lid", face="ymax", velocity=f"{draft.pulse}, 0, 0.3*x")
    draft.maybe(0.5, section("boundary.floor", face="ymin", type="slip", where="x > 0.6"))
    for add in (add_fluid, add_driving, add_solids, add_zones):
        add(draft)
    for name in ("T", "dye")[: draw.randint(0, 2)]:
        add_scalar(draft, name)
    add_outputs(draft)
    convection, precision = draft.one_of("auto", *SCHEMES), draft.one_of("double", "single")
    return draft.case | section("solver", convection=convection, precision=precision)
