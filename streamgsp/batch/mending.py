"""A recording as it was recorded, with estimates in place of what was not measured."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import sosfilt

from streamgsp.arrays import Floats
from streamgsp.batch.tape import Tape, windows
from streamgsp.batch.two_sided import meet_backward_repair, solve
from streamgsp.config import Config
from streamgsp.rerun import Piece
from streamgsp.stages.bandpass import sections
from streamgsp.status import Status
from streamgsp.stream import Stream

WINDOW_VALUES = 2**19
MARGIN_S = 8
LEVEL_S = 0.25
"""An electrode's level is taken over this long, on each side of a repair."""


class Stretch(NamedTuple):
    sensor: int
    status: Status
    start: int
    stop: int


class Mender:
    """Takes a stream's pieces, and then gives `mended` rows of all channels in their own units."""

    def __init__(self, stream: Stream, config: Config, scratch: Path, two_sided: bool) -> None:
        self.stream, self.two_sided = stream, two_sided
        self.samples, self.status, self._signal, self._bounds, self._estimates = (
            Tape(scratch / name) for name in ("samples", "status", "signal", "bounds", "estimates")
        )
        self.gaps: list[int] = []
        """The first sample after each."""
        self._is_eeg = stream.kind == "eeg"
        self._sections = sections(config.eeg, stream) if self._is_eeg else np.empty((0, 6))
        self._size = WINDOW_VALUES // stream.columns.size
        self._levels: list[list[tuple[int, float]]] = [[] for _ in stream.sensors]

    def add(self, piece: Piece) -> None:
        out = piece.output
        for message in out.messages:
            if message["topic"] == "graph":
                self._weights = message["weights"]
            elif message.get("event") == "gap":
                self.gaps.append(len(self.samples) + max(0, message["index"] - piece.index))
        signal = out.signal if out.recorded_signal is None else out.recorded_signal
        self.samples.append(piece.samples)
        if self.two_sided and not self._is_eeg:
            self._bounds.append(out.error_bound)
        self._signal.append(signal.astype(np.float32))
        self.status.append(out.status if out.recorded_status is None else out.recorded_status)

    def finish(self) -> None:
        live, self.status = self.status, Tape(self.status.path.with_name("final"))
        for span, own in windows(len(live), self._size, round(MARGIN_S * self.stream.rate)):
            signal, status = self._signal[span].astype(float), live[span]
            if status.any():
                if self.two_sided and not self._is_eeg:
                    meet_backward_repair(signal, status, self._bounds[span], self.stream.rate)
                if self.two_sided:
                    solve(signal, status, self._weights)
                if self._is_eeg:
                    self._undo_filter(signal, status, span, own)
            self._estimates.append(signal[own].astype(np.float32))
            self.status.append(status[own])

    def _undo_filter(self, signal: Floats, status: NDArray[Any], span: slice, own: slice) -> None:
        """Estimates are band-passed: they lag, and lack the electrode's offset and drift."""
        raw, reach = self.samples[span], max(1, round(LEVEL_S * self.stream.rate))
        for i in np.flatnonzero(status.any(axis=0)):
            signal[:, i] = np.nan_to_num(signal[:, i])
            if len(self._sections):
                signal[::-1, i] = sosfilt(self._sections, signal[::-1, i])
            rest = raw[:, self.stream.columns[i, 0]] * self.stream.scales[i] - signal[:, i]
            measured = status[:, i] == Status.MEASURED
            for edge in np.flatnonzero(np.diff(measured)) + 1:
                near = (
                    slice(edge, edge + reach)
                    if measured[edge]
                    else slice(max(0, edge - reach), edge)
                )
                if own.start <= edge < own.stop:
                    level = float(np.median(rest[near][measured[near]]))
                    self._levels[i].append((span.start + edge, level))

    def mended(self, span: slice) -> Floats:
        """What is unavailable stays as it was recorded, but for markers, where it is NaN."""
        rows, status, stream = self.samples[span].astype(float), self.status[span], self.stream
        if not status.any():
            return rows
        estimates, places = self._estimates[span], np.arange(*span.indices(len(self.samples)))
        for i in np.flatnonzero(status.any(axis=0)):
            values = estimates[:, i].reshape(len(rows), -1).astype(float)
            if self._levels[i]:
                values += np.interp(places, *np.transpose(self._levels[i]))[:, None]
            replaced = status[:, i] == Status.REPAIRED if self._is_eeg else status[:, i] > 0
            rows[np.ix_(replaced, stream.columns[i])] = values[replaced] / stream.scales[i]
        return rows

    def stretches(self) -> Iterator[Stretch]:
        """Each run of one sensor's samples that were repaired, or unavailable."""
        n, length = len(self.stream.sensors), len(self.status)
        since, before = np.zeros(n, int), np.zeros((1, n), np.uint8)
        for span, _ in windows(length, self._size):
            closing = np.zeros((int(span.stop == length), n), np.uint8)
            rows = np.vstack([before, self.status[span], closing])
            for t, i in np.argwhere(rows[1:] != rows[:-1]).tolist():
                if rows[t, i]:
                    yield Stretch(i, Status(rows[t, i]), since.item(i), span.start + t)
                since[i] = span.start + t
            before = rows[-1:]
