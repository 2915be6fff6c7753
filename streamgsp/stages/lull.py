"""Anesthesia: notices at once when all channels fall together."""

import numpy as np

from streamgsp.arrays import Codes, Floats
from streamgsp.jit import kernel
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context

TICK_S = 0.25
MOSTLY = 0.7
"""The share of a channel's samples that must be small. Heartbeats take the rest."""
ALIVE_UV = 0.02


class Lull(Stage):
    """Reads `signal`. Sets `context.suppressed`, under which nothing is learned or judged."""

    @classmethod
    def wanted(cls, context: Context) -> bool:
        return context.stream.kind == "eeg" and bool(context.config.anesthesia)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        assert context.config.anesthesia
        self.period = context.samples(TICK_S)
        self._limit = 0.6 * context.config.anesthesia.suppression_uv
        self._counts = np.zeros((2, len(context.stream.sensors)))
        context.suppressed = False

    def process(self, block: Block) -> None:
        _count(block.signal, block.faults, self._limit, self._counts)

    def ask(self) -> None:
        seen, small = self._counts
        quiet = np.count_nonzero((small > MOSTLY * seen) & (seen > 1))
        self.context.suppressed = bool(3 * quiet > 2 * np.count_nonzero(seen > 1))
        self._counts *= 0.3


@kernel
def _count(signal: Floats, faults: Codes, limit: float, counts: Floats) -> None:
    for t in range(len(signal)):
        for i in range(signal.shape[1]):
            if not faults[t, i]:
                counts[0, i] += 1
                counts[1, i] += ALIVE_UV < abs(signal[t, i]) < limit
