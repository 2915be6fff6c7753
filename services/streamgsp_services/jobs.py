"""What each kind of child process is told at its start."""

from typing import Any

import msgspec

from streamgsp.description import Description
from streamgsp.io.ring import RingSpec

JOURNAL_FILE = "journal.jsonl"
"""In a processing job's folder."""


class Turn(msgspec.Struct):
    """The case and the recording in force. Each change of either is a new turn."""

    number: int = 0
    case: int = 0
    file: int = 0
    """The number of the recording, or 0."""
    profiles: str | None = None
    """The folder of what was learned of this participant, if it is to be loaded."""
    not_before: int = 0
    """Samples before this index belong to the turn before."""


class AcquisitionJob(msgspec.Struct):
    description: Description
    into: RingSpec | str
    """A ring, or for text the path of a spool."""


class ProcessingJob(msgspec.Struct):
    hub: str
    name: str
    description: Description
    entry: dict[str, Any]
    config: dict[str, Any]
    ring: RingSpec
    folder: str
    processed: int
    """Where the processing of earlier rings ended."""
    last_stamp: float | None
    """Of the sample before this ring's first."""


class RecorderJob(msgspec.Struct):
    hub: str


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
