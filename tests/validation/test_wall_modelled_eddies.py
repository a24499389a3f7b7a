"""Large eddies with the law of the wall, against direct simulations of a channel."""

import numpy as np
import pytest

from sections import box_of, section, transient
from validation.curves import published_curve
from validation.plots import Curve, Panel
from validation.recorder import NO_FILES

# J. Fluid Mech. 774, for a half height and a bulk velocity of 1.
LEE_MOSER = "Lee & Moser 2015"
# For each friction Reynolds number: the viscosity, Cf, and the file and column of the profile.
CHANNELS = {
    2000: (2.3e-5, 4.210e-3, "lee_moser2015_channel_retau1000_2000.csv", "U_plus_2000"),
    5200: (8e-6, 3.4424e-3, "lee_moser2015_channel_retau5200.csv", "U_plus"),
}


def channel(viscosity):
    return (
        box_of("64 20 32", "6.4 2 3.2", viscosity, periodic="x z")
        | {"fluid.bulk_velocity_x": 1}
        | section("initial", velocity="1.11*(1 - (y - 1)^8), 0, 0", noise=0.2)
        | transient(end_time=300)
        | section("statistics", start=100, average="x z")
    )


def profile_panel(result, reynolds, friction):
    table = result.table("profiles.csv")
    half = len(table) // 2
    u = (table["u"] + table["u"][::-1])[:half] / 2
    ours = Curve("flowsolve", table["y"][:half], u / friction)
    panel = Panel("y / half height", f"mean u+ at Re_τ {reynolds}", [ours], is_log_x=True)
    file, column = CHANNELS[reynolds][2:]
    if (curve := published_curve(file)) is not None:
        shown = curve[curve["y"] > 0.025]
        panel.points.append(Curve(LEE_MOSER, shown["y"], shown[column]))
    return panel


@pytest.mark.parametrize("model", ["wale", "vreman"])
def test_wall_modelled_channel(recording, model):
    with recording as recorder:
        panels = []
        for reynolds, (viscosity, published, *_) in CHANNELS.items():
            result = recorder.run(channel(viscosity) | NO_FILES | {"fluid.turbulence": model})
            stress = result.summary["mean"]["driving_acceleration"][0]
            recorder.compare(f"Cf at Re_τ {reynolds}", 2 * stress, published, 0.06, LEE_MOSER)
            panels.append(profile_panel(result, reynolds, np.sqrt(stress)))
        recorder.plot(*panels)
