"""Direct simulations against published ones. They need a GPU, and take minutes on an H100.

Whole curves are compared if FLOWSOLVE_REFERENCE names a folder that has them.
"""

import os
from pathlib import Path

import numpy as np
import pytest

from cases import vortex
from harness import ROOT

NO_FILES = {"checkpoint.keep": 0, "output.fields": "none"}


def published_curve(name):
    path = Path(os.environ.get("FLOWSOLVE_REFERENCE", "none")) / name
    if not path.exists():
        pytest.skip(f"the figures held, but the curve {name} was not found")
    rows = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return np.genfromtxt(rows, delimiter=",", names=True)


def test_vortex_energy_matches_an_exact_pressure_solve(gpu):
    """0.08654708 is what this scheme gives with the pressure solved by Fourier transforms."""
    summary = gpu.run(vortex(256) | NO_FILES | {"solver.dt": 0.02, "solver.end_time": 9}).summary
    print(f"\nenergy {summary['kinetic_energy']:.9f}, digest {summary['digest']}")
    assert summary["kinetic_energy"] == pytest.approx(0.08654708, rel=1e-4)


def test_vortex_matches_the_spectral_solution(gpu):
    """van Rees, Leonard, Pullin & Koumoutsakos, J. Comput. Phys. 230 (2011)."""
    result = gpu.run(vortex(512) | NO_FILES | {"solver.dt": 0.01, "solver.end_time": 10})
    history = result.table("history.csv")
    dissipation = -np.gradient(history["kinetic_energy"], history["time"])
    peak = dissipation.max() / 0.0128575 - 1
    print(f"\npeak dissipation {peak:+.2%} at t = {history['time'][dissipation.argmax()]}")
    assert abs(peak) < 0.03
    curve = published_curve("tgv_re1600_spectral512.csv")
    curve = curve[curve["t"] <= 10]
    energy = np.interp(curve["t"], history["time"], history["kinetic_energy"])
    worst = np.abs(energy / curve["kinetic_energy"] - 1).max()
    print(f"energy within {worst:.2%}")
    assert worst < 0.02


def test_channel_matches_moser_kim_and_mansour(gpu):
    """Phys. Fluids 11 (1999): Re_tau 178.12 at U h / nu = 2793, and a peak u_rms of 2.658."""
    case = (ROOT / "inputs" / "channel.ini").read_text()
    result = gpu.run(case, *(f"--set={key}={value}" for key, value in NO_FILES.items()))
    friction = np.sqrt(result.summary["mean"]["driving_acceleration"][0])
    profiles = result.table("profiles.csv")
    half = len(profiles) // 2
    u, uu = (
        (profiles[name] + profiles[name][::-1])[:half] / 2 / friction**n
        for n, name in ((1, "u"), (2, "uu"))
    )
    errors = friction * 2793 / 178.12 - 1, np.sqrt(uu.max()) / 2.658 - 1
    print(f"\nfriction velocity {errors[0]:+.2%}, peak u_rms {errors[1]:+.2%}; {result.summary}")
    assert abs(errors[0]) < 0.02 and abs(errors[1]) < 0.04
    curve = published_curve("mkm1999_channel_retau180.csv")
    worst = np.abs(u / np.interp(profiles["y"][:half] + 1, curve["y"], curve["U_plus"]) - 1).max()
    print(f"mean profile within {worst:.2%}")
    assert worst < 0.02


@pytest.mark.parametrize("model", ["wale", "vreman"])
def test_large_eddies_in_a_channel(gpu, model):
    case = (ROOT / "inputs" / "channel_les.ini").read_text()
    settings = NO_FILES | {"fluid.turbulence": model}
    result = gpu.run(case, *(f"--set={key}={value}" for key, value in settings.items()))
    error = np.sqrt(result.summary["mean"]["driving_acceleration"][0]) * 2793 / 178.12 - 1
    print(f"\n{model}: friction velocity {error:+.2%}; {result.summary['seconds']} {result.stderr}")
    assert abs(error) < 0.06
