"""Cases with developed profiles, winds and synthetic eddies at their inlets."""

from harness import Case
from sections import box_of, cylinder, inlet, outlet, section, transient

DEVELOPED: Case = {"boundary.in.profile": "developed"}
FRICTION_VELOCITY, ROUGHNESS_LENGTH = 0.625, 0.01
LOG_WIND = f"{FRICTION_VELOCITY}/0.41*log((z + {ROUGHNESS_LENGTH})/{ROUGHNESS_LENGTH}), 0, 0"


def quarter_pipe(reynolds: float, length: int, across: int) -> Case:
    """Its diameter and mean speed are 1, and its cells are a diameter long."""
    side = (across + 1) / (2 * across)
    return (
        box_of(f"{length} {across + 1} {across + 1}", f"{length} {side} {side}", 1 / reynolds)
        | cylinder("pipe", "0 0 0", 0.5, "x", invert="yes")
        | section("boundary.symmetry", face="ymin zmin", type="slip")
        | inlet("1 0 0")
        | DEVELOPED
        | outlet()
    )


def empty_terrain(cells: str, **grid: object) -> Case:
    """The box and the wind of Hargreaves & Wright 2007."""
    return (
        box_of(cells, "5000 100 500", 1.5e-5, periodic="y", **grid)
        | inlet(LOG_WIND)
        | outlet()
        | section("boundary.ground", face="zmin", roughness=28 * ROUGHNESS_LENGTH)
        | section("boundary.sky", face="zmax", type="slip")
    )


def eddy_stream(cells: int, intensity: float, length: float) -> Case:
    """A stream of speed 1 through a unit cube without walls."""
    return (
        box_of(f"{cells} {cells} {cells}", "1 1 1", 1e-5, periodic="y z")
        | {"fluid.turbulence": "wale", "initial.velocity": "1 0 0"}
        | inlet("1 0 0")
        | section("boundary.in", turbulence_intensity=intensity, turbulence_length=length)
        | outlet()
        | transient()
    )
