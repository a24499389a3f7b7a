"""Cases with inlets, outlets and solids that several tests use, and STL files for them."""

import os
import re
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from cases import fingerprints
from harness import Array, Case, Flowsolve, Result


def section(title: str, **keys: object) -> Case:
    return {f"{title}.{key}": value for key, value in keys.items()}


def box_of(cells: str, size: str, viscosity: float | str, **grid: object) -> Case:
    return section("grid", cells=cells, size=size, **grid) | {
        "fluid.kinematic_viscosity": viscosity
    }


def inlet(velocity: str, face: str = "xmin", name: str = "in") -> Case:
    return section(f"boundary.{name}", face=face, type="inlet", velocity=velocity)


def outlet(face: str = "xmax", name: str = "out", **keys: object) -> Case:
    return section(f"boundary.{name}", face=face, type="outlet", **keys)


def cylinder(name: str, center: str, radius: float, axis: str = "z", **keys: object) -> Case:
    return section(
        f"solid.{name}", shape="cylinder", center=center, radius=radius, axis=axis, **keys
    )


def sphere(name: str, center: str, radius: float, **keys: object) -> Case:
    return section(f"solid.{name}", shape="sphere", center=center, radius=radius, **keys)


def block(name: str, low: str, high: str, **keys: object) -> Case:
    return section(f"solid.{name}", shape="box", min=low, max=high, **keys)


def stl(name: str, file: str | Path, **keys: object) -> Case:
    return section(f"solid.{name}", shape="stl", file=file, **keys)


def transient(**keys: object) -> Case:
    return section("solver", mode="transient", **keys)


def surfaces(result: Result) -> Any:
    return result.summary["surfaces"]


def force_on(result: Result, name: str) -> Array:
    return np.array(surfaces(result)[name]["force"])


def net_flow(result: Result) -> float:
    return sum(surface["flow_rate"] for surface in surfaces(result).values())


def reference_file(name: str) -> Path:
    path = Path(os.environ.get("FLOWSOLVE_REFERENCE", "absent")) / name
    if not path.exists():
        pytest.skip(f"FLOWSOLVE_REFERENCE does not name a folder with {name}")
    return path


def order_of(errors: Sequence[float] | Array) -> float:
    """The slope of the errors, on grids of which each is twice as fine as the one before."""
    return float(-np.polyfit(np.arange(len(errors)), np.log2(np.abs(errors)), 1)[0])


def cube_triangles(low: Sequence[float], high: Sequence[float]) -> Array:
    """With the corners of each triangle in the same order, so half of them face inward."""
    corners = np.array([low, high], dtype=float)
    triangles = []
    for axis in range(3):
        for side in range(2):
            square = np.empty((4, 3))
            square[:, axis] = corners[side, axis]
            square[:, (axis + 1) % 3] = corners[[0, 1, 1, 0], (axis + 1) % 3]
            square[:, (axis + 2) % 3] = corners[[0, 0, 1, 1], (axis + 2) % 3]
            triangles += [square[[0, 1, 2]], square[[0, 2, 3]]]
    return np.array(triangles)


def ball_triangles(radius: float, rings: int) -> Array:
    """About 4 rings^2 triangles, with degenerate ones at the poles."""
    polar = np.linspace(0, np.pi, rings + 1)[:, None]
    around = np.arange(2 * rings) * np.pi / rings
    girth = np.where((polar > 0) & (polar < np.pi), np.sin(polar), 0)
    points = radius * np.stack(
        np.broadcast_arrays(girth * np.cos(around), girth * np.sin(around), np.cos(polar)), -1
    )
    turned = np.roll(points, -1, axis=1)
    upper = np.stack([points[:-1], points[1:], turned[:-1]], -2)
    lower = np.stack([turned[:-1], points[1:], turned[1:]], -2)
    return np.concatenate([upper, lower]).reshape(-1, 3, 3)


def binary_stl(triangles: Array, header: bytes = b"") -> bytes:
    records = np.zeros(len(triangles), [("normal", "<3f4"), ("at", "<(3,3)f4"), ("spare", "<u2")])
    records["at"] = triangles
    return header.ljust(80) + struct.pack("<I", len(triangles)) + records.tobytes()


