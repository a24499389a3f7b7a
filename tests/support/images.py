"""Voxel images and the cases around them. An image is indexed z, y, x, and is true where solid."""

import math
import random
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from harness import Case
from sections import inlet, outlet, section

Image = NDArray[np.bool_]

PERIODIC: Case = {"grid.periodic": "x y z", "fluid.acceleration": "1e-4 0 0"}
PRESSURES = outlet("xmin", "in", pressure=1e-3) | outlet()


def cubic_array(voxels: int, radius: float) -> Image:
    """One sphere of a simple cubic array. The radius is a fraction of the spacing."""
    z, y, x = np.ix_(*[((np.arange(voxels) + 0.5) / voxels - 0.5) ** 2] * 3)
    return np.asarray(x + y + z < radius**2)


def random_pack(voxels: int, porosity: float, radius: float, seed: int = 1) -> Image:
    """A periodic pack of overlapping spheres, added until the porosity is reached."""
    draw = random.Random(seed)
    image = np.zeros((voxels,) * 3, bool)
    offsets = np.arange(-int(radius) - 1, int(radius) + 2)
    pores = image.size
    while pores > porosity * image.size:
        centre = [draw.uniform(0, voxels) for _ in "zyx"]
        near = [int(at) + offsets for at in centre]
        z, y, x = np.ix_(*[(cells + 0.5 - at) ** 2 for cells, at in zip(near, centre, strict=True)])
        block = np.ix_(*[cells % voxels for cells in near])
        added = (x + y + z < radius**2) & ~image[block]
        image[block] |= added
        pores -= int(np.count_nonzero(added))
    return image


def rock(folder: Path, image: Image) -> Case:
    """Writes the image, and gives its case in units of the voxel and the viscosity."""
    image.astype(np.uint8).tofile(folder / "rock.raw")
    voxels = " ".join(map(str, image.shape[::-1]))
    solid = section("solid.rock", shape="voxels", file="rock.raw", voxels=voxels, voxel_size=1)
    return solid | {"fluid.kinematic_viscosity": 1}


def porous_case(seed: int, folder: Path) -> Case:
    """An ordinary steady case with a scan, at a pore's Reynolds number from 0.001 to about 30."""
    draw = random.Random(seed)
    porosity, radius = draw.uniform(0.25, 0.7), draw.uniform(2.5, 5)
    image = random_pack(draw.randint(20, 32), porosity, radius, seed)
    if draw.random() < 0.5:
        image = image[:-3, :-5, :-6]
    speed = float(f"{math.exp(draw.uniform(math.log(1e-3), math.log(10))) / radius:.3g}")
    force = float(f"{speed * 45 * (1 - porosity) ** 2 / porosity**3 / radius**2:.3g}")
    drives: list[Case] = [
        {"grid.periodic": "x y z", "fluid.acceleration": f"{force} 0 0"},
        {"grid.periodic": "x", "fluid.bulk_velocity_x": speed * porosity},
        outlet("xmin", "in", pressure=force * image.shape[2]) | outlet(),
        inlet(f"{speed} 0 0") | outlet(),
    ]
    case = rock(folder, image) | drives[seed % len(drives)]
    if "boundary.out.face" in case and draw.random() < 0.5:
        depth, height, length = image.shape
        case |= section("grid", size=f"{length + 12} {height} {depth}", origin="-4 0 0")
    if "boundary.in.velocity" in case and draw.random() < 0.5:
        case |= {"scalar.dye.diffusivity": speed / draw.uniform(0.1, 10)}
        case |= {"boundary.in.value.dye": 0, "solid.rock.value.dye": 1}
    return case
