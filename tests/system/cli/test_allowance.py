"""Threads and memory follow what binding, affinity masks and containers allow."""

import os
import re

import pytest

from cases import cavity
from killing import kill_all, wait_until
from messages import mentions
from privileges import need_namespaces
from witness import watch_mpi

BRIEF = cavity("8 8 8") | {"solver.mode": "transient", "solver.dt": 0.01, "solver.max_steps": 1}
BRIEF |= {"output.fields": "none", "checkpoint.keep": 0}
CORES = sorted(os.sched_getaffinity(0))[:2]
BOTH = ",".join(map(str, CORES))

pytestmark = pytest.mark.skipif(len(CORES) < 2, reason="this needs two cores")


def in_container(flowsolve, files, *variables):
    """Each rank gets two cores, and control groups with these files. It is in /job/RANK."""
    need_namespaces()
    groups = flowsolve.directory / "groups"
    for name, text in ({"0/own": "0::/job/0", "1/own": "0::/job/1"} | files).items():
        (groups / "job" / name).parent.mkdir(parents=True, exist_ok=True)
        (groups / "job" / name).write_text(text + "\n")
    script = """rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-0}}
                mount --bind groups/job/$rank/own /proc/$$/cgroup &&
                mount --bind groups /sys/fs/cgroup && exec "$@" """
    flowsolve.wrapper = ["unshare", "-rm", "sh", "-c", script, "sh", "taskset", "-c", BOTH]
    flowsolve.wrapper += ["env", "-u", "OMP_NUM_THREADS", "-u", "SLURM_CPUS_ON_NODE", *variables]


@pytest.mark.parametrize(
    ("variable", "quota", "threads"),
    [
        ("OMP_PROC_BIND=true", "max", 2),
        (f"GOMP_CPU_AFFINITY={BOTH}", "200000", 2),
        (f"OMP_PLACES={{{CORES[1]}}}", "max", 1),
        ("OMP_PLACES=threads", "150000", 1),
    ],
)
def test_threads_follow_binding_and_quotas(flowsolve, variable, quota, threads):
    in_container(flowsolve, {"cpu.max": f"{quota} 100000"}, variable)
    result = flowsolve.run(BRIEF)
    assert (result.summary["threads"], result.stderr) == (threads, "")


def test_threads_that_crowd_on_one_core_get_a_warning(flowsolve):
    flowsolve.wrapper = ["taskset", "-c", str(CORES[0])]
    result = flowsolve.run(BRIEF, threads=2)
    assert mentions(result.stderr, "OMP_NUM_THREADS", "2 threads", "1 core", "--bind-to none")


def test_ranks_with_the_same_places_do_not_share_the_first(flowsolve, monkeypatch):
    monkeypatch.setenv("GOMP_CPU_AFFINITY", BOTH)
    monkeypatch.setenv("OMPI_MCA_hwloc_base_binding_policy", "none")
    process = flowsolve.start(BRIEF | {"solver.max_steps": 10**8}, ranks=2)
    try:
        wait_until((flowsolve.directory / "out/history.csv").exists)
        owner = (flowsolve.directory / "out/flowsolve.lock").read_text()
        assert os.sched_getaffinity(int(re.findall(r"\d+", owner)[0])) == set(CORES)
    finally:
        kill_all(process)


def test_ranks_share_the_memory_only_of_a_group_that_they_share(flowsolve, monkeypatch):
    monkeypatch.setenv("OMPI_MCA_btl", "self,tcp")  # Shared memory does not cross user namespaces.
    monkeypatch.setenv("OMPI_MCA_btl_tcp_if_include", "lo")
    case = BRIEF | {"grid.cells": "80 80 80"}  # Each rank needs some 45 MB more.
    in_container(flowsolve, {"0/memory.max": "65000000", "1/memory.max": "65000000"})
    assert flowsolve.run(case, "--check", ranks=2).stderr == ""
    in_container(flowsolve, {"memory.max": "65000000"})
    assert mentions(flowsolve.run(case, ranks=2, status=1).stderr, "memory", "container")


def test_a_run_on_the_cpu_does_not_ask_mpi_about_cuda(flowsolve):
    watch_mpi(flowsolve)
    assert flowsolve.run(BRIEF, ranks=2).stderr == ""
