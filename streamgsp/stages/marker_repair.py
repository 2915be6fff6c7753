"""Markers: estimates of those that are hidden."""

import numpy as np

from streamgsp.stages.base import Block
from streamgsp.stages.context import Context
from streamgsp.stages.graph_repair import _OnGraph
from streamgsp.status import Status


class MarkerRepair(_OnGraph):
    kinds = ("markers",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.interrupt()

    def interrupt(self) -> None:
        self._last = np.full((len(self.context.stream.sensors), 3), np.nan)

    def process(self, block: Block) -> None:
        """A hidden marker moves on with the velocity of its neighbours."""
        self._begin(block)
        for t in range(len(block.signal)) if block.faulty else ():
            frame, hidden = block.signal[t], block.faults[t] > 0
            frame[hidden] = np.nan
            step = np.ascontiguousarray((frame - self._last).T)
            self._harmonic.fill(step, np.isnan(step))
            frame[hidden] = (self._last + step.T)[hidden]
            block.status[t, np.isnan(frame[:, 0])] = Status.UNAVAILABLE
            frame[block.status[t] == Status.UNAVAILABLE] = np.nan
            self._last = frame
            block.complete = False
        self._last = block.signal[-1].copy()
