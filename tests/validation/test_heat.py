"""Flows with heat against published figures, on the GPU if there is one."""

import numpy as np
import pytest

import thermal_benchmarks as thermal
from scalar_cases import centres, heated_cavity, snapshot
from validation.centrelines import CENTRELINES, centreline_panel
from validation.plots import Curve, Levels, Panel, settling

HORTMANN, CHANDRASEKHAR = "Hortmann, Peric & Scheuerer 1990", "Chandrasekhar 1961"
EXACT = "exact solution"


@pytest.mark.parametrize("rayleigh", thermal.HORTMANN, ids=lambda ra: f"ra1e{np.log10(ra):.0f}")
def test_heated_cavity(recording, rayleigh):
    names = ("Nusselt number", "most u at x = 0.5", "most v at y = 0.5")
    _, most_u, most_v = published = thermal.HORTMANN[rayleigh]
    with recording as recorder:
        result = recorder.run(heated_cavity(rayleigh) | CENTRELINES)
        for figures in zip(names, thermal.heated_cavity_figures(result), published, strict=True):
            recorder.compare(*figures, thermal.HEATED_CAVITY_TOLERANCE, HORTMANN)
        recorder.plot(
            centreline_panel(result, "u", (-most_u, most_u), HORTMANN),
            centreline_panel(result, "v", (-most_v, most_v), HORTMANN),
        )


def test_onset_of_convection(recording):
    rayleighs, published = thermal.AROUND_ONSET, thermal.ONSET_RAYLEIGH
    with recording as recorder:
        rates = [thermal.growth_rate(recorder.run(thermal.heated_layer(ra))) for ra in rayleighs]
        ours = Curve("flowsolve", rayleighs, rates, ".-")
        onset = Curve(CHANDRASEKHAR, [published], [0])
        recorder.plot(Panel("Rayleigh number", "growth rate of the energy", [ours], [onset]))
        assert rates[0] < 0 < rates[1], "the two runs are not on either side of the onset"
        found, tolerance = np.interp(0, rates, rayleighs), thermal.ONSET_TOLERANCE
        recorder.compare("critical Rayleigh number", found, published, tolerance, CHANDRASEKHAR)


def pipe_profile(result):
    _, y, z = (along[thermal.PIPE_SECTION] for along in centres(result))
    radius = 2 * np.hypot(y, z)
    excess = snapshot(result, "T")[thermal.PIPE_SECTION] - thermal.pipe_bulk_temperature(result)
    ours = Curve("flowsolve, each cell", radius[radius < 1], excess[radius < 1], ".")
    r = np.linspace(0, 1, 21)
    exact = Curve(EXACT, r, (r**2 - r**4 / 4 - 7 / 24) / 2)
    return Panel("r / R", "T less the bulk temperature", [ours], [exact])


def test_heated_pipe(recording):
    angles, exact = thermal.PIPE_PROBE_DEGREES, thermal.PIPE_NUSSELT
    tolerance = thermal.PIPE_TOLERANCE
    with recording as recorder:
        result = recorder.run(thermal.heated_pipe())
        nusselts = thermal.pipe_nusselts(result)
        for angle, nusselt in zip(angles, nusselts, strict=True):
            recorder.compare(f"Nusselt number at {angle}°", nusselt, exact, tolerance, EXACT)
        ours = Curve("flowsolve", angles, nusselts, ".-")
        level = Levels("48/11", [exact], tolerance)
        recorder.plot(pipe_profile(result), settling("degrees", "Nusselt number", ours, level))
