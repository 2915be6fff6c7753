"""Matches what a subscriber received with what the source pushed, by the samples' stamps."""

import numpy as np

from job import Results
from reference import band_pass, relative_error, require_agreement
from source import PUSHES_PER_S
from systems import RELAY, System
from workload import Workload

SAME_STAMP_S = 1e-6


class Arrivals:
    """For every sample: when it was pushed, when its last result came, and those results.

    A sample that lacks a result is infinitely late, so losing samples never helps a system.
    """

    def __init__(
        self,
        system: System,
        workload: Workload,
        pushes: np.ndarray,
        frames: list[bytes],
        times: list[float],
    ) -> None:
        self._system, self._workload = system, workload
        chunk = workload.rate_hz // PUSHES_PER_S
        self.pushed = pushes.repeat(chunk)
        # LSL gives the push time to a chunk's last sample, and dates the others back.
        self._stamps = (pushes[:, None] - np.arange(chunk)[::-1] / workload.rate_hz).ravel()
        self._by_stamp = np.argsort(self._stamps)

        count = len(self.pushed)
        received = {field: np.full(count, np.inf) for field in system.fields}
        self._values: dict[str, np.ndarray] = {}
        for piece in system.decode(frames, times, len(workload.labels)):
            first = self._index_of(piece.stamp) - piece.stamped_row
            rows = slice(first, first + len(piece.values))
            if piece.field not in self._values:
                self._values[piece.field] = np.empty((count, piece.values.shape[1]), np.float32)
            self._values[piece.field][rows] = piece.values
            received[piece.field][rows] = piece.received
        self.received = np.max(list(received.values()), axis=0)

    def pushed_between(self, start: float, end: float) -> np.ndarray:
        return np.flatnonzero((self.pushed >= start) & (self.pushed < end))

    def check(self, indices: np.ndarray) -> float | None:
        """Require right results for these samples. Give the error, where the job is fixed."""
        system, workload = self._system, self._workload
        indices = indices[np.isfinite(self.received[indices])]
        if not len(indices):
            raise SystemExit(f"{system.title} gave no results for the last second of its run.")
        found = [self._values[field][indices] for field in system.fields]
        if system.learns:
            if not all(np.isfinite(values).all() for values in found):
                raise SystemExit(f"{system.title} gave results that are not finite.")
            return None
        sent = workload.samples.take(np.arange(indices[-1] + 1), axis=0, mode="wrap")
        if system is RELAY:
            error = abs(found[0] - sent[indices]).max() / abs(sent).max()
        else:
            gft, smoothness, filtered = found
            repaired = workload.job.repair(band_pass(sent, workload.rate_hz)[indices])
            expected = workload.job.transform(repaired)
            error = relative_error(Results(gft, smoothness.ravel(), filtered), expected)
        require_agreement(system.title, error)
        return float(error)

    def _index_of(self, stamp: float) -> int:
        rank = np.searchsorted(self._stamps, stamp, sorter=self._by_stamp)
        around = self._by_stamp[max(rank - 1, 0) : rank + 1]
        misses = abs(self._stamps[around] - stamp)
        if misses.min() > SAME_STAMP_S:
            raise SystemExit(f"{self._system.title} sent a stamp that the source never gave.")
        return around[misses.argmin()]
