"""Reads, plots and compares the results of flowsolve."""

from flowpost.datasets import open_result as open
from flowpost.errors import FlowpostError, FlowpostWarning
from flowpost.histories import open_tables as tables
from flowpost.run import read_results as results
from flowpost.surfaces import open_surface as surface

__all__ = ["FlowpostError", "FlowpostWarning", "open", "results", "surface", "tables"]
