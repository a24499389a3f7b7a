"""A Slurm of two nodes on this machine. It lives in namespaces of its own: its only network is a
loopback, and all its processes end with it."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

NAMESPACES = ["--net", "--pid", "--mount", "--uts"]
UNSHARE = ["unshare", *NAMESPACES, "--kill-child", "--mount-proc"]

# A requeued job waits until its credential has expired.
CONFIGURATION = """
ClusterName=trial
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket,cred_expire=20
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/%n.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/%n.log
TmpFS={folder}/spool-%n
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MessageTimeout=60
GresTypes=gpu
NodeName=DEFAULT CPUs=2 RealMemory=1000 Features=fast Gres=gpu:2
NodeName=node1 NodeAddr=127.0.0.1 Port=6821
NodeName=node2 NodeAddr=127.0.0.1 Port=6822
PartitionName=all Nodes=ALL Default=YES
"""

# The GPUs are empty files, for jobs to ask for. getaddrinfo takes a machine that has only
# 127.0.0.1 for one without IPv4. The shell stays to reap orphans, until its input is closed.
START = """
ip link set lo up
ip address add 127.0.0.2/8 dev lo
echo 127.0.0.1 localhost head node1 node2 > hosts
mount --bind hosts /etc/hosts
hostname head
mkdir state spool-node1 spool-node2
touch gpu0 gpu1
echo "Name=gpu File=$PWD/gpu[0-1]" > gres.conf
mungekey --create --keyfile munge.key
munged --force --socket "$PWD/munge.socket" --key-file munge.key --pid-file "$PWD/munged.pid" \
  --log-file "$PWD/munged.log" --seed-file "$PWD/munged.seed"
slurmctld
for node in node1 node2; do unshare --uts sh -c "hostname $node && slurmd -N $node"; done
touch started
cat
exit
"""


def wait_for(condition: Callable[[], object], seconds: float = 300) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


class Slurm:
    def __init__(self, first_process: int, environment: dict[str, str]) -> None:
        self.enter = ["nsenter", f"--target={first_process}", *NAMESPACES]
        self.environment = environment

    def run(self, *command: object, folder: Path = Path("/"), **variables: str) -> str:
        return subprocess.run(
            [*self.enter, f"--wdns={folder}", *map(str, command)],
            env=self.environment | variables,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        ).stdout.strip()

    def jobs(self) -> list[str]:
        """Those that are pending, running or completing."""
        return self.run("squeue", "--noheader", "--format", "%i").splitlines()


@contextmanager
def own_slurm(folder: Path) -> Iterator[Slurm]:
    programs = ("munged", "slurmctld", "slurmd", "sbatch", "ip", "unshare", "nsenter")
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"this needs {', '.join(missing)}")
    if os.geteuid() != 0 or subprocess.run([*UNSHARE, "true"], check=False).returncode:
        pytest.skip("this needs root, and namespaces")
    (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
    foreign = ("SLURM", "SBATCH", "SQUEUE", "SRUN", "SCANCEL", "MPIRUN", "OMP_NUM_THREADS")
    environment = {name: text for name, text in os.environ.items() if not name.startswith(foreign)}
    environment |= {"SLURM_CONF": str(folder / "slurm.conf"), "TMPDIR": str(folder)}
    environment |= {"OMPI_MCA_btl": "self,tcp"}
    environment |= {"OMPI_MCA_btl_tcp_if_include": "lo", "OMPI_MCA_oob_tcp_if_include": "lo"}
    command = [*UNSHARE, "bash", "-ec", START]
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=folder, env=environment) as daemons:
        wait_for(lambda: (folder / "started").exists() or daemons.poll() is not None)
        assert daemons.poll() is None
        children = Path(f"/proc/{daemons.pid}/task/{daemons.pid}/children")
        slurm = Slurm(int(children.read_text()), environment)
        wait_for(lambda: slurm.run("sinfo", "--noheader", "--format", "%D %t") == "2 idle")
        yield slurm
