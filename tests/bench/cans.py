"""Times CaNS (Costa 2018), whose steps take the same time whatever the flow."""

import os
import resource
import statistics
from dataclasses import dataclass
from pathlib import Path

from timing import output_of

STEPS = 12


@dataclass
class CansCase:
    """It stretches only z."""

    cells: tuple[int, int, int]
    size: str
    walls: str  # the axes that have them; the others are periodic
    reynolds: float
    dt: float
    start: str
    more: str = ""


def namelist(case: CansCase) -> str:
    def on_faces(wall: str) -> str:
        return ", ".join(f"'{wall if axis in case.walls else 'P'}'" for axis in "xxyyzz")

    never = ", ".join(f"{key} = 1000" for key in ("iout1d", "iout2d", "iout3d", "isave"))
    lines = [
        f"ng = {', '.join(map(str, case.cells))}, l = {case.size}, gtype = 1, gr = 0.",
        f"cfl = 0.95, dtmax = 1., dt_f = {case.dt}, visci = {case.reynolds}",
        f"inivel = '{case.start}'",
        f"nstep = {STEPS}, stop_type = T, F, F, icheck = 10, iout0d = 10, {never}",
        f"cbcvel = {', '.join([on_faces('D')] * 3)}, cbcpre = {on_faces('N')}",
        "bcvel = 18*0., bcpre = 6*0., dims = 0, 0, ipencil_axis = 1",
        case.more,
    ]
    return "&dns\n" + "\n".join(lines) + "\n/\n&other_options\nis_debug = F, is_timing = T\n/\n"


def lift_stack_limit() -> None:
    most = resource.getrlimit(resource.RLIMIT_STACK)[1]
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))


def time_cans(program: str, case: CansCase, ranks: int, directory: Path) -> float:
    """The nanoseconds for a cell in its median step, with its memory kept between calls."""
    (directory / "data").mkdir(exist_ok=True)
    (directory / "input.nml").write_text(namelist(case))
    memory = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 34)}
    command = [os.environ.get("MPIRUN", "mpirun"), "-n", ranks, Path(program).resolve()]
    lines = output_of(
        command, cwd=directory, env=os.environ | memory, preexec_fn=lift_stack_limit
    ).splitlines()
    steps = [
        float(lines[n + 1].split()[0]) for n, line in enumerate(lines) if "elapsed time" in line
    ]
    if len(steps) != STEPS:
        raise SystemExit("CaNS did not finish:\n" + "\n".join(lines))
    return 1e9 * statistics.median(steps) / (case.cells[0] * case.cells[1] * case.cells[2])
