"""Builds the sections of a case, which `|` then joins."""

from pathlib import Path

from harness import Case

# For a test of the laminar equations at a Reynolds number at which auto would choose a model.
LAMINAR: Case = {"fluid.turbulence": "none"}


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
