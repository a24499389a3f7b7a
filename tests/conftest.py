import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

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


@pytest.fixture
def command(capsys: pytest.CaptureFixture[str]) -> Callable[..., Any]:
    """Runs a command of flowpost, and gives what it printed."""
    from flowpost.cli import main  # The solver's tests do without Matplotlib

    def call(*words: object, status: int = 0) -> Any:
        found = main([str(word) for word in words])
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return call
