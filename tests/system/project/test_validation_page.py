"""The published validation page says what its records say, and cannot hide a failure."""

import math

import pytest

from messages import mentions
from validation.catalogue import CASES
from validation.page import page_path, page_text
from validation.recorder import recorded
from validation.records import COMMITTED, plot_path, read_record, record_path

CASE = CASES[0]


def test_the_committed_page_is_what_the_committed_records_give():
    assert page_path(COMMITTED).read_text(encoding="utf-8") == page_text(COMMITTED)
    records = {case: record for case in CASES if (record := read_record(COMMITTED, case))}
    plots = {plot_path(COMMITTED, case) for case, record in records.items() if record.has_plot}
    assert set(COMMITTED.iterdir()) == plots | {record_path(COMMITTED, case) for case in records}
    assert max(plot.stat().st_size for plot in plots) < 40_000


def record_a_drag(flowsolve, folder, drag, *options):
    with recorded(flowsolve, CASE, folder) as recorder:
        recorder.compare("drag", drag, 2, 0.01, "a paper")
        if options:
            flowsolve.run("", *options)


@pytest.mark.parametrize(
    ("drag", "options", "shown"),
    [
        (1.97, [], ["-1.5%"]),
        (math.nan, [], ["nan%"]),
        (2, ["--no-such-option"], ["exit status 2"]),
    ],
)
def test_a_failure_replaces_a_pass(flowsolve, tmp_path, drag, options, shown):
    record_a_drag(flowsolve, tmp_path, 2.01)
    page = page_path(tmp_path).read_text(encoding="utf-8")
    assert mentions(page, "passed", "drag", "+0.5%") and "FAILED" not in page

    plot_path(tmp_path, CASE).touch()
    with pytest.raises(AssertionError):
        record_a_drag(flowsolve, tmp_path, drag, *options)
    page = page_path(tmp_path).read_text(encoding="utf-8")
    assert mentions(page, "FAILED", *shown) and "passed" not in page
    assert not plot_path(tmp_path, CASE).exists()
