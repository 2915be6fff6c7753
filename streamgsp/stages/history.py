"""The recent past, kept for the slow lane to learn from."""

import numpy as np

from streamgsp.arrays import Codes, Floats
from streamgsp.jit import kernel
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context
from streamgsp.status import Fault

FIT_EVERY_S = 5.0
KEPT_PER_FIT = float(np.exp(-FIT_EVERY_S / 120))
"""The models of electrodes forget in two minutes."""
LOUDEST_EEG_ROW = 9.0
"""In median rows. An artefact must not outweigh minutes of signal."""
HINDSIGHT_S = 1.0
"""Learning runs this far behind, because a fault begins before its verdict."""
ENOUGH_HZ = 122
"""Faster streams are thinned to no less than this rate: more rows would say the same again."""


class History:
    """Collects rows between fits. Each row is handed over once, a second after it came."""

    def __init__(self, context: Context, row_shape: tuple[int, ...]) -> None:
        self.period = context.samples(FIT_EVERY_S)
        self.stride = max(1, int(context.stream.rate // ENOUGH_HZ))
        self._hindsight = max(1, context.samples(HINDSIGHT_S) // self.stride)
        capacity = self.period // self.stride + 2 * self._hindsight + 2
        self._rows = np.empty((capacity, *row_shape))
        self._flat_rows = self._rows.reshape(capacity, -1)
        self._faults = np.empty((capacity, len(context.stream.sensors)), np.uint8)
        self._count = 0
        self._context = context
        self.is_awaited = False
        """Whether a fit of what was taken still counts. A command may have overtaken it."""

    def add(self, index: int, rows: Floats, faults: Codes) -> None:
        if (skip := -index % self.stride) < len(rows):
            if self._context.suppressed:  # amplifier noise says nothing of the head
                faults = np.maximum(faults, np.uint8(Fault.MISSING))
            flat = rows if rows.ndim == 2 else rows.reshape(len(rows), -1)
            self._count = _append(
                flat, faults, skip, self.stride, self._flat_rows, self._faults, self._count
            )

    def interrupt(self) -> None:
        """Leave an empty row, so that nothing is differenced across a gap."""
        if self._count < len(self._rows):
            self._faults[self._count] = Fault.MISSING
            self._rows[self._count] = 0
            self._count += 1

    def clear(self) -> None:
        self._count, self.is_awaited = 0, False

    def take(self) -> Values | None:
        """The arguments of `trusted`, if there are rows that are old enough."""
        count, kept = self._count, self._hindsight
        if count <= kept:
            return None
        window = {"rows": self._rows[: count - kept].copy(), "faults": self._faults[:count].copy()}
        self._rows[:kept] = self._rows[count - kept : count]
        self._faults[:kept] = self._faults[count - kept : count]
        self._count, self.is_awaited = kept, True
        return window


def trusted(rows: Floats, faults: Codes) -> Floats:
    """The rows with NaN wherever a sensor was not measured, or was about to get a verdict.

    Their second axis is the sensors. `faults` goes on for a second after them.
    """
    if not faults.any():
        return rows
    n = len(rows)
    verdicts = np.cumsum(faults > Fault.SETTLING, axis=0)
    suspect = (faults[:n] != Fault.NONE) | (verdicts[len(faults) - n :] > verdicts[:n])
    rows = rows.copy()
    rows[suspect] = np.nan
    return rows


@kernel
def _append(
    rows: Floats,
    faults: Codes,
    skip: int,
    stride: int,
    kept_rows: Floats,
    kept_faults: Codes,
    count: int,
) -> int:
    for t in range(skip, len(rows), stride):
        if count == len(kept_rows):
            break
        for i in range(rows.shape[1]):
            kept_rows[count, i] = rows[t, i]
        for i in range(faults.shape[1]):
            kept_faults[count, i] = faults[t, i]
        count += 1
    return count
