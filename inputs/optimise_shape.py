"""Finds the spheroid of a given volume that has the least drag in creeping flow, with SciPy.

Oberbeck's formula gives it 1.952 times the length of its width, and 0.9555 of a sphere's drag.

    python3 optimise_shape.py [CELLS A RADIUS]
"""

import sys

from scipy.optimize import minimize_scalar

import flowsolve

# A quarter of the body, between two planes of symmetry.
CASE = """
[constants]
n = 8
aspect = 1
b = aspect^(-1/3)
a = aspect*b

[grid]
cells = 10*n, 4*n, 4*n
size = 200 100 100
origin = -100 0 0
spacing_x = focus -2, 2, 4*n
spacing_y = focus 0, 1, n
spacing_z = focus 0, 1, n

[fluid]
kinematic_viscosity = 1e4

[boundary in]
face = xmin
type = inlet
velocity = 1 0 0

[boundary out]
face = xmax
type = outlet

[boundary sides]
face = ymin ymax zmin zmax
type = slip

[solid body]
shape = formula
level = sqrt((x/a)^2 + (y^2 + z^2)/b^2) - 1

[result drag]
value = 4*body.force_x/(6*pi*1e4)
"""


def drag(aspect: float, cells: int) -> float:
    """Over Stokes's drag of the sphere."""
    with flowsolve.Simulation(CASE, set={"constants": {"aspect": aspect, "n": cells}}) as run:
        run.solve()
        print(f"aspect ratio {aspect:.3f}: drag {run.results['drag']:.4f}")
        return run.results["drag"]


def optimise(cells: int = 8, tolerance: float = 0.02) -> tuple[float, float]:
    """The best aspect ratio, and its drag over the sphere's."""
    best = minimize_scalar(
        drag, args=(cells,), bounds=(1, 3), method="bounded", options={"xatol": tolerance}
    )
    return float(best.x), float(best.fun) / drag(1, cells)


if __name__ == "__main__":
    aspect, share = optimise(*map(int, sys.argv[1:]))
    print(f"The best is {aspect:.2f} times as long as wide, with {share:.4f} of the sphere's drag.")
