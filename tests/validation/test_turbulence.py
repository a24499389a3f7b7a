"""Turbulent flows against published ones. They need a GPU, and take minutes on an H100.

Whole curves are compared if FLOWSOLVE_REFERENCE names a folder that has them.
"""

import numpy as np
import pytest

from cases import vortex
from harness import ROOT
from validation.curves import published_curve
from validation.plots import Curve, Levels, Panel
from validation.recorder import NO_FILES

# J. Comput. Phys. 230.
VAN_REES = "van Rees et al. 2011"
PEAK_DISSIPATION = 0.0128575
# Phys. Fluids 11. The Reynolds numbers are of the half height.
MOSER = "Moser, Kim & Mansour 1999"
BULK_REYNOLDS, FRICTION_REYNOLDS, PEAK_U_RMS = 2793, 178.12, 2.658
CHANNEL_CURVE = "mkm1999_channel_retau180.csv"


def run_vortex(recorder, cells, dt, end_time):
    return recorder.run(vortex(cells) | NO_FILES | {"solver.dt": dt, "solver.end_time": end_time})


def energy_panel(history):
    ours = Curve("flowsolve", history["time"], history["kinetic_energy"])
    return Panel("t", "kinetic energy", [ours])


def test_vortex_against_exact_pressure(recording):
    """0.08654708 is what this scheme gives with the pressure solved by Fourier transforms."""
    exact, source = 0.08654708, "this scheme with an exact pressure solve"
    with recording as recorder:
        result = run_vortex(recorder, 256, dt=0.02, end_time=9)
        recorder.compare("energy at t = 9", result.summary["kinetic_energy"], exact, 1e-4, source)
        panel = energy_panel(result.table("history.csv"))
        panel.points.append(Curve(source, [9], [exact]))
        recorder.plot(panel)


def test_vortex_against_spectral(recording):
    with recording as recorder:
        history = run_vortex(recorder, 512, dt=0.01, end_time=10).table("history.csv")
        time, energy = history["time"], history["kinetic_energy"]
        dissipation = -np.gradient(energy, time)
        recorder.compare("peak dissipation", dissipation.max(), PEAK_DISSIPATION, 0.03, VAN_REES)
        peak = Levels(f"peak, {VAN_REES}", [PEAK_DISSIPATION])
        rate = Panel("t", "dissipation", [Curve("flowsolve", time, dissipation)], levels=peak)
        decay = energy_panel(history)
        if (curve := published_curve("tgv_re1600_spectral512.csv")) is None:
            recorder.skip("history of the energy")
        else:
            curve = curve[curve["t"] <= 10]
            ours = np.interp(curve["t"], time, energy)
            recorder.compare_curves("energy", ours, curve["kinetic_energy"], 0.02, VAN_REES)
            decay.points.append(Curve(VAN_REES, curve["t"], curve["kinetic_energy"]))
            rate.points.append(Curve(VAN_REES, curve["t"], curve["dissipation"]))
        recorder.plot(decay, rate)


def run_channel(recorder, file, tolerance, changes):
    """Compares the friction, and returns the profiles from a wall to the middle in wall units."""
    result = recorder.run((ROOT / "inputs" / file).read_text(), NO_FILES | changes)
    friction = np.sqrt(result.summary["mean"]["driving_acceleration"][0])
    reynolds = friction * BULK_REYNOLDS
    recorder.compare("friction Reynolds number", reynolds, FRICTION_REYNOLDS, tolerance, MOSER)
    table = result.table("profiles.csv")
    half = len(table) // 2
    u, uu = ((table[name] + table[name][::-1])[:half] / 2 for name in ("u", "uu"))
    y = table["y"][:half] + 1
    return {"y": y, "y_plus": y * reynolds, "u": u / friction, "u_rms": np.sqrt(uu) / friction}


def channel_panels(profiles, curve):
    mean, rms = (
        Panel("y+", label, [Curve("flowsolve", profiles["y_plus"], profiles[name])], is_log_x=True)
        for name, label in (("u", "mean u+"), ("u_rms", "rms of u+"))
    )
    rms.levels = Levels(f"peak, {MOSER}", [PEAK_U_RMS])
    if curve is not None:
        shown = curve[curve["y_plus"] > profiles["y_plus"][0] / 2]
        mean.points.append(Curve(MOSER, shown["y_plus"], shown["U_plus"]))
        rms.points.append(Curve(MOSER, shown["y_plus"], np.sqrt(shown["uu_plus"])))
    return mean, rms


def test_channel_dns(recording):
    with recording as recorder:
        profiles = run_channel(recorder, "channel.ini", 0.02, {})
        recorder.compare("peak rms of u+", profiles["u_rms"].max(), PEAK_U_RMS, 0.04, MOSER)
        if (curve := published_curve(CHANNEL_CURVE)) is None:
            recorder.skip("mean profile")
        else:
            published = np.interp(profiles["y"], curve["y"], curve["U_plus"])
            recorder.compare_curves("mean u+", profiles["u"], published, 0.02, MOSER)
        recorder.plot(*channel_panels(profiles, curve))


@pytest.mark.parametrize("model", ["wale", "vreman"])
def test_channel_les(recording, model):
    with recording as recorder:
        profiles = run_channel(recorder, "channel_les.ini", 0.06, {"fluid.turbulence": model})
        recorder.plot(*channel_panels(profiles, published_curve(CHANNEL_CURVE)))
