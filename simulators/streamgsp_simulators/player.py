"""Sends a recording over LSL as though it were happening now."""

import math
import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files import Recording
from streamgsp.io.lsl import Outlet, clock

CHUNK_S = 0.01
MAX_CHUNK = 4096
# A consumer is counted before its subscription is in place.
SETTLE_S = 0.25
# Few consumers want the events, so they are not awaited for long.
EVENT_CONSUMER_S = 1.0
# When a stream closes, its consumers lose what they have not yet pulled.
LINGER_S = 1.0
# Ctrl-C does not interrupt a call into liblsl, so none may last long.
_SLICE_S = 0.1


def play(
    recording: Recording,
    *,
    name: str | None = None,
    speed: float = 1.0,
    loop: bool = False,
    wait: bool = False,
) -> None:
    """Send the samples, and any events as the stream "{name}-events". Blocks until the end.

    Stamps advance at the recording's own rate at any `speed`, and through every `loop`.
    With `wait`, nothing is sent until the samples have a consumer.
    """
    if not 0 < speed < math.inf:
        raise InputError(f"The speed is {speed:g}. Use a finite number above 0; 1 is real time.")
    name = recording.description.name if name is None else name
    if not name.strip():
        raise InputError("The stream's name is empty. Give it one with --name.")
    rate = recording.description.rate
    sample_outlet = Outlet(replace(recording.description, name=name))
    event_outlet = Outlet(_event_stream(name)) if recording.events else None
    if wait:
        _await_consumers(sample_outlet, event_outlet)

    size = max(round(min(CHUNK_S * rate * speed, MAX_CHUNK)), 1)
    start, sent = clock(), 0
    for chunk, events in _passes(recording, size, loop):
        stamps = start + (sent + np.arange(len(chunk))) / rate
        sent += len(chunk)
        due = start + (sent - 1) / rate / speed
        while (early_s := due - clock()) > 0:
            time.sleep(min(early_s, _SLICE_S))
        sample_outlet.push(chunk, stamps)
        if event_outlet and events:
            event_outlet.push([[text] for _, text in events], [stamps[row] for row, _ in events])
    time.sleep(LINGER_S)


def _event_stream(name: str) -> Description:
    return Description(f"{name}-events", "Markers", 0.0, (Channel("event"),), "string")


def _await_consumers(samples: Outlet, events: Outlet | None) -> None:
    while not samples.wait_for_consumer(_SLICE_S):
        pass
    deadline = clock() + EVENT_CONSUMER_S
    while events and clock() < deadline and not events.wait_for_consumer(_SLICE_S):
        pass
    time.sleep(SETTLE_S)


def _passes(
    recording: Recording, size: int, loop: bool
) -> Iterator[tuple[NDArray[Any], list[tuple[int, str]]]]:
    """Each chunk, with the row and text of the events that fall in it."""
    while True:
        pending, first = deque(recording.events), 0
        for chunk in recording.chunks(size):
            events = []
            while pending and pending[0][0] < first + len(chunk):
                index, text = pending.popleft()
                events.append((index - first, text))
            yield chunk, events
            first += len(chunk)
        if not (loop and first):
            return
