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
        block.error_bound = np.zeros(block.faults.shape, np.float32)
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
