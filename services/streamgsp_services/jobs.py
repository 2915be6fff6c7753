"""What each kind of child process is told at its start."""

from typing import Any

import msgspec

from streamgsp.description import Description
from streamgsp.io.ring import RingSpec


class AcquisitionJob(msgspec.Struct):
    description: Description
    ring: RingSpec


class ProcessingJob(msgspec.Struct):
    hub: str
    name: str
    description: Description
    entry: dict[str, Any]
    config: dict[str, Any]
    ring: RingSpec
    folder: str


class SlowLaneJob(msgspec.Struct):
    hub: str


class ApiJob(msgspec.Struct):
    hub: str
    server: dict[str, Any]
    """A `ServerConfig`."""


class SimulatorJob(msgspec.Struct):
    kind: str
    name: str
    source_id: str