def text_stl(triangles: Array) -> bytes:
    facets = (
        "facet normal 0 0 0\n outer loop\n"
        + "".join(f"  vertex {x:.9g} {y:.9g} {z:.9g}\n" for x, y, z in triangle)
        + " endloop\nendfacet\n"
        for triangle in triangles
    )
    return f"solid facet of a part\n{''.join(facets)}endsolid part\n".encode()


CROWDED = (
    box_of("37 22 19", "2 1 1", 0.02, spacing_y="tanh 0.8")
    | inlet("1 + 0.2*z, 0.1, 0")
    | {"boundary.in.where": "y > 0.2", "boundary.in.flow_rate": 0.6}
    | outlet(where="z > 0.25")
    | outlet("ymax", "vent", where="x > 1.2", pressure=0.1)
    | section("boundary.side", face="zmax", where="x < 1", type="slip")
    | block("bed", "-1 -1 -1", "3 2 0.27")
    | sphere("ball", "0.4 0.5 0.6", 0.17, velocity="0.5 - y, x - 0.4, 0")
    | section("solid.fin", shape="formula", level="max(abs(x - 0.8 - 0.2*y) - 0.004, y - 0.5)")
    | section("probe.wall", at="0.23 0.5 0.6")
    | section("probe.inside", at="0.4 0.5 0.6")
    | section("line.across", to="2 1 1", points=61)
    | {"line.across.from": "0 0 0"}
)

WRAPPED = (
    box_of("21 18 17", "1 1 1", 0.02, periodic="x y z")
    | {"fluid.bulk_velocity_x": 0.5, "fluid.acceleration": "0 0.3 0"}
    | sphere("ball", "0.05 0.9 0.5", 0.3, wrap="yes")
    | {key: value for key, value in CROWDED.items() if key.startswith("probe")}
    | section("line.across", to="1 1 1", points=31)
    | {"line.across.from": "0 0 0"}
)

IN_TIME = transient(max_steps=16) | {
    "initial.noise": 0.05,
    "output.fields": "velocity pressure solid",
    "statistics.start": 0.001,
}

# Between them: every kind of boundary, solid and solver. Split in four along z, CROWDED has a rank
# that is all solid.
OBSTRUCTED = {
    "steady": CROWDED | {"solver.tolerance": 1e-4},
    "steady_wrapped": WRAPPED | {"solver.convection": "quick", "solver.tolerance": 1e-4},
    "explicit": CROWDED
    | IN_TIME
    | {
        "boundary.in.flow_rate": "0.6 + 0.2*sin(9*t)",
        "solid.ball.velocity": "(0.5 - y)*cos(5*t), (x - 0.4)*cos(5*t), 0.1*(z - 0.6)",
        "solver.convection": "van_leer",
    },
    "implicit": CROWDED
    | IN_TIME
    | {"fluid.kinematic_viscosity": 0.5, "solver.dt": 0.01, "solver.divergence_tolerance": 1e-11},
    "wrapped": WRAPPED | IN_TIME | {"fluid.turbulence": "vreman"},
    "eddies": CROWDED
    | IN_TIME
    | {
        "fluid.turbulence": "wale",
        "fluid.acceleration": "0 0 x",
        "output.fields": "eddy_viscosity",
    },
}


def everything(result: Result) -> dict[str, object]:
    """All that must not depend on ranks, threads, device or restarts."""
    figures = ["digest", "steps", "fluid_volume", "kinetic_energy", "probes", "surfaces", "mean"]
    return fingerprints(result.folder) | {name: result.summary.get(name) for name in figures}


def interrupted(
    flowsolve: Flowsolve, case: Case, steps: int, *options: object, **how: Any
) -> Result:
    """Leaves the folder as a signal at exactly this step would. `max_steps` alone would complete
    the run, whose results would then be kept beside those of an unbroken one."""
    status = 0 if case.get("solver.mode") == "transient" else 4
    result = flowsolve.run(case | {"solver.max_steps": steps}, *options, status=status, **how)
    path = result.folder / "summary.json"
    path.write_text(re.sub(r'"status": "\w+"', '"status": "stopped"', path.read_text()))
    return result
