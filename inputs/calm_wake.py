"""Stops a cylinder at Re 60 from shedding vortices, by feedback from a sensor in its wake.

The cylinder blows on one side and sucks on the other, in proportion to the sensor's cross-flow.

    python3 calm_wake.py [CELLS A DIAMETER]
"""

import sys

import flowsolve

CASE = """
[constants]
n = 12
jet = 0

[grid]
cells = 9*n, 5*n, 1
size = 28 20 1
origin = -8 -10 0
periodic = z
spacing_x = focus -1, 4, 5*n
spacing_y = focus -1, 1, 2*n

[fluid]
kinematic_viscosity = 1/60

[initial]
velocity = 1, exp(-(x - 1.5)^2 - y^2), 0

[boundary in]
face = xmin
type = inlet
velocity = 1 0 0

[boundary out]
face = xmax
type = outlet

[boundary sides]
face = ymin ymax
type = slip

[solid post]
shape = cylinder
center = 0 0 0
axis = z
radius = 0.5
velocity = 0, jet*4*y^2, 0

[solver]
mode = transient
dt = 0.5/n
end_time = 1000

[probe sensor]
at = 1 0 0.5

[result signal]
value = sensor.v

[result Cd]
value = post.force_x/(0.5*post.frontal_area_x)

[result Cl]
value = post.force_y/(0.5*post.frontal_area_x)
"""
GAIN = -0.7


def swing(run: flowsolve.Simulation, gain: float, duration: float) -> float:
    """Runs with this gain. Returns the largest lift in the last ten units of time."""
    end, largest = run.time + duration, 0.0
    while run.time < end:
        run.step(3)
        results = run.results
        run.set_constant("jet", gain * results["signal"])
        if run.time > end - 10:
            largest = max(largest, abs(results["Cl"]))
    print(f"t = {run.time:.0f}, gain {gain}: lift up to {largest:.2g}, drag {results['Cd']:.3f}")
    return largest


def calm(cells: int = 12, duration: float = 100) -> tuple[float, float, float]:
    """The amplitude of the lift without feedback and then with it, and the last drag."""
    with flowsolve.Simulation(CASE, set={"constants.n": cells}) as run:
        return swing(run, 0, duration), swing(run, GAIN, duration), run.results["Cd"]


if __name__ == "__main__":
    calm(*map(int, sys.argv[1:]))
