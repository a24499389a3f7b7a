"""Voxel images and the cases around them. An image is an array over z, y and x, true where solid."""

import numpy as np


def square_duct(width, length=4):
    image = np.ones((width + 2, width + 2, length), bool)
    image[1:-1, 1:-1] = False
    return image


def duct_permeability(width):
    """Of the duct's own section, by the series of White (2006), equation 3-48."""
    odd = np.arange(1, 100, 2)
    return width**2 / 12 * (1 - 192 / np.pi**5 * np.sum(np.tanh(odd * np.pi / 2) / odd**5))


def cubic_array(voxels, solid_fraction):
    """One sphere of a simple cubic array."""
    radius = voxels * (3 * solid_fraction / (4 * np.pi)) ** (1 / 3)
    z, y, x = np.ogrid[:voxels, :voxels, :voxels]
    middle = (voxels - 1) / 2
    return (x - middle) ** 2 + (y - middle) ** 2 + (z - middle) ** 2 < radius**2


def random_pack(voxels, porosity, radius, seed=1):
    """A periodic pack of overlapping spheres, added until the porosity is reached."""
    generator = np.random.default_rng(seed)
    image = np.zeros((voxels,) * 3, bool)
    offsets = np.arange(-int(radius) - 1, int(radius) + 2)
    pores = image.size
    while pores > porosity * image.size:
        centre = generator.uniform(0, voxels, 3)
        near = [int(at) + offsets for at in centre]
        z, y, x = np.ix_(*[(cells + 0.5 - at) ** 2 for cells, at in zip(near, centre, strict=True)])
        block = np.ix_(*[cells % voxels for cells in near])
        added = (x + y + z < radius**2) & ~image[block]
        image[block] |= added
        pores -= np.count_nonzero(added)
    return image


def write_raw(path, values, kind="u1"):
    """Returns the keys that name the file."""
    np.asarray(values).astype(kind).tofile(path)
    return f"file = {path}\nvoxels = {' '.join(map(str, values.shape[::-1]))}\n"
