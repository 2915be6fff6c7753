"""Tells how much is measured, and when a sensor's state changes."""

from typing import Any, ClassVar

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.numerics.small import differs
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Fault, Status

RECOVERED_S = 0.5
"""A sensor is reported well after this long without a fault, so that flicker is one event."""


class SensorReport(Stage):
    """Reads `faults` and `status`. Writes `coverage`, and `sensor` events."""

    topics: ClassVar = {"signal": ("signal", "status", "error_bound")}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        n = len(context.stream.sensors)
        self._patience = context.samples(RECOVERED_S)
        self._reported = np.zeros(n, np.uint8)
        self._calm = np.zeros(n, np.int64)
        self._changes = np.zeros((context.longest_block, n), np.uint8)
        self._latest = np.full((1, n), Status.UNAVAILABLE, np.uint8)

    def process(self, block: Block) -> None:
        block.coverage = np.empty(len(block.faults))
        self._latest = block.status
        if not _track(
            block.faults, self._patience, self._reported, self._calm, block.coverage, self._changes
        ):
            return
        changes = self._changes[: len(block.faults)]
        for t, sensor in np.argwhere(changes).tolist():
            fault = int(changes[t, sensor]) - 1
            changes[t, sensor] = 0
            self.context.event(
                "sensor",
                block.index + t,
                sensor=self.context.stream.sensors[sensor],
                state="bad" if fault else "good",
                reason=Fault(fault).reason,
            )

    def describe_sensors(self) -> dict[str, list[Any]]:
        places = self.context.stream.positions
        return {
            "position": [place.tolist() if np.isfinite(place).all() else None for place in places],
            "status": [Status(status).name.lower() for status in self._latest[-1].tolist()],
            "reason": [Fault(fault).reason for fault in self._reported.tolist()],
        }


@kernel
def _track(
    faults: Codes, patience: int, reported: Codes, calm: Integers, coverage: Floats, changes: Codes
) -> bool:
    """Where a sensor changes, `changes` gets one more than its new fault."""
    changed = False
    n, noted = faults.shape[1], 1
    for t in range(len(faults)):
        if not noted and not differs(faults[t], faults[t - 1]):
            coverage[t] = coverage[t - 1]
            continue
        faulty = noted = 0
        for i in range(n):
            faulty += faults[t, i] > 0
            noted += (faults[t, i] != reported[i]) | (calm[i] > 0)
        coverage[t] = (n - faulty) / n
        for i in range(n if noted else 0):
            fault = faults[t, i]
            calm[i] = calm[i] + 1 if reported[i] and not fault else 0
            # Settling belongs to the dropout before it.
            if fault == reported[i] or fault == Fault.SETTLING or 0 < calm[i] < patience:
                continue
            reported[i], calm[i] = fault, 0
            changes[t, i], changed = fault + 1, True
    return changed
