"""Markers: from the sender's columns to positions in millimetres."""

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Fault

FARTHEST_MM = 1e9


class Positions(Stage):
    """Reads `raw`. Writes `signal`, and `faults` where a marker is unseen.

    Senders say so with NaN, with an exact (0, 0, 0) or with a flag.
    """

    kinds = ("markers",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        stream = context.stream
        self._layout = np.array(stream.columns), np.array(stream.scales), np.array(stream.validity)

    def process(self, block: Block) -> None:
        shape = len(block.raw), len(self.context.stream.sensors)
        block.signal, block.faults = np.empty((*shape, 3)), np.zeros(shape, np.uint8)
        block.faulty = _gather(block.raw, *self._layout, block.signal, block.faults)


@kernel
def _gather(
    raw: Floats,
    columns: Integers,
    scales: Floats,
    validity: Integers,
    signal: Floats,
    faults: Codes,
) -> bool:
    faulty = False
    for t in range(len(raw)):
        for m in range(len(columns)):
            size = 0.0
            for axis in range(3):
                signal[t, m, axis] = raw[t, columns[m, axis]] * scales[m]
                size += abs(signal[t, m, axis])
            if not 0 < size < FARTHEST_MM or (validity[m] >= 0 and not raw[t, validity[m]] > 0):
                for axis in range(3):
                    signal[t, m, axis] = np.nan
                faults[t, m] = Fault.MISSING
                faulty = True
    return faulty
