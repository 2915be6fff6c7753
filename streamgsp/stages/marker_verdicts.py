"""Markers: verdicts on those that are frozen, have jumped, are ghosts or have swapped labels."""

from typing import Any

import numpy as np

from streamgsp.repair.markers.verdicts import Judge
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context


class MarkerVerdicts(Stage):
    """Reads `signal`. Adds to `faults`, and says when too many markers are suspect to tell."""

    kinds = ("markers",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._judge = Judge(len(context.stream.sensors), context.stream.rate)
        self._disturbed = np.zeros(context.longest_block, bool)
        self._active = False

    @classmethod
    def wanted(cls, context: Context) -> bool:
        return super().wanted(context) and context.config.repair.detect

    def process(self, block: Block) -> None:
        faulty, changed = self._judge.judge(
            block.signal, block.faults, self.context.vouched, self._disturbed
        )
        block.faulty |= faulty
        for t in range(len(block.faults)) if changed else ():
            if self._disturbed[t] != self._active:
                self._active = not self._active
                self.context.event("disturbed", block.index + t, active=self._active)

    def interrupt(self) -> None:
        self._judge.interrupt()

    def describe_sensors(self) -> dict[str, list[Any]]:
        shares = self._judge.quality.round(3).tolist()
        return {"quality": [None if np.isnan(share) else share for share in shares]}
