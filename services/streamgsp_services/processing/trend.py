"""The topic `trend`: the per-sample results, summed up once a second for displays."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.jit import kernel
from streamgsp.stages.base import Block
from streamgsp.stages.context import Message


class Trend:
    def __init__(self, rate: float) -> None:
        self._second = max(1, round(rate))
        self._count = 0
        self._segment = -1
        self._sums = np.zeros(0)
        _add(np.zeros((1, 1)), np.zeros(1), np.zeros(1), np.zeros(3))  # loads the kernel

    def add(self, block: Block) -> Message | None:
        """A message when the block completes a second."""
        gft = block.gft
        if gft.ndim == 3:
            gft = np.linalg.norm(gft, axis=2)
        if block.segment != self._segment:
            self._segment, self._count, self._sums = block.segment, 0, np.zeros(2 + gft.shape[1])
        _add(np.ascontiguousarray(gft), block.smoothness, block.coverage, self._sums)
        self._count += len(gft)
        end = block.index + len(gft)
        if end // self._second == block.index // self._second:
            return None
        means, self._count = self._sums / self._count, 0
        self._sums[:] = 0
        return {
            "topic": "trend",
            "index": end - 1,
            "time": block.times.item(-1),
            "model": block.model,
            "smoothness": means.item(0),
            "coverage": means.item(1),
            "gft_power": means[2:].astype(np.float32),
        }


@kernel
def _add(gft: Floats, smoothness: Floats, coverage: Floats, sums: Floats) -> None:
    for t in range(len(gft)):
        sums[0] += smoothness[t]
        sums[1] += coverage[t]
        for k in range(gft.shape[1]):
            sums[2 + k] += gft[t, k] ** 2
