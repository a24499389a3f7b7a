"""Other compilers and instruction sets give the same bits. Each takes a build of some minutes."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

import harness
from cases import AWKWARD, UNSTEADY
from scalar_cases import CARRYING
from single_cases import SINGLES
from solid_cases import OBSTRUCTED

# The compiler, its target, and the processor's flag that the program then needs.
BUILDS = {
    "clang": ("clang", "-march=native", "sse2"),
    "sse2": ("gcc", "-march=x86-64", "sse2"),
    "avx512": ("gcc", "-march=x86-64-v4 -mprefer-vector-width=512", "avx512vl"),
}
CASES = [
    case for group in (AWKWARD, UNSTEADY, OBSTRUCTED, CARRYING, SINGLES) for case in group.values()
]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the targets are for x86-64")
@pytest.mark.parametrize("name", BUILDS)
def test_another_compiler_or_target_gives_the_same_digests(flowsolve, monkeypatch, tmp_path, name):
    compiler, target, flag = BUILDS[name]
    if not shutil.which(compiler) or flag not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"it needs {compiler}, and a processor with {flag}")
    build = tmp_path / "build"
    subprocess.run(
        ["make", "-s", "-C", harness.ROOT, f"BUILD={build}", "NVCC=", f"CPU_TARGET={target}"],
        env=os.environ | {"OMPI_CC": compiler, "MPICH_CC": compiler, "MAKEFLAGS": ""},
        check=True,
    )
    usual = [flowsolve.run(case, "--fresh").digest for case in CASES]
    monkeypatch.setattr(harness, "PROGRAM", str(build / "flowsolve"))
    assert [flowsolve.run(case, "--fresh").digest for case in CASES] == usual
