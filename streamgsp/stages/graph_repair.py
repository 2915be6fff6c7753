"""Fills faulty sensors from their neighbours on the graph."""

import numpy as np

from streamgsp.gaussian import Conditional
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
            hidden = block.faults > 0
            self._hidden = hidden
            usable = self.context.anchored & (~hidden).any(axis=1, keepdims=True)
            block.status[hidden] = Status.UNAVAILABLE
            block.status[hidden & usable] = Status.REPAIRED


class GraphRepair(_OnGraph):
    kinds = ("eeg",)

    def process(self, block: Block) -> None:
        self._begin(block)
        if block.faulty:
            self._harmonic.fill(block.signal, self._hidden)
            block.signal[block.status == Status.UNAVAILABLE] = np.nan
            block.complete = False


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
            frame, hidden = block.signal[t], self._hidden[t]
            frame[hidden] = np.nan
            step = np.ascontiguousarray((frame - self._last).T)
            self._harmonic.fill(step, np.isnan(step))
            frame[hidden] = (self._last + step.T)[hidden]
            block.status[t, np.isnan(frame[:, 0])] = Status.UNAVAILABLE
            frame[block.status[t] == Status.UNAVAILABLE] = np.nan
            self._last = frame
            block.complete = False
        self._last = block.signal[-1].copy()
