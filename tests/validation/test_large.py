"""Sizes beyond 32 bits. It takes 30 GB on a GPU, and 10 GB on the disk."""

import h5py

from cases import cavity
from messages import resumed_at


def test_a_checkpoint_with_fields_over_2_gib_goes_on_to_the_same_digest(gpu):
    case = cavity("1024 512 520") | {
        "solver.mode": "transient",
        "solver.max_steps": 2,
        "solver.dt": 1e-5,
    }
    case |= {
        "grid.periodic": "x z",
        "fluid.acceleration": "1 0 0",
        "solver.divergence_tolerance": 1e-5,
    }
    case |= {"initial.noise": 0.1, "output.fields": "none", "checkpoint.keep": 0}
    stopped = gpu.run(case | {"solver.max_steps": 1, "checkpoint.keep": 1})
    with h5py.File(stopped.newest("checkpoints")) as file:
        assert min(file["state"][name].nbytes for name in "uvwp") > 2**31
    resumed = gpu.run(case, ranks=2)
    assert resumed_at(resumed) == 1
    assert resumed.digest == gpu.run(case, output="whole").digest
    stopped.newest("checkpoints").unlink()
