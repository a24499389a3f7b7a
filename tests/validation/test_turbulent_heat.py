"""Heat transfer through wall functions, against Gnielinski's correlation."""

import numpy as np

import turbulent_heat as heat
from validation.plots import Curve, Panel

GNIELINSKI, TOLERANCE = "Gnielinski 1976", 0.1
PRANDTLS = (0.7, 7)


def compare_all(recorder, labels, reynolds, results):
    """Returns Nu over Gnielinski's for each Prandtl number, and within it for each result."""
    ratios = {}
    for prandtl in PRANDTLS:
        ours = np.array([heat.stanton(result, prandtl) for result in results]) * reynolds * prandtl
        published = np.array([heat.gnielinski(own, prandtl) for own in reynolds])
        for label, *pair in zip(labels, ours, published, strict=True):
            recorder.compare(f"Nu at Pr {prandtl}, {label}", *pair, TOLERANCE, GNIELINSKI)
        ratios[prandtl] = ours / published
    return ratios


def panel(x_label, x, ratios):
    curves = [Curve(f"Pr {prandtl}", x, own, ".-") for prandtl, own in ratios.items()]
    return Panel(x_label, "Nu over Gnielinski's", curves, is_log_x=True)


def test_turbulent_heated_pipe(recording):
    reynolds = np.array([1e4, 3e4, 1e5, 1e6])
    with recording as recorder:
        results = [recorder.run(heat.pipe(own, PRANDTLS), output=f"re{own:g}") for own in reynolds]
        labels = [f"Re {own:,.0f}" for own in reynolds]
        recorder.plot(panel("Re", reynolds, compare_all(recorder, labels, reynolds, results)))


def test_turbulent_heated_channel(recording, flowsolve):
    y_plus = (1, 10, 30, 100, 300)
    reynolds = np.full(len(y_plus), 4 / heat.CHANNEL_VISCOSITY)
    with recording as recorder:
        results = [
            recorder.run(heat.channel(flowsolve.directory, own, PRANDTLS), output=f"y{own}")
            for own in y_plus
        ]
        labels = [f"y+ {own}" for own in y_plus]
        recorder.plot(panel("y+", y_plus, compare_all(recorder, labels, reynolds, results)))
