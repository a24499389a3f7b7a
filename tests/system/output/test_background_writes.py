"""Files go to the disk while the run goes on, and their bytes grow no faster than the run."""

import re

import h5py
import numpy as np

from cases import cavity
from killing import wait_until
from messages import mentions, resumed_at
from sections import box_of, transient

BUSY = cavity("8 7 6") | {
    "solver.mode": "transient",
    "solver.dt": 0.01,
    "output.every_steps": 1,
    "checkpoint.every_steps": 3,
}


def test_ten_times_the_steps_write_ten_times_the_bytes(flowsolve):
    flowsolve.wrapper = ["sh", "-c", '"$@" && cat /proc/$$/io', "sh"]
    case = BUSY | {"checkpoint.every_steps": 1000}
    runs = [flowsolve.run(case | {"solver.max_steps": steps}, "--fresh") for steps in (10, 100)]
    few, many = (int(re.findall(r"wchar: (\d+)", run.stdout)[0]) for run in runs)
    assert many < 10 * few


def test_a_failure_in_the_background_ends_the_run_and_spares_its_checkpoints(flowsolve):
    """An index that has been tampered with is written anew, under a name that a folder has."""
    process = flowsolve.start(BUSY | {"solver.max_steps": 10**8}, ranks=2)
    folder = flowsolve.directory / "out"
    wait_until(lambda: any(folder.glob("checkpoints/*.h5")))
    (folder / "fields.xmf.partial").mkdir()

    def has_ended():
        with (folder / "fields.xmf").open("a") as index:
            index.write("\n")
        return process.poll() is not None

    wait_until(has_ended)
    assert mentions(process.communicate()[1], "write", "fields.xmf", "directory")
    (folder / "fields.xmf.partial").rmdir()
    assert process.returncode == 1 and not any(folder.rglob("*.partial"))
    last = max(int(path.stem) for path in folder.glob("checkpoints/*.h5"))
    assert (folder / f"fields/{last:09}.h5").exists()
    assert resumed_at(flowsolve.run(BUSY | {"solver.max_steps": last + 1})) == last


def test_one_rank_writes_the_values_of_three_although_it_skips_zeros(flowsolve):
    """The velocity has two slabs, with holes at its beginning and its end. No step is taken."""
    case = box_of("32 32 180", "1 1 1", 0.01, periodic="x y") | transient(max_steps=1)
    case |= {"initial.velocity": "(z > 0.2 && z < 0.98)*z, 0, 0", "checkpoint.keep": 0}
    (flowsolve.directory / "out").mkdir()
    (flowsolve.directory / "out/STOP").touch()
    z = (np.arange(180) + 0.5) / 180
    for ranks in (1, 3):
        with h5py.File(flowsolve.run(case, "--fresh", ranks=ranks).newest("fields")) as file:
            velocity = file["velocity"][:]
        assert np.allclose(velocity[..., 0].T, (z > 0.2) * (z < 0.98) * z, rtol=1e-14, atol=0)
        assert not velocity[..., 1:].any()
