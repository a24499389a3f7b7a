"""Semicolons, decimal commas and units are read as meant, or refused with the cause."""

import pytest

from harness import case_text
from messages import mentions

CASE = {
    "constants.U": 2,
    "grid.cells": "4 4 4",
    "grid.size": "2 1 1",
    "fluid.kinematic_viscosity": 0.1,
    "scalar.T.diffusivity": 1,
    "boundary.lid.face": "ymax",
}
REFUSED = {
    "semicolon": [
        "boundary.lid.face = ymin;ymax",
        "boundary.lid.face = ymin; ymax ; the sides",
        "boundary.lid.face = ymin ; YMAX, zmin # the sides",
        "boundary.lid.face = ymin;ymx",
        "boundary.lid.face = 'ymin;ymax'",
        "boundary.lid.where = x > 0.5; z < U",
        "boundary.lid.velocity = 1;0;0",
        "boundary.lid.velocity = (U; 0; 0)",
        "boundary.lid.velocity = U * z; 0; 0",
        "grid.periodic = x;z",
        "grid.cells = 16;16;16",
        "grid.size = 1,5; 2,5; 1",
        "grid.spacing_x = focus 0.5;1;2",
        "output.fields = velocity;T",
        "scalar.T.initial = max(x; 1)",
    ],
    "decimal comma": [
        "grid.size = 2, 1,5",
        "grid.size = 1,5, 2",
        "grid.size = 2 ,1,5",
        "grid.size = (2.5, 1,5)",
        "grid.size = 1,5 2,5 1",
        "grid.size = 2,1,05",
        "grid.spacing_x = focus 0, 1,2",
        "boundary.lid.velocity = 0,5*U, 0",
        "scalar.T.initial = max(x, 0,5)",
        "fluid.kinematic_viscosity = 0,01",
    ],
    "unit": [
        "constants.U = 2m/s",
        "constants.U = 3.4e-3 1/K",
        "grid.size = 1 m, 2 m, 1 m",
        "grid.size = 1 m 2 m 1 m",
        "grid.size = 1mm 2mm 1mm",
        "grid.size = 1,2,1 m",
        "grid.size = 10 µm, 1, 1",
        "grid.spacing_x = focus 0.5 m 1 m 2",
        "boundary.lid.velocity = U 0 0 m/s",
        "boundary.lid.velocity = (1, 0, 0) m/s",
        "scalar.T.initial = 20 °C",
        "fluid.kinematic_viscosity = 1e-6 [m^2/s]",
        "solver.max_minutes = 10 min",
        "solver.tolerance = 1 %",
    ],
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_could_be_misread_is_refused_with_the_cause(flowsolve, cause):
    for line in REFUSED[cause]:
        key, value = line.split(" = ")
        message = flowsolve.run(CASE | {key: value}, status=2).stderr
        assert mentions(message, cause) and message.count("case.ini:") == 1, line


def test_a_setting_has_no_comments_and_so_no_semicolons(flowsolve):
    assert "semicolon" in flowsolve.run(CASE, "--set", "grid.cells=4;4;4", status=2).stderr


def test_real_comments_and_lists_are_read(flowsolve):
    typed = {
        "constants.U": "2; 3",
        "grid.cells": "4,4,4;8,8,8",
        "grid.size": "2,1.5, 1 ; in m",
        "grid.periodic": "z ; x and y have walls",
        "boundary.lid.face": "ymax;lid",
        "boundary.lid.where": "x > 0.5 ; x > 1",
        "boundary.lid.velocity": "pow(2,3) 0 U;",
        "output.fields": "velocity; pressure is not needed",
    }
    clean = {
        "grid.size": "2 1.5 1",
        "grid.periodic": "z",
        "boundary.lid.where": "x > 0.5",
        "boundary.lid.velocity": "8 0 2",
        "output.fields": "velocity",
    }
    printed = [
        flowsolve.run(CASE | case, "--check").stdout.split("#")[0] for case in (typed, clean)
    ]
    assert printed[0] == printed[1]


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ('Grid 2\n"x [m]"\n"0",,\n0.5;\n,,\n1 ; 2\n1.5\n2', None),
        ("0;0\n1;0.5\n", "column"),
        ("0\n0,5\n", "decimals"),
        ("0 m\n", "unit"),
        ("0\nx\n", "#"),
    ],
)
def test_a_spacing_file_from_a_spreadsheet(flowsolve, nodes, cause):
    (flowsolve.directory / "x.csv").write_text(nodes)
    case = case_text(CASE | {"grid.spacing_x": "file x.csv"})
    assert (cause or "") in flowsolve.run(case, "--check", status=2 if cause else 0).stderr


def test_a_stored_run_goes_on_as_its_case_was_read(flowsolve):
    case = CASE | {"solver.mode": "transient", "boundary.lid.velocity": "1 0 0"}
    flowsolve.run(case | {"solver.max_steps": 1})
    typed = {"boundary.lid.face": "ymax;ymin", "boundary.lid.velocity": "1, 0,0"}
    assert flowsolve.run(case | typed | {"solver.max_steps": 2}).summary["steps"] == 2
    flowsolve.run(case | typed | {"solver.max_steps": 2}, "--fresh", status=2)
