"""Lays the streams of a file side by side in time, in the order in which to send them."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files.recording import Recording

LONGEST_PAUSE_S = 5.0
"""When every stream is silent for longer, only the stamps show the rest."""
_SHORTEST_PAUSE_S = 0.1
_MAX_CHUNK = 4096


class Piece(NamedTuple):
    description: Description
    samples: NDArray[Any]
    stamps: Floats
    """Seconds from the start of the replay, with every gap and jump that the file has."""
    begins_s: float
    due_s: float
    """When its last sample may leave, in real time from the start of the replay."""


@dataclass(frozen=True)
class _Track:
    recording: Recording
    pace: Floats | None
    """When each sample happened: its stamp, made never to go back. None if they are even."""

    def times(self, first: int, stop: int) -> tuple[Floats, Floats]:
        """The stamps and the pace of these samples."""
        if self.pace is None or self.recording.stamps is None:
            even = np.arange(first, stop) / self.recording.description.rate
            return even, even
        return self.recording.stamps[first:stop], self.pace[first:stop]

    def first_at(self, seconds: float) -> int:
        if self.pace is None:
            return math.ceil(seconds * self.recording.description.rate - 1e-6)
        return int(np.searchsorted(self.pace, seconds - 1e-9))

    @property
    def end_s(self) -> float:
        length, rate = self.recording.length, self.recording.description.rate
        if self.pace is None:
            return math.inf if length is None else length / rate
        return float(self.pace[-1]) + (1 / rate if rate else 0.0)


class Timeline:
    """Streams from `start_s` seconds after their earliest sample, with their events beside them."""

    def __init__(self, recordings: Sequence[Recording], start_s: float = 0.0) -> None:
        self._tracks = [_Track(each, _pace(each)) for each in recordings]
        self._tracks += [_events(track) for track in self._tracks if track.recording.events]
        earliest_s = min(float(track.times(0, 1)[1][0]) for track in self._tracks)
        length_s = max(track.end_s for track in self._tracks) - earliest_s
        if start_s and not 0 < start_s < length_s:
            raise InputError(
                f"The start is {start_s:g} s, but the recording lasts {length_s:g} s. "
                "Give a --start within it."
            )
        self._origin_s, self._lap_s = earliest_s + start_s, length_s - start_s

    @property
    def descriptions(self) -> list[Description]:
        """Of the streams that have samples to send. Those of one name come in turn."""
        return [
            track.recording.description
            for track in self._tracks
            if track.first_at(self._origin_s) < (track.recording.length or math.inf)
        ]

    def pieces(self, chunk_s: float, loop: bool = False) -> Iterator[Piece]:
        lap_s = reached_s = skipped_s = 0.0
        while True:
            piece = None
            tracks = (self._pieces(track, chunk_s, lap_s) for track in self._tracks)
            for piece in heapq.merge(*tracks, key=lambda piece: piece.due_s):
                skipped_s += max(piece.begins_s - reached_s - LONGEST_PAUSE_S, 0.0)
                reached_s = piece.due_s
                yield piece._replace(due_s=piece.due_s - skipped_s)
            if not (loop and piece):
                return
            lap_s += self._lap_s or LONGEST_PAUSE_S

    def _pieces(self, track: _Track, chunk_s: float, lap_s: float) -> Iterator[Piece]:
        description = track.recording.description
        size = max(round(min(chunk_s * description.rate, _MAX_CHUNK)), 1)
        first = track.first_at(self._origin_s)
        for chunk in track.recording.chunks(size, first):
            stamps, pace = (
                each - self._origin_s + lap_s for each in track.times(first, first + len(chunk))
            )
            first += len(chunk)
            # What came before a gap must not wait for what comes after it.
            pauses = np.flatnonzero(np.diff(pace) > max(chunk_s, _SHORTEST_PAUSE_S)) + 1
            for a, b in pairwise([0, *pauses.tolist(), len(chunk)]):
                yield Piece(description, chunk[a:b], stamps[a:b], pace[a], pace[b - 1])


def _pace(recording: Recording) -> Floats | None:
    if (stamps := recording.stamps) is None:
        return None
    rate, steps = recording.description.rate, np.diff(stamps)
    # Small steps back are jitter, which catches up again. A large one may undo a jump ahead.
    jumps = ~np.isfinite(steps) | (steps < -LONGEST_PAUSE_S)
    if (back := steps[jumps & np.isfinite(steps)]).size:
        jumps |= steps > -back.min() / 2
    steps[jumps] = 1 / rate if rate else 0.0
    first = next(iter(stamps[np.isfinite(stamps)]), 0.0)
    is_sound = np.isfinite(stamps[0]) and not jumps.any()
    return np.maximum.accumulate(stamps if is_sound else first + np.r_[0.0, np.cumsum(steps)])


def _events(track: _Track) -> _Track:
    """A stream's events as a stream of their own, each at the time of its sample."""
    name, events = track.recording.description.name, track.recording.events
    description = Description(f"{name}-events", "Markers", 0.0, (Channel("event"),), "string")
    texts = np.array([[text] for _, text in events], object)
    stamps, pace = np.hstack([track.times(index, index + 1) for index, _ in events])
    return _Track(Recording(description, lambda: [texts], len(texts), stamps=stamps), pace)
