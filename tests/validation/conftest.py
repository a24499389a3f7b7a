from contextlib import contextmanager

import pytest

from validation.catalogue import case_of
from validation.recorder import recorded
from validation.records import records_folder


@pytest.fixture
def recording(request, flowsolve):
    """For `with recording as recorder`, in a test that the catalogue lists."""
    case = case_of(request.node.name)
    flowsolve.device = request.getfixturevalue("gpu").device if case.needs_gpu else "auto"

    @contextmanager
    def reporting_skips():
        with recorded(flowsolve, case, records_folder()) as recorder:
            yield recorder
        if skipped := ", ".join(recorder.record.skipped):
            pytest.skip(f"the figures held, but FLOWSOLVE_REFERENCE has no curve for the {skipped}")

    return reporting_skips()
