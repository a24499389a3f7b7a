"""The velocity on the two centrelines of a cavity of unit side."""

from collections.abc import Sequence

from harness import Result
from validation.curves import published_curve
from validation.plots import Curve, Levels, Panel

CENTRELINES = {
    "line.u.from": "0.5 0 0.5",
    "line.u.to": "0.5 1 0.5",
    "line.u.points": 501,
    "line.v.from": "0 0.5 0.5",
    "line.v.to": "1 0.5 0.5",
    "line.v.points": 501,
}


def centreline_panel(
    result: Result, component: str, extrema: Sequence[float], source: str, curves: str | None = None
) -> Panel:
    """`curves` begins the names of the files with published profiles."""
    along, across = ("y", "x") if component == "u" else ("x", "y")
    line = result.table(f"lines/{component}.csv")
    ours = Curve("flowsolve", line[along], line[component])
    levels = Levels(f"extrema, {source}", extrema)
    panel = Panel(along, f"{component} at {across} = 0.5", [ours], levels=levels)
    if curves and (curve := published_curve(f"{curves}_{component}.csv")) is not None:
        panel.points.append(Curve(source, curve[along], curve[component]))
    return panel
