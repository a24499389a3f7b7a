"""The flowsolve solver as a library; see docs/library.md."""

from flowsolve.errors import (
    BadInputError,
    DivergedError,
    FlowsolveError,
    FlowsolveWarning,
    NotConvergedError,
)
from flowsolve.simulation import Mean, Simulation

__all__ = [
    "BadInputError",
    "DivergedError",
    "FlowsolveError",
    "FlowsolveWarning",
    "Mean",
    "NotConvergedError",
    "Simulation",
]
