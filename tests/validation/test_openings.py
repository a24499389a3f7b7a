"""Ducts whose inlets and outlets lie on a solid."""

import numpy as np
import pytest

from patch_cases import DRAINED, FED, PIPE_FLOW, fda_nozzle, pipe
from results import surfaces
from validation.curves import published_curve
from validation.plots import Curve, Panel
from validation.recorder import NO_FILES

POISEUILLE, HARIHARAN = "Poiseuille's law", "Hariharan et al. 2011"


def test_slanted_pipe(recording, flowsolve):
    length, viscosity = 4, 0.01
    exact = 32 * viscosity * length
    with recording as recorder:
        for direction in ((1, 0, 0), (5, 1, 0), (3, 2, 1), (1, 1, 1)):
            case = pipe(flowsolve.directory, 20, length, viscosity, direction) | DRAINED
            drop = surfaces(recorder.run(case | FED, NO_FILES))["in"]["mean_pressure"]
            recorder.compare(f"pressure drop, along {direction}", drop, exact, 0.03, POISEUILLE)
            if direction != (3, 2, 1):
                continue
            driven = {"boundary.in.type": "outlet", "boundary.in.pressure": exact}
            rate = surfaces(recorder.run(case | driven, NO_FILES))["out"]["flow_rate"]
            name = f"flow rate between two pressures, along {direction}"
            recorder.compare(name, rate, PIPE_FLOW, 0.03, POISEUILLE)


@pytest.mark.parametrize("reynolds", [500, 6500])
def test_fda_nozzle(recording, reynolds):
    table = published_curve("fda_nozzle_sudden_expansion.csv", dtype=None)
    if table is None:
        pytest.skip("FLOWSOLVE_REFERENCE has no measurements of the nozzle")
    measured = table[(table["Re"] == reynolds) & (table["quantity"] == "u_axis")]
    with recording as recorder:
        curves = []
        for cells in (16, 24):
            result = recorder.run(
                fda_nozzle(reynolds, cells), NO_FILES | {"solver.tolerance": 1e-4}
            )
            assert result.summary["turbulence"] == ("none" if reynolds == 500 else "sst")
            line = result.table("lines/axis.csv")
            curves.append(Curve(f"{result.summary['cells']:,} cells", 1000 * line["x"], line["u"]))
        for row in measured:
            ours = np.interp(row["z"], line["x"], line["u"])
            scatter = round(2 * float(row["std"] / row["mean"]), 3)
            name = f"speed on the axis at x = {1000 * row['z']:g} mm"
            recorder.compare(name, ours, row["mean"], scatter, HARIHARAN)
        theirs = Curve(HARIHARAN, 1000 * measured["z"], measured["mean"])
        recorder.plot(Panel("x in mm", "speed on the axis in m/s", curves, [theirs]))
