"""Network namespaces as stand-ins for the nodes of a cluster. It needs root and iproute2.

Each node has its own address, host name and shared memory. They share the kernel and the files, and
have no route to anything but each other."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

# It takes the place of ssh: AGENT [OPTIONS] NODE COMMAND
AGENT = """#!/bin/sh
while [ "${1#-}" != "$1" ]; do shift; done
node=$1
shift
exec ip netns exec "$node" unshare --uts --ipc --mount sh -ec '
  hostname "$1"
  mount --bind "$2/hosts" /etc/hosts
  mount -t tmpfs tmpfs /dev/shm
  eval "$3"' sh "$node" "$(dirname "$0")" "$*"
"""


def ip(*words: str) -> str:
    return subprocess.check_output(["ip", *words], text=True)


@dataclass
class Nodes:
    names: list[str]
    folder: Path

    def launcher(self, mpirun: str) -> Path:
        """A script that runs mpirun on the first node, and deals the ranks out to all in turn."""
        agent, hosts = str(self.folder / "agent"), ",".join(self.names)
        if "HYDRA" in subprocess.check_output([mpirun, "--version"], text=True):
            options = ["-launcher", "rsh", "-launcher-exec", agent, "-hosts", hosts]
        else:
            options = ["--mca", "plm_rsh_agent", agent, "--host", hosts, "--map-by", "node"]
        script, command = self.folder / "mpirun", shlex.join([agent, self.names[0], "exec"])
        quoted = shlex.quote(shlex.join([mpirun, *options]))
        script.write_text(f'#!/bin/bash\nexec {command} {quoted} "${{@@Q}}"\n')
        script.chmod(0o755)
        return script

    def bytes_sent(self) -> list[int]:
        links = (ip("-n", name, "-j", "-s", "link", "show", "eth0") for name in self.names)
        return [json.loads(link)[0]["stats64"]["tx"]["bytes"] for link in links]


@contextmanager
def stand_in_nodes(count: int, folder: Path) -> Iterator[Nodes]:
    switch, *names = (f"flowsolve-{os.getpid()}-{n}" for n in range(count + 1))
    addresses = {name: f"10.77.0.{n}" for n, name in enumerate(names, 1)}
    lines = [f"{address} {name}\n" for name, address in addresses.items()]
    (folder / "hosts").write_text("".join(["127.0.0.1 localhost\n", *lines]))
    (folder / "agent").write_text(AGENT)
    (folder / "agent").chmod(0o755)
    with ExitStack() as stack:
        for name in (switch, *names):
            ip("netns", "add", name)
            stack.callback(ip, "netns", "delete", name)
        ip("-n", switch, "link", "add", "bridge0", "up", "type", "bridge")
        for n, (name, address) in enumerate(addresses.items()):
            peer = ["peer", "name", "eth0", "netns", name]
            ip("-n", switch, "link", "add", f"port{n}", "type", "veth", *peer)
            ip("-n", switch, "link", "set", f"port{n}", "master", "bridge0", "up")
            ip("-n", name, "address", "add", f"{address}/24", "dev", "eth0")
            ip("-n", name, "link", "set", "eth0", "up")
            ip("-n", name, "link", "set", "lo", "up")
        yield Nodes(names, folder)
