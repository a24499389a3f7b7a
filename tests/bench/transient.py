"""Steps of developed flows, beside those of the peers."""

import shlex
from dataclasses import dataclass

from cans import CansCase, time_cans
from timing import (
    NO_FILES,
    Pace,
    figure_in,
    output_of,
    pace_of,
    print_heading,
    print_row,
    run_input,
    seconds_of,
)

from harness import Flowsolve, Settings

VORTEX_DT = 5.12  # times the cells along an edge
SETTLING_STEPS, TIMED_STEPS = 150, 30
GPU_VORTICES = (
    (128, 0.01, "double"),
    (128, 0.04, "double"),
    (256, 0.02, "double"),
    (256, 0.02, "single"),
    (512, 0.01, "double"),
    (512, 0.01, "single"),
)


def vortex(cells: int) -> Settings:
    return {**NO_FILES, "constants.N": cells, "solver.dt": VORTEX_DT / cells}


@dataclass
class Developing:
    """It develops on a coarse grid until `time`, and settles on the one that is timed."""

    name: str
    settings: Settings
    coarse_cells: str
    time: float
    cells: str
    dt: float

    def settle(self, flowsolve: Flowsolve) -> Settings:
        """Returns the settings that continue it."""
        quiet = {**self.settings, "output.fields": "none"}
        coarse = quiet | {"grid.cells": self.coarse_cells, "solver.end_time": self.time}
        run_input(flowsolve, self.name, coarse, "--fresh", output="coarse", threads=2)
        fine = quiet | {"grid.cells": self.cells, "solver.dt": self.dt, "solver.end_time": 1000}
        fine |= {"initial.from": "coarse", "initial.velocity": "", "initial.noise": ""}
        run_input(
            flowsolve,
            self.name,
            fine | {"solver.max_steps": SETTLING_STEPS},
            "--fresh",
            output="settled",
            threads=2,
        )
        return fine


def cavity() -> Developing:
    return Developing(
        "cavity",
        {"solver.mode": "transient", "solver.convection": "central"},
        "32 32 32",
        20,
        "128 128 128",
        0.008,
    )


def channel(cells: str, dt: float) -> Developing:
    plain = {"statistics.start": 1e6, "slice.buffer_layer.every": 1e6, "output.history_every": 1}
    return Developing("channel", {**plain, "fluid.turbulence": "none"}, "96 64 64", 60, cells, dt)


def time_settled(
    flowsolve: Flowsolve, name: str, settings: Settings, steps: int, ranks: int = 1
) -> Pace:
    """Without the files that end a run."""
    more = {**settings, **NO_FILES, "solver.max_steps": SETTLING_STEPS + steps}
    before = run_input(
        flowsolve, name, {**settings, "solver.max_steps": SETTLING_STEPS}, output="settled"
    ).summary
    after = run_input(flowsolve, name, more, "--fresh", "--restart=settled", ranks=ranks).summary
    cycles = [run["pressure_cycles_per_step"] * run["steps"] for run in (before, after)]
    return Pace(1e9 * seconds_of(after) / (after["cells"] * steps), (cycles[1] - cycles[0]) / steps)


def time_sphere(flowsolve: Flowsolve, cells: int, wall_model: str) -> tuple[Pace, float]:
    """Large eddies, with `cells` to a diameter. Returns the bytes of a cell too."""
    settings = {**NO_FILES, "constants.n": cells, "fluid.kinematic_viscosity": "1/3700"}
    settings |= {"fluid.turbulence": "wale", "fluid.wall_model": wall_model}
    settings |= {"solver.mode": "transient", "solver.end_time": 1000, "solver.max_steps": 100}
    summary = run_input(
        flowsolve, "sphere", settings | {"initial.velocity": "1 0 0"}, "--fresh"
    ).summary
    nanoseconds = 1e9 * summary["seconds"]["solve"] / (summary["cells"] * summary["steps"])
    return Pace(nanoseconds, summary["pressure_cycles_per_step"]), summary["bytes_per_cell"]


def measure_on_gpu(flowsolve: Flowsolve, fft_step: str) -> None:
    print_heading(
        "Time steps",
        "case",
        "ns a cell and step",
        "time / FFT baseline",
        "V-cycles a step",
        "bytes a cell",
    )
    for cells, dt, precision in GPU_VORTICES:
        settings = {**vortex(cells), "solver.dt": dt, "solver.precision": precision}
        summary = run_input(flowsolve, "taylor_green", settings, "--fresh").summary
        ours, ratio = pace_of(summary), ""
        if fft_step and precision == "double":
            printed = output_of([*shlex.split(fft_step), cells, 50, dt])
            theirs = figure_in(printed, "ns_per_cell_step")
            ratio = f"{ours.nanoseconds / theirs:.2f} (of {theirs:.3f})"
        print_row(
            f"Taylor-Green {cells}³, dt {dt}, {precision}",
            f"{ours.nanoseconds:.3f}",
            ratio,
            f"{ours.cycles:.1f}",
            f"{summary['bytes_per_cell']:.0f}",
        )
    flow = channel("384 192 240", 0.008)
    ours = time_settled(flowsolve, flow.name, flow.settle(flowsolve), 200)
    print_row("channel 384×192×240", f"{ours.nanoseconds:.3f}", "", f"{ours.cycles:.1f}", "")
    for wall_model in ("no", "yes"):
        ours, memory = time_sphere(flowsolve, 60, wall_model)
        print_row(
            f"sphere, WALE, wall_model = {wall_model}",
            f"{ours.nanoseconds:.3f}",
            "",
            f"{ours.cycles:.1f}",
            f"{memory:.0f}",
        )


def print_beside_cans(
    flowsolve: Flowsolve, title: str, ranks: int, ours: Pace, program: str, case: CansCase
) -> None:
    theirs = time_cans(program, case, ranks, flowsolve.directory) if program else float("nan")
    print_row(
        title,
        ranks,
        f"{ours.nanoseconds:.1f}",
        f"{ours.cycles:.1f}",
        f"{theirs:.0f}",
        f"{theirs / ours.nanoseconds:.2f}",
    )


def measure_on_cpu(flowsolve: Flowsolve, cans: str) -> None:
    print_heading(
        "Time steps",
        "case",
        "ranks",
        "ns a cell and step",
        "V-cycles a step",
        "CaNS",
        "times as fast",
    )
    cube = (128, 128, 128)
    peer = CansCase(cube, "3*6.283185307179586", "", 1600, VORTEX_DT / 128, "tgv")
    for ranks in (1, 2):
        summary = run_input(flowsolve, "taylor_green", vortex(128), "--fresh", ranks=ranks).summary
        print_beside_cans(flowsolve, "Taylor-Green 128³", ranks, pace_of(summary), cans, peer)
    lid, held = "bcvel(1,3,1) = 1.", "gr = 3.2, is_forced = T, F, F, velf = 1., 0., 0."
    for title, flow, peer in (
        ("cavity 128³", cavity(), CansCase(cube, "3*1.", "xyz", 1000, 0.008, "zer", lid)),
        (
            "channel 192×128×96",
            channel("192 128 96", 0.02),
            CansCase((192, 96, 128), "12.566, 4.189, 2.", "z", 2793, 0.02, "poi", held),
        ),
    ):
        settings = flow.settle(flowsolve)
        for ranks in (1, 2):
            ours = time_settled(flowsolve, flow.name, settings, TIMED_STEPS, ranks)
            print_beside_cans(flowsolve, title, ranks, ours, cans, peer)
