import os
from pathlib import Path

import pytest

from harness import Flowsolve


@pytest.fixture
def flowsolve(tmp_path: Path) -> Flowsolve:
    return Flowsolve(tmp_path)


@pytest.fixture
def gpu(flowsolve: Flowsolve) -> Flowsolve:
    if not flowsolve.has_gpu():
        (pytest.fail if os.environ.get("FLOWSOLVE_REQUIRE_GPU") else pytest.skip)("no GPU")
    flowsolve.device = "gpu"
    return flowsolve
