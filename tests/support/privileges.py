"""User namespaces, for tests that need more or fewer privileges than their user has."""

import os
import subprocess

import pytest

from harness import Flowsolve


def need_namespaces() -> None:
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True, check=False).returncode:
        pytest.skip("this needs user namespaces")


def heed_permissions(flowsolve: Flowsolve) -> None:
    if os.geteuid() == 0:
        need_namespaces()
        flowsolve.wrapper = ["unshare", "--user"]  # This takes away root's privileges.
