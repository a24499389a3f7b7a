"""scripts/chain.slurm, and a user's own script, under a real Slurm."""

import json
import os
import re

import pytest

from cases import cavity
from harness import PROGRAM, ROOT, case_text
from slurm import own_slurm, wait_for

ENDLESS = cavity("16 16 16") | {"solver.mode": "transient", "solver.dt": 0.01}
ENDLESS |= {"solver.max_steps": 10**8, "checkpoint.every_steps": 10, "output.fields": "none"}
CHAIN = [ROOT / "scripts/chain.slurm", "case.ini", "out", "--device=cpu", "--fresh"]
MPIRUN = os.environ.get("MPIRUN", "mpirun")
SRUN = "srun --mpi=pmix"
REQUEST = re.compile(
    r"\b(?:JobName|TimeLimit|Num\w+|CPUs/Task|Min\w+|Features|Over\w+|Tres\w+)=\S+"
)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with own_slurm(tmp_path_factory.mktemp("slurm")) as slurm:
        yield slurm


class Jobs:
    def __init__(self, slurm, flowsolve):
        self.slurm, self.flowsolve, self.folder = slurm, flowsolve, flowsolve.directory
        (self.folder / "case.ini").write_text(case_text(ENDLESS))

    def submit(self, *arguments, launcher=MPIRUN):
        variables = {"MPIRUN": launcher, "FLOWSOLVE": PROGRAM}
        return int(
            self.slurm.run("sbatch", "--parsable", *arguments, folder=self.folder, **variables)
        )

    def request(self, job):
        return REQUEST.findall(self.slurm.run("scontrol", "show", "job", job))

    def summary(self):
        path = self.folder / "out/summary.json"
        return json.loads(path.read_text()) if path.exists() else {}

    def log(self, job):
        path = self.folder / f"slurm-{job}.out"
        return path.read_text() if path.exists() else ""

    def newest_checkpoint(self):
        return max((int(path.stem) for path in self.folder.glob("out/checkpoints/*.h5")), default=0)

    def wait_until_continued(self, job):
        """Gives the step from which the job goes on."""
        wait_for(lambda: "continuing" in self.log(job) or not self.slurm.jobs())
        found = re.search(r"\bcontinuing\D*(\d+)", self.log(job))
        assert found, self.log(job)
        wait_for(lambda: self.newest_checkpoint() > int(found[1]))
        return int(found[1])

    def cancel_and_compare(self, job):
        """Nothing is left in the queue, and the checkpoint goes on to an unbroken run's bits."""
        self.slurm.run("scancel", job)
        wait_for(lambda: str(job) not in self.slurm.jobs())
        assert self.slurm.jobs() == []
        wait_for(lambda: "flowsolve" not in self.slurm.run("ps", "-e", "-o", "comm="), seconds=60)
        print(f"\nafter scancel: {self.summary()['status']}, at step {self.newest_checkpoint()}")
        case = ENDLESS | {"solver.max_steps": self.newest_checkpoint() + 1}
        assert self.flowsolve.run(case).digest == self.flowsolve.run(case, output="whole").digest


@pytest.fixture
def jobs(cluster, flowsolve):
    yield Jobs(cluster, flowsolve)
    cluster.run("scancel", "--partition=all")
    wait_for(lambda: not cluster.jobs())


@pytest.mark.parametrize(
    ("launcher", "asked", "ranks"),
    [
        (SRUN, "--nodes=2", 2),
        (MPIRUN, "--nodes=2", 2),
        (SRUN, "--ntasks=1 --cpus-per-task=2 --job-name=wing", 1),
        ("./fragile", "--ntasks=2 --gres=gpu:2 --constraint=fast --mem=500 --exclusive", 2),
        (SRUN, "--nodes=2 --ntasks-per-node=1 --gpus-per-task=1 --mem-per-cpu=300", 2),
        (MPIRUN, "--ntasks=1 --cpus-per-task=2 --gpus-per-node=1", 1),
    ],
)
def test_slurm_chains_jobs_until_one_is_cancelled(jobs, launcher, asked, ranks):
    fragile = jobs.folder / "fragile"  # Like Intel's mpirun, it dies of SIGUSR1.
    fragile.write_text(f'#!/bin/sh\n{MPIRUN} "$@"; exit\n')
    fragile.chmod(0o755)
    first = jobs.submit(*asked.split(), "--time=60", *CHAIN, launcher=launcher)
    wait_for(lambda: jobs.newest_checkpoint() or not jobs.slurm.jobs())
    request = jobs.request(first)
    jobs.slurm.run("scancel", "--batch", "--signal=USR1", first)
    assert jobs.wait_until_continued(first + 1) > 0
    assert jobs.request(first + 1) == request
    assert (jobs.summary()["ranks"], jobs.summary()["threads"]) == (ranks, 2 // ranks)
    jobs.cancel_and_compare(first + 1)


def test_slurm_warns_of_the_time_limit(jobs):
    """With a limit of five minutes, the signal comes at Slurm's next look at the clock."""
    first = jobs.submit("--ntasks=1", "--time=5", *CHAIN, launcher=SRUN)
    wait_for(lambda: str(first) not in jobs.slurm.jobs())
    (jobs.folder / "out/STOP").touch()
    wait_for(lambda: not jobs.slurm.jobs())
    assert "signal" in jobs.log(first) and "continuing" in jobs.log(first + 1)
    assert jobs.summary()["reason"] == "stop_file" and not jobs.log(first + 2)


@pytest.mark.parametrize("script", ["chain", "own"])
def test_slurm_requeues_a_job_with_fresh(jobs, script):
    own = ["--wrap", f"{SRUN} {PROGRAM} case.ini --output out --device cpu --fresh"]
    job = jobs.submit("--ntasks=1", "--time=60", *(CHAIN if script == "chain" else own))
    wait_for(lambda: jobs.newest_checkpoint() or not jobs.slurm.jobs())
    reached = jobs.newest_checkpoint()
    jobs.slurm.run("scontrol", "requeue", job)
    assert jobs.wait_until_continued(job) >= reached
    assert "--fresh is ignored" in jobs.log(job)
    jobs.cancel_and_compare(job)
