"""Watches what the program asks of MPI, through mpi_witness.c."""

import os
import subprocess

from harness import ROOT, Flowsolve


def watch_mpi(flowsolve: Flowsolve) -> None:
    library = flowsolve.directory / "mpi_witness.so"
    source = ROOT / "tests/support/mpi_witness.c"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", source, "-o", library], check=True)
    flowsolve.wrapper = ["env", f"LD_PRELOAD={library} {os.environ.get('LD_PRELOAD', '')}"]
