"""Non-Newtonian fluids against their exact developed flows."""

import numpy as np
import pytest

from non_newtonian_cases import FLUIDS, RADIUS, Duct, probed_gradient, viscometer, viscometer_torque
from validation.plots import Curve, Panel

EXACT, TOLERANCE = "exact solution", 0.01
DUCTS = {"channel": Duct(False, 32), "pipe": Duct(True, 48)}
# With a given flow rate, a coarser pipe does.
FED = {"channel": DUCTS["channel"], "pipe": Duct(True, 32)}


def profile(name, result, fluid):
    _, y, z = result.points("u")
    row = np.s_[0, :, z.shape[2] // 2]
    radii, speed = np.hypot(y[row], z[row]), result.state("u")[row]
    inside = radii < 0.98 * RADIUS
    return Curve(name, radii[inside] / RADIUS, speed[inside] / fluid.speed(np.zeros(1)))


def exact_points():
    radii = np.linspace(0, RADIUS, 8)
    speeds = [fluid.speed(radii) / fluid.speed(radii[:1]) for fluid in FLUIDS.values()]
    return Curve(EXACT, np.tile(radii / RADIUS, len(speeds)), np.concatenate(speeds))


@pytest.mark.parametrize("shape", DUCTS)
def test_non_newtonian(recording, shape):
    duct, fed, profiles = DUCTS[shape], FED[shape], []
    with recording as recorder:

        def compare(quantity, found, exact):
            recorder.compare(quantity, found, exact, TOLERANCE, EXACT)

        for name, fluid in FLUIDS.items():
            result = recorder.run(duct.accelerated(fluid))
            speed = duct.found_speed(result)
            compare(f"{name}: mean speed for a force", speed, duct.mean_speed(fluid))
            profiles.append(profile(name, result, fluid))
            stress = duct.found_stress(recorder.run(duct.held(fluid)))
            compare(f"{name}: wall stress for a bulk velocity", stress, fluid.wall_stress)
            gradient = probed_gradient(recorder.run(fed.fed(fluid, along=32)))
            compare(f"{name}: -dp/dx behind an inlet", gradient, fed.pressure_gradient(fluid))
        recorder.plot(Panel("r / R", "u over its exact maximum", profiles, [exact_points()]))


def test_viscometer(recording):
    with recording as recorder:
        for index in (0.5, 1.5):
            loads = recorder.run(viscometer(128, index)).summary["surfaces"]
            for name in ("bob", "cup"):
                torque, exact = abs(loads[name]["torque"][2]), viscometer_torque(index)
                recorder.compare(
                    f"n = {index}: torque on the {name}", torque, exact, TOLERANCE, EXACT
                )
