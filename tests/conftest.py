import pytest

from harness import Flowsolve


@pytest.fixture
def flowsolve(tmp_path):
    return Flowsolve(tmp_path)
