"""What the supervisor tells the recorder, four times a second: all that should be on disk."""

from typing import Any

import msgspec

from streamgsp.io.ring import RingSpec


class TrackOrder(msgspec.Struct):
    key: str
    name: str
    description: bytes
    """Packed, since it is long and needed once."""
    ring: RingSpec | None
    spool: str | None
    """Of its samples, if they are text. Otherwise of its journal, if it is processed."""
    since: int
    until: int
    """Sample indices in a ring, and bytes in a spool."""
    ended: bool


class FileOrder(msgspec.Struct):
    number: int
    path: str
    about: dict[str, Any]
    tracks: list[TrackOrder]
    closing: bool
    now: float
    """On the LSL clock."""
