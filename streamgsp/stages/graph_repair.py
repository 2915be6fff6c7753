"""Fills faulty sensors from their neighbours on the graph."""

import numpy as np

from streamgsp.arrays import Codes, Flags
from streamgsp.gaussian import Conditional
from streamgsp.jit import kernel
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Status


class _OnGraph(Stage):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._graph = context.graph
        self._harmonic = Conditional.harmonic(context.graph.laplacian)

    def _begin(self, block: Block) -> None:
        if self._graph is not self.context.graph:
            self._graph = self.context.graph
            self._harmonic = Conditional.harmonic(self._graph.laplacian)
        block.status = np.zeros(block.faults.shape, np.uint8)
        block.complete = True
        if block.faulty:
            block.complete = _judge(block.faults, self.context.anchored, block.status)


@kernel
def _judge(faults: Codes, anchored: Flags, status: Codes) -> bool:
    unavailable = 0
    for t in range(len(faults)):
        measured = 0
        for i in range(len(anchored)):
            measured += faults[t, i] == 0
        for i in range(len(anchored)):
            lost = (faults[t, i] > 0) & ~(anchored[i] & (measured > 0))
            status[t, i] = (faults[t, i] > 0) + lost
            unavailable += lost
    return not unavailable


class GraphRepair(_OnGraph):
    kinds = ("eeg",)

    def process(self, block: Block) -> None:
        self._begin(block)
        if block.faulty:
            self._harmonic.fill(block.signal, block.faults)
        if not block.complete:
            block.signal[block.status == Status.UNAVAILABLE] = np.nan


class MarkerGraphRepair(_OnGraph):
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
