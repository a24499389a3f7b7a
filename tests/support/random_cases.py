"""Small cases drawn from all features."""

import random

from harness import Case
from sections import block, cylinder, inlet, outlet, section, sphere

SCHEMES = ["central", "quick", "van_leer", "upwind"]


def draw_grid(draw: random.Random, periodic: list[str]) -> Case:
    cells = [
        draw.randint(7, 15),
        draw.randint(6, 11),
        draw.choice([1, 5, 8]) if "z" in periodic else draw.randint(5, 9),
    ]
    case = section(
        "grid",
        cells=" ".join(map(str, cells)),
        size="1.5 1 1",
        periodic=" ".join(periodic) or "none",
    )
    for axis, count in zip("xyz", cells, strict=True):
        if count > 1:
            case[f"grid.spacing_{axis}"] = draw.choice(
                ["uniform", "uniform", "tanh 0.8", "tanh_min 0.7"]
            )
    return case


def draw_driving(draw: random.Random, periodic: list[str], pulse: str) -> Case:
    if "x" in periodic:
        return draw.choice(
            [{"fluid.bulk_velocity_x": 0.6}, {"fluid.acceleration": f"y*{pulse}, 0.2*sin(4*x), 0"}]
        )
    if draw.random() < 0.3:
        return {}
    patch = draw.choice(
        [{}, {"boundary.in.where": "y > 0.3"}, {"boundary.in.flow_rate": f"0.5*{pulse}"}]
    )
    return inlet("4*y*(1-y), 0, 0.1") | patch | outlet(**draw.choice([{}, {"where": "y < 0.7"}]))


def draw_solid(draw: random.Random, name: str) -> Case:
    x, y, z = (
        round(draw.uniform(low, high), 3) for low, high in ((0.4, 1.1), (0.35, 0.65), (0.2, 0.8))
    )
    turning = draw.choice([{}, {"velocity": f"{y} - y, x - {x}, 0"}])
    shapes = [
        sphere(name, f"{x} {y} {z}", 0.22, wrap="yes", **turning),
        cylinder(name, f"{x} {y} 0", 0.16, **turning),
        block(name, f"{x} -1 -1", f"{x + 0.2} {y - 0.1} 2"),
        section(f"solid.{name}", shape="formula", level=f"y - 0.15 - 0.1*sin(4*pi*x/3 + {z})"),
    ]
    return draw.choice(shapes)


def draw_scalar(draw: random.Random, name: str, case: Case, pulse: str) -> Case:
    own = section(
        f"scalar.{name}",
        diffusivity=draw.choice([0.02, 0.3]),
        convection=draw.choice(SCHEMES),
        initial="x*y",
    )
    own |= draw.choice([{}, {f"scalar.{name}.source": f"0.2*z*{pulse}"}])
    own |= draw.choice(
        [{}, section(f"scalar.{name}", expansion=0.5, reference=0.3) | {"fluid.gravity": "0 -1 0"}]
    )
    own[f"boundary.lid.value.{name}"] = f"x*{pulse}"
    for surface in sorted(
        {
            key.rsplit(".", 1)[0]
            for key in case
            if key.startswith(("solid", "boundary.in", "boundary.out"))
        }
    ):
        kind = "value" if surface == "boundary.in" else draw.choice(["value", "flux", None])
        own |= {f"{surface}.{kind}.{name}": f"0.2*y*{pulse}"} if kind else {}
    return own


def draw_transient(draw: random.Random) -> Case:
    case = section("solver", mode="transient", diffusion=draw.choice(["auto", "implicit"]))
    case |= draw.choice([{}, {"solver.dt": 0.01}]) | draw.choice([{}, {"initial.noise": 0.1}])
    case |= {"fluid.turbulence": draw.choice(["none", "none", "wale", "vreman"])}
    return case | {"statistics.start": 0, "statistics.average": draw.choice(["none", "x z"])}


def random_case(seed: int) -> Case:
    """Without `max_steps`."""
    draw = random.Random(seed)
    periodic = [axis for axis in "xz" if draw.random() < 0.4]
    is_transient = draw.random() < 0.6
    pulse = draw.choice(["1", "cos(9*t)"]) if is_transient else "1"
    case = draw_grid(draw, periodic) | draw_driving(draw, periodic, pulse)
    case |= {
        "fluid.kinematic_viscosity": draw.choice([0.02, 0.2]),
        "solver.convection": draw.choice(SCHEMES),
    }
    case |= section("boundary.lid", face="ymax", velocity=f"{pulse}, 0, 0.3*x")
    case |= draw.choice([{}, section("boundary.floor", face="ymin", type="slip", where="x > 0.6")])
    for name in ("a", "b")[: draw.randint(0, 2)]:
        case |= draw_solid(draw, name)
    surfaces = dict(case)
    for name in ("T", "dye")[: draw.randint(0, 2)]:
        case |= draw_scalar(draw, name, surfaces, pulse)
    case |= {"probe.p.at": "0.2 0.8 0.5", "line.l.from": "0 0 0", "line.l.to": "1.5 1 1"}
    case |= draw_transient(draw) if is_transient else {"solver.tolerance": 1e-12}
    return case | {"solver.precision": draw.choice(["double", "single"])}
