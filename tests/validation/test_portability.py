"""Other compilers, instruction sets, MPIs and nodes give the default build's bits.

Each build takes some minutes, and is kept in portability/ beside the program."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

import harness
from cases import AWKWARD, UNSTEADY
from conjugate_cases import CONJUGATE
from harness import Case, Flowsolve
from inflow_cases import eddy_stream
from killing import interrupted
from nodes import stand_in_nodes
from non_newtonian_cases import YIELDING
from results import everything
from scalar_cases import CARRYING
from sections import box_of, inlet, outlet, stl, transient
from single_cases import SINGLES
from solid_cases import OBSTRUCTED
from stl_files import binary_stl, cube_triangles
from thin_cases import THIN
from turbulent_heat import TURBULENT_CARRYING
from unsteady_turbulence_cases import MODELLED_IN_TIME
from zone_cases import ZONED, write_curve


@dataclass(frozen=True)
class Build:
    compiler: str
    target: str = "-march=native"
    processor_flag: str = ""
    mpi: str = ""  # the ending of Debian's names for its programs

    @property
    def mpirun(self) -> str:
        return f"mpirun{self.mpi}" if self.mpi else os.environ.get("MPIRUN", "mpirun")


# A plain char is unsigned on Arm and POWER.
BUILDS = {
    "mpich_clang": Build("clang", mpi=".mpich"),
    "icx": Build("icx"),
    "sse2": Build("gcc", "-march=x86-64 -funsigned-char", "sse2"),
    "avx512": Build("gcc", "-march=x86-64-v4 -mprefer-vector-width=512", "avx512vl"),
}

FORMULAS = (
    box_of("14 12 10", "pi/2 1 1", "0.1*exp(-1.3)", spacing_y="tanh 1.7", spacing_z="tanh_min 1.1")
    | inlet("1 + 0.2*sin(9*t + y)*erf(3*z), 0.1*tanh(5*t)*cos(7*z), 0")
    | outlet()
    | stl("cube", "cube.stl", rotate="17 28 39", translate="0.7 0.5 0.5")
    | transient(max_steps=6)
    | {
        "initial.velocity": "(x - 0.1)/0.3*y^1.7*tan(z), asin(y/2)*acos(z/2)*atan2(y, x + 1), 0",
        "scalar.T.diffusivity": 0.01,
        "scalar.T.initial": "sinh(x)*cosh(y) + asinh(z)*acosh(2 + x) + atanh(y/2)*atan(z)",
        "scalar.T.source": "log(2 + x)*log2(2 + y)*log10(2 + z + t)",
        "boundary.in.value.T": 0,
    }
)
AUTOMATIC_GRID = (
    {"grid.cell_size": 0.15, "fluid.kinematic_viscosity": 0.05}
    | inlet("1 0 0")
    | outlet()
    | stl("cube", "cube.stl", rotate="0 0 31")
    | transient(max_steps=2)
)
GROUPS = [AWKWARD, UNSTEADY, OBSTRUCTED, CARRYING, SINGLES, CONJUGATE, THIN, YIELDING, ZONED]
GROUPS += [TURBULENT_CARRYING, MODELLED_IN_TIME]
CASES = [FORMULAS, AUTOMATIC_GRID, eddy_stream(12, 0.1, 0.2) | {"solver.max_steps": 4}]
CASES += [case for group in GROUPS for case in group.values()]
IN_PARALLEL = [FORMULAS, OBSTRUCTED["steady"], TURBULENT_CARRYING["transient"]]


def prepared(flowsolve: Flowsolve) -> Flowsolve:
    write_curve(flowsolve)
    cube = binary_stl(cube_triangles([-0.2] * 3, [0.2] * 3))
    (flowsolve.directory / "cube.stl").write_bytes(cube)
    return flowsolve


def solved(flowsolve: Flowsolve, case: Case, ranks: int = 1) -> object:
    """Some steady cases end before they have converged."""
    result = flowsolve.run(case, ranks=ranks, output=f"out{CASES.index(case)}", status=None)
    assert result.status in (0, 4), result.stderr
    return result.status, everything(result)


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    """Gives the default build's results for some cases."""
    flowsolve, known = prepared(Flowsolve(tmp_path_factory.mktemp("usual"))), {}

    def results_of(cases):
        for case in cases:
            if repr(case) not in known:
                known[repr(case)] = solved(flowsolve, case)
        return [known[repr(case)] for case in cases]

    return results_of


def begin(flowsolve: Flowsolve, ranks: int) -> None:
    for case in IN_PARALLEL:
        interrupted(flowsolve, case, 3, "--fresh", ranks=ranks, output=f"out{CASES.index(case)}")


def use_build(name, monkeypatch):
    build = BUILDS[name]
    if missing := [tool for tool in (build.compiler, build.mpirun) if not shutil.which(tool)]:
        pytest.skip(f"it needs {' and '.join(missing)}")
    if build.processor_flag not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"it needs a processor with {build.processor_flag}")
    folder = Path(harness.PROGRAM).parent / "portability" / name
    settings = [f"BUILD={folder}", "NVCC=", f"CPU_TARGET={build.target}"]
    if optimise := os.environ.get("OPTIMISE"):
        settings += [f"OPTIMISE={optimise}"]
    if build.mpi:
        settings += [f"MPICC=mpicc{build.mpi}", f"HDF5_PACKAGE=hdf5-{build.mpi[1:]}"]
    compilers = {"OMPI_CC": build.compiler, "MPICH_CC": build.compiler, "MAKEFLAGS": ""}
    subprocess.run(
        ["make", "-s", "-C", harness.ROOT, *settings], env=os.environ | compilers, check=True
    )
    monkeypatch.setattr(harness, "PROGRAM", str(folder / "flowsolve"))
    monkeypatch.setenv("MPIRUN", build.mpirun)


@pytest.mark.parametrize("name", BUILDS)
def test_another_build_gives_the_same_results(flowsolve, usual, monkeypatch, name):
    """Some runs also begin on three of its ranks, and go on with two of the default build."""
    expected = usual(CASES)
    prepared(flowsolve)
    with monkeypatch.context() as other:
        use_build(name, other)
        assert [solved(flowsolve, case) for case in CASES] == expected
        begin(flowsolve, ranks=3)
    assert [solved(flowsolve, case, ranks=2) for case in IN_PARALLEL] == usual(IN_PARALLEL)


def test_the_routines_that_glibc_picks_do_not_matter(flowsolve, usual, monkeypatch):
    expected = usual([FORMULAS])
    monkeypatch.setenv("GLIBC_TUNABLES", "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4")
    assert [solved(prepared(flowsolve), FORMULAS)] == expected


@pytest.mark.skipif(os.geteuid() != 0 or not shutil.which("ip"), reason="it needs root and ip")
@pytest.mark.parametrize("name", ["default", "mpich_clang"])
def test_several_nodes_give_the_same_results(flowsolve, usual, monkeypatch, tmp_path_factory, name):
    """A run begins on four ranks of three nodes, and goes on with three."""
    expected = usual(IN_PARALLEL)
    if name in BUILDS:
        use_build(name, monkeypatch)
    prepared(flowsolve)
    with stand_in_nodes(3, tmp_path_factory.mktemp("nodes")) as nodes:
        monkeypatch.setenv("MPIRUN", str(nodes.launcher(os.environ.get("MPIRUN", "mpirun"))))
        begin(flowsolve, ranks=4)
        assert [solved(flowsolve, case, ranks=3) for case in IN_PARALLEL] == expected
        assert min(nodes.bytes_sent()) > 1e6, "the halos did not cross the network"
