"""A reference table gives the same values however it was saved, or a message with the line."""

import pandas as pd
import pytest

from flowpost import FlowpostError
from flowpost.charts import Chart, Panel
from flowpost.references import check_reference, read_reference

CHART = Chart("lines/up", pd.DataFrame(), "y", [Panel("", ["u", "v", "V"])])


def table_of(tmp_path, text):
    (tmp_path / "lab.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    reference = read_reference(tmp_path / "lab.csv")
    check_reference(reference, [CHART])
    return reference.table_for(CHART).dropna().to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        "Y,U\n0.25,-1.5\n1,2e-3",
        "Measured u against y, Re 100\nRe,100\n\ny,u\n0.25,-1.5\n,\n\n1,0.002\nSource: rig 2\n",
        "y, u\ny,u\n0.25,-1.5\n1,0.002\n",
        "\ufeffsep=;\r\nProfil;;\r\n;Y [m];U (m/s)\r\n;0,25;\u22121,5\r\n;;\r\n;1;2,0E-03\r\n",
        '"y","note","u"\n"m",,"m/s"\n"0,25","a, b","-1,5"\n0.5,,#N/A\n0.7,,-\n1,,.002\n',
        "# y u\n  0.25   -1.5  # best\n  1.0D0  2.0D-3\n",
        "y\tu\r0.25\t-1.5\r1\t0.002\r",
        "Messung bei 20 °C\nu;y\n-1.5;0.25\n0.002;1\n".encode("cp1252"),
    ],
)
def test_the_same_values(tmp_path, text):
    assert table_of(tmp_path, text) == {"y": [0.25, 1], "u": [-1.5, 0.002]}


def test_letter_case_counts_where_the_run_has_both_names(tmp_path):
    assert table_of(tmp_path, "Y,V,v\n1,2,3") == {"y": [1], "V": [2], "v": [3]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y,u\n0,25,1,5\n", "lab.csv:2: .*\\b4 values"),
        ("y;u\n0,5;1.234\n", "lab.csv:2: .* ambiguous"),
        ('y,u\n1,"20,000"\n', "lab.csv:2: .* ambiguous"),
        ("y,u\n1,2\nca. 2,3\n", "lab.csv:3: 'ca. 2'.* number"),
        ("y;u\n1;2\n2;1.234,5\n", "lab.csv:3: '1.234,5'.* number"),
        ("y,u\n0.5,2 m/s\n", "lab.csv:2: .* units"),
        ("y,u,U\n1,2,3\n", "lab.csv:1: .*columns.* u\\b"),
        ("y,u\n1,2\n\nx,v\n3,4\n", "lab.csv:4: .*second table"),
        ("y u v\n1 2 3\n2 4\n", "lab.csv:3: .* missing"),
        ("0.25,1\n0.5,2\n", "column names"),
        ("y,u\n1,2\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_is_ambiguous_is_refused(tmp_path, text, message):
    with pytest.raises(FlowpostError, match=message):
        table_of(tmp_path, text)
