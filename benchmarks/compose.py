"""Runs docker-compose.yml's commands, addresses and LSL settings in network namespaces.

For where there is no Docker engine. Run as root on Linux: python benchmarks/compose.py
"""

import json
import os
import re
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import yaml

from hosts import Host
from namespaces import WAYS, received, until

ROOT = Path(__file__).parents[1]


def health_check() -> list[str]:
    return json.loads(re.search(r"HEALTHCHECK[^[]*(.*)", (ROOT / "Dockerfile").read_text())[1])


def run(folder: Path, stack: ExitStack) -> None:
    script = folder / "serve.sh"
    text = (ROOT / "docker/serve.sh").read_text()
    script.write_text(re.sub(r" /(keys|recordings)", rf" {folder}/\1", text))
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    address = {name: s["networks"]["lsl"]["ipv4_address"] for name, s in services.items()}
    hosts = {
        name: stack.enter_context(Host(name, folder, ROOT / "docker/lsl_api.cfg"))
        for name in services
    }
    service = hosts["service"]
    stack.callback(lambda: print(re.sub(r"(?m)^\{.*\n", "", service.output.read_text())))
    for name, host in hosts.items():
        if host is not service:
            service.connect(address["service"], host, address[name])
        host.start(*services[name]["command"].replace("/usr/local/bin", str(folder)).split())
    until(lambda: "Dashboard" in service.output.read_text())
    for stream in ("eeg", "mocap"):
        witness = ROOT / "benchmarks/witness.py"
        service.start("python", witness, "127.0.0.1", stream, folder / "keys")
        for way in WAYS:
            until(
                lambda s=stream, w=way: (
                    s in {m["stream"] for m in received(service, w, "smoothness")}
                )
            )
    until(lambda: service.start(*health_check()).wait() == 0)
    until(lambda: any((folder / "recordings").rglob("*.xdf")))


def main() -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        run(Path(folder), stack)
    print("Both streams reach both kinds of client, the health check passes, and it records.")


if __name__ == "__main__":
    main()
