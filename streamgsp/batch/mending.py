"""A recording as it was recorded, with estimates in place of what was not measured."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.signal import sosfilt

from streamgsp.arrays import Floats
from streamgsp.batch.tape import Tape, windows
from streamgsp.config import Config
from streamgsp.numerics.runs import runs
from streamgsp.pipeline import Pipeline
from streamgsp.repair import interpolate
from streamgsp.rerun import Piece
from streamgsp.stages.bandpass import sections
from streamgsp.status import Status
from streamgsp.stream import Stream

WINDOW_VALUES = 2**19
MARGIN_S = 8
LEVEL_S = 0.25
"""An electrode's level is taken over this long, on each side of a repair."""
SOLVERS_SHARE = {"eeg": 0.5, "markers": 0.0}
"""Where there is a live estimate too. For markers that is better: it turns with the body."""
HALF_A_STEP = np.array([15, -10, 3]) / 8


class Stretch(NamedTuple):
    sensor: int
    status: Status
    start: int
    stop: int


class Mender:
    """Takes a stream's pieces, and then gives `mended` rows of all channels in their own units."""

    def __init__(self, stream: Stream, config: Config, scratch: Path, two_sided: bool) -> None:
        self.stream, self.two_sided = stream, two_sided
        self.samples, self.status, self._signal, self._estimates = (
            Tape(scratch / name) for name in ("samples", "status", "signal", "estimates")
        )
        self.gaps: list[int] = []
        """The first sample after each."""
        self._is_eeg = stream.kind == "eeg"
        self._sections = sections(config.eeg, stream) if self._is_eeg else np.empty((0, 6))
        self._as_recorded: Pipeline | None = None
        if self._is_eeg and config.eeg.reference != "recorded":
            settings = config.updated(eeg={"reference": "recorded"})
            self._as_recorded = Pipeline(stream, settings.model_dump(include={"eeg", "repair"}))
        self._size = WINDOW_VALUES // stream.columns.size
        self._levels: list[list[tuple[int, float]]] = [[] for _ in stream.sensors]

    def add(self, piece: Piece) -> None:
        out = piece.output
        for message in out.messages:
            if message["topic"] == "graph":
                self._weights = message["weights"]
            elif message.get("event") == "gap":
                self.gaps.append(len(self.samples) + max(0, message["index"] - piece.index))
        if self._as_recorded:
            out = self._as_recorded.process(piece.samples, piece.times)
        self.samples.append(piece.samples)
        self._signal.append(out.signal.astype(np.float32))
        self.status.append(out.status)

    def finish(self) -> None:
        live, self.status = self.status, Tape(self.status.path.with_name("final"))
        for span, own in windows(len(live), self._size, round(MARGIN_S * self.stream.rate)):
            signal, status = self._signal[span].astype(float), live[span]
            if status.any():
                if self.two_sided:
                    self._fill_from_both_sides(signal, status)
                if self._is_eeg:
                    self._undo_filter(signal, status, span, own)
            self._estimates.append(signal[own].astype(np.float32))
            self.status.append(status[own])

    def _fill_from_both_sides(self, signal: Floats, status: NDArray[Any]) -> None:
        """Of a sensor that is hardly seen here, the solver knows nothing."""
        holes = (status != Status.MEASURED) & (np.mean(status == Status.MEASURED, axis=0) > 0.25)
        holed = signal.copy()
        holed[holes] = np.nan
        filled = interpolate(holed, self._weights)
        holes &= np.isfinite(np.atleast_3d(filled)).all(axis=2)
        holes &= np.sum(status == Status.MEASURED, axis=1, keepdims=True) >= status.shape[1] / 3
        live, share = signal[holes], SOLVERS_SHARE[self.stream.kind]
        signal[holes] = np.where(
            np.isnan(live), filled[holes], live + share * (filled[holes] - live)
        )
        status[holes] = Status.REPAIRED
        if not self._is_eeg:
            for marker in np.flatnonzero(holes.any(axis=0)):
                _bend(signal[:, marker], status[:, marker])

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


def _bend(path: Floats, status: NDArray[Any]) -> None:
    """A marker enters a gap without a jump. Spread over the gap what it misses at the far end."""
    for start, stop in runs(status == Status.REPAIRED):
        if (
            start
            and stop - start > 2
            and stop + 3 <= len(path)
            and not status[stop : stop + 3].any()
        ):
            # Each side's parabola, carried to the middle.
            miss = HALF_A_STEP @ (path[stop : stop + 3] - path[stop - 3 : stop][::-1])
            path[start:stop] += np.linspace(0, 1, stop - start)[:, None] * miss
