"""A run that Python steers has the same bits on the GPU."""

import threading

import pytest

from flowsolve import Simulation
from library_cases import IN_TIME, STEERED, STREAM, steer


@pytest.mark.parametrize(
    "case",
    [*STEERED, STREAM | IN_TIME | {"fluid.turbulence": "sst", "solver.precision": "single"}],
    ids=["steady", "transient", "mostly_solid", "single"],
)
def test_a_steered_run_has_the_bits_of_the_cpu(gpu, case):
    on_gpu, on_cpu = Simulation(case), Simulation(case, device="cpu")
    assert (on_gpu.device, on_cpu.device) == ("gpu", "cpu")
    assert steer(on_gpu) == steer(on_cpu)


def test_steps_from_any_thread_give_the_programs_files(gpu, tmp_path):
    program = gpu.run(STREAM | IN_TIME)
    with Simulation(tmp_path / "case.ini", device="gpu") as run:
        run.step(5)
        thread = threading.Thread(target=run.solve)
        thread.start()
        thread.join()
        assert run.digest == program.digest
        run.write(tmp_path / "own")
    snapshot = program.newest("fields")
    assert (tmp_path / "own/fields" / snapshot.name).read_bytes() == snapshot.read_bytes()
