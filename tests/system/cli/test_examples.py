"""The cases of inputs/, and --example, which prints them."""

import re
import subprocess
import sys

import numpy as np
import pytest

from harness import ROOT
from messages import mentions, suggestion

INPUTS = ROOT / "inputs"
NAMES = sorted(path.stem for path in INPUTS.glob("*.ini"))
TRANSIENT_STEPS = 20

SMALL_GRIDS = {
    "branch": "constants.n=8",
    "buildings": "constants.n=1",
    "car": "constants.n=8;solver.tolerance=0.05",
    "cavity": "grid.cells=16 16 16",
    "channel": "constants.fineness=1/8",
    "channel_les": "grid.cells=18 16 16",
    "cylinder": "constants.n=10",
    "drag": "grid.cell_size=0.1;solver.tolerance=0.05",
    "duct": "grid.cells=1 16 16",
    "heat_sink": "constants.n=5;solver.tolerance=0.05",
    "heated_cavity": "grid.cells=32 32 1",
    "heated_cylinder": "constants.n=8",
    "orifice": "grid.cells=24 18 18;solver.tolerance=0.05",
    "oscillating_lid": "grid.cells=16 16 1",
    "pipe": "constants.n=8",
    "pod": "constants.n=16",
    "rayleigh_benard": "constants.n=8",
    "room": "grid.cell_size=0.2",
    "rushton": "constants.n=6;constants.s=D/4;solver.tolerance=0.3",
    "shedding": "constants.n=8",
    "sphere": "constants.n=4",
    "square_cavity": "grid.cells=32 32 1",
    "step": "constants.n=32",
    "taylor_green": "constants.N=16",
    "ventilation": "constants.n=20",
}
STL_SCRIPTS = {"car": "make_ahmed.py", "drag": "make_ahmed.py", "pod": "make_pod.py"}


def shipped(name):
    return (INPUTS / f"{name}.ini").read_text()


def write_any_stl(flowsolve, name):
    if name not in STL_SCRIPTS:
        return
    script = flowsolve.directory / STL_SCRIPTS[name]
    script.write_text(flowsolve.launch("--example", script.name).stdout)
    subprocess.run([sys.executable, script], check=True)


@pytest.mark.parametrize("name", NAMES)
def test_an_example_runs_on_a_small_grid(flowsolve, name):
    case = flowsolve.launch("--example", name).stdout
    assert case == shipped(name)
    write_any_stl(flowsolve, name)
    is_transient = "mode = transient" in case
    limit = [f"--set=solver.max_steps={TRANSIENT_STEPS}"] if is_transient else []
    smaller = [f"--set={setting}" for setting in SMALL_GRIDS[name].split(";")]
    summary = flowsolve.run(case, *smaller, *limit).summary
    assert summary["reason"] == ("max_steps" if is_transient else "tolerance")
    assert 0 < summary["kinetic_energy"] < np.inf


@pytest.mark.parametrize("name", NAMES)
def test_an_example_warns_only_of_what_its_top_explains(flowsolve, name):
    write_any_stl(flowsolve, name)
    smaller = ["--set", "constants.fineness=0.5"] if name == "channel" else []
    if name == "rushton":
        smaller = ["--set=constants.n=6", "--set=constants.s=D/4", "--set=solid.shaft.radius=D/5"]
    warnings = flowsolve.run(shipped(name), "--check", *smaller).stderr.splitlines()
    expected = [True] if name in ("orifice", "pod") else []
    assert [mentions(line, "thinner") for line in warnings] == expected


@pytest.mark.parametrize("name", NAMES)
def test_an_example_begins_with_a_title_and_says_how_long_it_takes(name):
    top = shipped(name).split("\n\n")[0]
    assert re.fullmatch(r"# [A-Z].{,61}\.\n(# .*\n)+# It takes about .*\.", top)


def test_the_list_has_every_case_once_with_its_title(flowsolve):
    rows = flowsolve.launch("--example", ranks=2).stdout.split("\n\n")[0].splitlines()
    titles = [[name, shipped(name).splitlines()[0].removeprefix("# ")] for name in NAMES]
    assert [row.split(maxsplit=1) for row in rows] == titles


@pytest.mark.parametrize("options", [["--example=duct"], ["--example", "Duct.ini", "--quiet"]])
def test_other_ways_to_ask(flowsolve, options):
    assert flowsolve.launch(*options).stdout == shipped("duct")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--example", "cavty"], [suggestion("cavity")]),
        (["--example", "aeroplane"], ["aeroplane", "--example", "lists"]),
        (["--example", "pipe", "--set", "constants.n=8"], ["--example", "--set"]),
        (["case.ini", "--example"], ["--example", "case file"]),
    ],
)
def test_a_bad_request_prints_no_case(flowsolve, options, cause):
    result = flowsolve.launch(*options)
    assert (result.status, result.stdout) == (2, "")
    assert mentions(result.stderr, *cause)
