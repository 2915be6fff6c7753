"""How each system is launched, and how its ZeroMQ frames are read."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml
from msgspec import msgpack

from blas import ONE_THREAD
from job import Results
from peers import STAMP
from ports import LOOPBACK, free_ports
from workload import Workload


class Launch(NamedTuple):
    command: list[str | Path]
    environment: dict[str, str]
    address: str
    topics: list[str]
    page: str | None = None
    """A dashboard to hold open."""


class Piece(NamedTuple):
    """One result for consecutive samples."""

    field: str
    values: np.ndarray
    stamp: float
    stamped_row: int
    received: float


@dataclass(frozen=True)
class Peer:
    key: str
    title: str
    python: str | None = sys.executable
    fields: tuple[str, ...] = Results._fields
    learns = False

    def launch(self, stream: str, workload: Workload, folder: Path) -> Launch:
        address = f"tcp://{LOOPBACK}:{free_ports(1)[0]}"
        script = Path(__file__).with_name("peers.py")
        size = [str(len(workload.labels)), str(workload.rate_hz)]
        command = [self.python, script, self.key, stream, *size, address]
        return Launch(command, os.environ | ONE_THREAD, address, [""])

    def is_ready(self, frames: list[bytes]) -> bool:
        return bool(frames)

    def decode(self, frames: list[bytes], times: list[float], channels: int) -> Iterator[Piece]:
        ends = np.cumsum([1 if field == "smoothness" else channels for field in self.fields])
        for frame, received in zip(frames, times, strict=True):
            rows = np.frombuffer(frame, np.float32, offset=STAMP.size).reshape(-1, ends[-1])
            for field, values in zip(self.fields, np.hsplit(rows, ends[:-1]), strict=True):
                yield Piece(field, values, STAMP.unpack_from(frame)[0], 0, received)


@dataclass(frozen=True)
class Streamgsp:
    key: str
    title: str
    learns: bool
    analyses: tuple[str, ...] = ()
    watched: bool = False
    fields = Results._fields

    def launch(self, stream: str, workload: Workload, folder: Path) -> Launch:
        sections = (
            {name: {} for name in self.analyses} if self.learns else workload.fixed_config(folder)
        )
        config = folder / "config.yaml"
        config.write_text(yaml.safe_dump({"streams": [{"name": stream}]} | sections))
        port, zmq_port = map(str, free_ports(2))
        script = Path(sys.executable).with_name("streamgsp")
        command = [script, "run", config, "--port", port, "--zmq-port", zmq_port]
        topics = [f"{stream}/{topic}/" for topic in (*self.fields, "graph")]
        page = f"http://{LOOPBACK}:{port}" if self.watched else None
        return Launch(command, dict(os.environ), f"tcp://{LOOPBACK}:{zmq_port}", topics, page)

    def is_ready(self, frames: list[bytes]) -> bool:
        messages = zip(frames[::2], frames[1::2], strict=False)
        if not self.learns:
            return any(topic.endswith(b"/gft/") for topic, _ in messages)
        graphs = (msgpack.decode(body) for topic, body in messages if topic.endswith(b"/graph/"))
        return any(graph["origin"] == "learned" for graph in graphs)

    def decode(self, frames: list[bytes], times: list[float], channels: int) -> Iterator[Piece]:
        for topic, body, received in zip(frames[::2], frames[1::2], times[1::2], strict=False):
            field = topic.decode().split("/")[-2]
            if field in self.fields:
                message = msgpack.decode(body)
                array = message[field]
                values = np.frombuffer(array["data"], array["dtype"])
                values = values.reshape(array["shape"][0], -1)
                yield Piece(field, values, message["time"], len(values) - 1, received)


type System = Peer | Streamgsp

RELAY = Peer("relay", "Bare relay", fields=("samples",))
MNE_LSL = Peer("mne-lsl", "MNE-LSL + PyGSP")
EZMSG = Peer("ezmsg", "ezmsg", python=os.environ.get("EZMSG_PYTHON"))
DEFAULTS = Streamgsp("streamgsp", "streamgsp, default settings", learns=True)
FIXED = Streamgsp("streamgsp-fixed", "streamgsp, the peers' job", learns=False)
ANALYSING = Streamgsp(
    "streamgsp-analyses",
    "streamgsp, with the analyses of windows",
    learns=True,
    analyses=("connectivity", "modules", "hierarchy", "gradients", "coupling"),
)
WATCHED = Streamgsp("streamgsp-dashboard", "streamgsp, with its dashboard", True, watched=True)
SYSTEMS = {
    system.key: system for system in (RELAY, MNE_LSL, EZMSG, DEFAULTS, FIXED, ANALYSING, WATCHED)
}
