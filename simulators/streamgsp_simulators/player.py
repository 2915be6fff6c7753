"""Sends recordings over LSL as though they were happening now."""

import math
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from msgspec import structs

from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.files import Recording
from streamgsp.io.files.timeline import Timeline
from streamgsp.io.lsl import Outlet, clock

CHUNK_S = 0.01
# A consumer is counted before its subscription is in place.
SETTLE_S = 0.25
# Few consumers want every stream, so all but the first are not awaited for long.
OTHER_CONSUMERS_S = 1.0
# A consumer must first notice that a stream has gone, and then find its successor.
RETURNING_CONSUMER_S = 5.0
# When a stream closes, its consumers lose what they have not yet pulled.
LINGER_S = 1.0
# Ctrl-C does not interrupt a call into liblsl, so none may last long.
_SLICE_S = 0.1


def play(
    *recordings: Recording,
    name: str | None = None,
    speed: float = 1.0,
    start_s: float = 0.0,
    loop: bool = False,
    wait: bool = False,
) -> None:
    """Send the streams of one file in step, and any events as "{name}-events". Blocks to the end.

    Stamps advance as the file's own do at any `speed`, and through every `loop`.
    With `wait`, nothing is sent until the first stream has a consumer.
    """
    check_speed(speed)
    timeline = Timeline(renamed(recordings, name), start_s)
    declared: dict[str, Description] = {}
    for description in timeline.descriptions:
        declared.setdefault(description.name, description)
    outlets = {key: Outlet(description) for key, description in declared.items()}
    pieces = timeline.pieces(CHUNK_S * speed, loop)
    first = list(islice(pieces, 1))  # reaching the start can take a while
    if wait:
        _await_consumers(*outlets.values())

    began = origin = clock()
    for description, samples, stamps, _, due_s in chain(first, pieces):
        key = description.name
        if description is not declared[key]:  # its source came back with other channels
            paused = clock()
            time.sleep(LINGER_S)
            del outlets[key]
            declared[key], outlets[key] = description, Outlet(description)
            _await_briefly([outlets[key]], RETURNING_CONSUMER_S)
            began += clock() - paused
        while (early_s := began + due_s / speed - clock()) > 0:
            time.sleep(min(early_s, _SLICE_S))
        is_text = description.dtype == "string"
        outlets[key].push(samples.tolist() if is_text else samples, origin + stamps)
    time.sleep(LINGER_S)


def check_speed(speed: float) -> None:
    if not 0 < speed < math.inf:
        raise InputError(f"The speed is {speed:g}. Use a finite number above 0; 1 is real time.")


def renamed(recordings: Sequence[Recording], name: str | None) -> list[Recording]:
    """The first stream takes `name`, and the others have it before their own."""
    if name is None:
        return list(recordings)
    if not name.strip():
        raise InputError("The stream's name is empty. Give it one with --name.")

    def rename(description: Description) -> Description:
        is_first = description.name == recordings[0].description.name
        return structs.replace(description, name=name if is_first else f"{name}-{description.name}")

    return [replace(each, description=rename(each.description)) for each in recordings]


def _await_consumers(first: Outlet, *others: Outlet) -> None:
    while not first.wait_for_consumer(_SLICE_S):
        pass
    _await_briefly(others, OTHER_CONSUMERS_S)


def _await_briefly(outlets: Iterable[Outlet], seconds: float) -> None:
    deadline = clock() + seconds
    for outlet in outlets:
        while clock() < deadline and not outlet.wait_for_consumer(_SLICE_S):
            pass
    time.sleep(SETTLE_S)
