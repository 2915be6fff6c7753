"""Machines made of network namespaces, joined by cables and with no route out. Needs root."""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from secrets import token_hex
from typing import Self

import psutil

from processes import stop


def _ip(arguments: str) -> None:
    subprocess.run(["ip", *arguments.split()], check=True)


class Host(ExitStack):
    """On exit its programs are stopped, and it is removed."""

    def __init__(self, name: str, folder: Path, lsl_config: Path) -> None:
        super().__init__()
        self.name, self.output = name, folder / f"{name}.log"
        self._namespace, self._lsl_config = f"streamgsp-{token_hex(3)}-{name}", lsl_config

    def __enter__(self) -> Self:
        _ip(f"netns add {self._namespace}")
        self.callback(_ip, f"netns delete {self._namespace}")
        self.ip("link set lo up")
        return self

    def ip(self, arguments: str) -> None:
        _ip(f"-n {self._namespace} {arguments}")

    def connect(self, address: str, other: Host, other_address: str) -> None:
        """Each end of the cable is named after the host that it leads to."""
        self.ip(f"link add {other.name} type veth peer name {self.name} netns {other._namespace}")
        for host, device, own, peer in (
            (self, other.name, address, other_address),
            (other, self.name, other_address, address),
        ):
            host.ip(f"address add {own} peer {peer} dev {device}")
            host.ip(f"link set {device} up")

    def start(self, *command: object) -> psutil.Popen:
        """Under its own host name, by which LSL tells machines apart."""
        inside = ["ip", "netns", "exec", self._namespace, "env", f"LSLAPICFG={self._lsl_config}"]
        named = ["unshare", "--uts", "sh", "-c", 'hostname "$0" && exec "$@"', self.name]
        with self.output.open("a") as output:
            process = psutil.Popen(
                [*inside, *named, *map(str, command)], stdout=output, stderr=subprocess.STDOUT
            )
        self.callback(stop, process)
        return process
