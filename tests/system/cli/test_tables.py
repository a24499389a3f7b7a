"""table(NAME, ARGUMENT): its files, its values, and the steps that follow it."""

import numpy as np
import pytest

from messages import mentions, resumed_at, suggestion
from sections import box_of, inlet, outlet, section, transient

TABLE = {"table.wave-1.file": "wave.csv"}
BOX = TABLE | box_of("2 2 1", "1 1 1", 0, periodic="x y z") | transient(end_time=1000)
BOX |= {"scalar.T.diffusivity": 0, "scalar.T.source": "table(wave-1, t)"}
PLAIN = "0,0\n0.5,-1.25\n2,1000\n"
FORMS = {
    "title": b"Run 7, pump A\r\n2024-01-05\r\n\r\ntime (s),Q\r\n0,0\r\n,\r\n.5,-1.25,\r\n2,1E3,end",
    "semicolons": '\ufeffsep=;\n"Zeit";"Q"\n;0;0\n;0,5;\u22121,25\n;;\n;2;1000\n'.encode(),
    "tabs": "t\tQ\r\n0,0\t0,0\r\n0,5\t-1,25\r\n2\t1,0E+03\r\n".encode("utf-16"),
    "quoted": b'"0","0"\n"0,5","-1,25"\n"2","1000"\n',
    "falling": b"# \xb5s\n  2  +1d3 # the end\n  0.5 -1.25\n  0.5 -1.25\n -0 0\n",
}


def write(flowsolve, rows):
    text = rows if isinstance(rows, str | bytes) else "".join(f"{t:.17g},{q}\n" for t, q in rows)
    (flowsolve.directory / "wave.csv").write_bytes(text.encode() if isinstance(text, str) else text)


def test_it_interpolates_and_is_level_or_repeats_beyond_its_rows(flowsolve):
    rows = np.array([[1, 2], [1.5, -1], [3, 5], [4, 2]])
    write(flowsolve, rows)
    case = BOX | {"grid.cells": "64 1 1", "solver.max_steps": 0, "constants.table": 2}
    case |= {"scalar.T.initial": "table*table(wave-1, 20*x - 8) + table(wave-1, 1.25)"}
    case |= {"result.r.value": "table(wave-1, 2.5 + fluid.volume)"}
    for periodic, period in (("no", None), ("yes", 3)):
        result = flowsolve.run(case | {"table.wave-1.periodic": periodic}, "--fresh", threads=2)
        exact = 2 * np.interp(20 * result.points("scalars/T")[0] - 8, *rows.T, period=period) + 0.5
        assert result.state("scalars/T") == pytest.approx(exact, abs=1e-13)
        assert result.summary["results"]["r"] == 3.5
        assert mentions(result.stderr, "wave-1", "source", 1000, "last") == (period is None)


def test_a_run_goes_on_with_its_numbers_in_any_form_and_with_no_others(flowsolve):
    case = TABLE | box_of("6 4 1", "2 1 1", 0.1, periodic="z") | transient(max_steps=12)
    case |= inlet("1 + 1e-3*table(wave-1, 9*t + y), 0, 0") | outlet()
    write(flowsolve, PLAIN)
    whole = flowsolve.run(case, output="whole")
    flowsolve.run(case, "--set=solver.max_steps=2", ranks=3)
    for step, form in enumerate(FORMS.values(), 2):
        write(flowsolve, form)
        assert resumed_at(flowsolve.run(case, f"--set=solver.max_steps={step + 1}")) == step
    assert flowsolve.run(flowsolve.run(case, "--check").stdout).digest == whole.digest
    write(flowsolve, PLAIN.replace("1000", "1001"))
    assert mentions(flowsolve.run(case, status=2).stderr, "table.wave-1.file", "checksum")


DENSE = np.linspace(0, 1000, 20001)
# The rows, whether they repeat, the integral up to t = 1000, and the most steps that it is worth.
WAVES = {
    "spike": ([[0, 0], [333, 0], [333.0001, 1], [333.0003, 0], [1000, 0]], "no", 1.5e-4, 110),
    "jumps": ([[0, 0], [7, 0], [7, 2], [7.001, 2], [7.001, 0], [100, 0]], "yes", 0.02, 130),
    "sawtooth": ([[-30, 0], [220, 1]], "yes", 500, 110),
    "one dense row": (np.c_[DENSE, np.arange(len(DENSE)) == 7777], "no", 0.05, 110),
    "dense sine": (np.c_[DENSE, np.sin(np.pi * DENSE / 1000)], "no", 2000 / np.pi, 200),
}


@pytest.mark.parametrize("name", WAVES)
def test_the_automatic_step_delivers_the_whole_table(flowsolve, name):
    rows, periodic, integral, steps = WAVES[name]
    write(flowsolve, rows)
    result = flowsolve.run(BOX | section("table.wave-1", periodic=periodic))
    assert result.state("scalars/T").mean() == pytest.approx(integral, rel=2e-4)
    assert result.summary["steps"] <= steps


def test_each_fault_of_a_file_is_named_with_its_line(flowsolve):
    faults = [
        ("0,0,1\n1,2,3\n", [1, "two columns"]),
        ("t,Q\n0,\n1,2\n2,3\n", [2, "two columns"]),
        ("0 s,1\n1,2\n2,3\n", [1, "0 s", "not a number"]),
        ("0,1\n#DIV/0!,2\n2,3\n", [2, "#DIV/0!"]),
        ("t,Q\nNaN,1\n1,2\n2,3\n", [2, "NaN"]),
        ("0,1\n2,2\n1,3\n", [3, "sort"]),
        ("0;1,250\n1;3,500\n", [1, "1,250", "thousands"]),
        ("500;1\n1.000;3\n", [2, "1.000", "thousands"]),
        ("0;0,5\n1;0.7\n", ["comma", "point"]),
        ("0,1\n0,2\n0,3\n", [3, "second column"]),
        ("time,flow\n", ["two rows"]),
    ]
    case = dict(BOX)
    for number, (text, _) in enumerate(faults):
        (flowsolve.directory / f"fault{number}").write_text(text)
        case[f"table.t{number}.file"] = f"fault{number}"
    write(flowsolve, PLAIN)
    case |= {"scalar.T.initial": "table(wave-2, x)", "scalar.T.source": "table(wave-1)"}
    lines = flowsolve.run(case, status=2).stderr.splitlines()
    wanted = [[f"fault{number}", *terms] for number, (_, terms) in enumerate(faults)]
    for terms in [*wanted, ["initial", suggestion("wave-1")], ["source", "ARGUMENT"]]:
        assert any(mentions(line, *terms) for line in lines), (terms, lines)
