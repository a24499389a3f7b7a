"""Solids that conduct, against published figures."""

import numpy as np

from conjugate_cases import HOUSE_NUSSELT, house
from harness import ROOT
from validation.plots import Curve, Panel

HOUSE, TEERTSTRA = "House, Beckermann & Smith 1990", "Teertstra, Yovanovich & Culham 2000"


def test_conducting_block(recording):
    ratios, published = list(HOUSE_NUSSELT), list(HOUSE_NUSSELT.values())
    with recording as recorder:
        ours = [recorder.run(house(ratio, 128)).summary["results"]["nusselt"] for ratio in ratios]
        for ratio, found, expected in zip(ratios, ours, published, strict=True):
            recorder.compare(f"Nusselt number, ratio {ratio}", found, expected, 0.01, HOUSE)
        curves = [Curve("flowsolve", ratios, ours, ".-")], [Curve(HOUSE, ratios, published)]
        recorder.plot(Panel("ratio of the conductivities", "Nusselt number", *curves))


def sink_resistance(speed):
    """Of inputs/heat_sink.ini, for the speed in the duct. The correlation joins the limits of
    developed and of developing flow between plates, and refers to the inlet's temperature."""
    gap, thickness, length, height, fins = 4e-3, 1e-3, 50e-3, 25e-3, 10
    viscosity, conductivity, prandtl = 1.85e-5 / 1.18, 0.026, 1.85e-5 * 1007 / 0.026
    reynolds = speed * (gap + thickness) / viscosity * gap / length
    developing = 0.664 * prandtl ** (1 / 3) * np.sqrt(reynolds + 3.65 * np.sqrt(reynolds))
    nusselt = ((reynolds * prandtl / 2) ** -3 + developing**-3) ** (-1 / 3)
    transfer = nusselt * conductivity / gap
    m = np.sqrt(2 * transfer / (200 * thickness))
    return 1 / (transfer * fins * length * (2 * np.tanh(m * height) / m + gap))


def test_heat_sink(recording):
    with recording as recorder:
        results = recorder.run((ROOT / "inputs/heat_sink.ini").read_text()).summary["results"]
        ours = results["resistance"]
        recorder.compare("resistance, K/W", ours, sink_resistance(2), 0.1, TEERTSTRA)
        speeds = np.linspace(0.5, 4, 15)
        curves = [Curve("flowsolve", [2], [ours], "o")]
        published = [Curve(TEERTSTRA, speeds, sink_resistance(speeds), "-")]
        recorder.plot(Panel("speed in the duct, m/s", "resistance, K/W", curves, published))
