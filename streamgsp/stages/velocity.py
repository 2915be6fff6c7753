"""Markers: velocity, on which the graph transforms act. On positions they would measure shape."""

import numpy as np

from streamgsp.arrays import Codes, Floats
from streamgsp.jit import kernel
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Status


class Velocity(Stage):
    """Reads `signal` and `status`. Writes `velocity` in mm/s, NaN where there is none."""

    kinds = ("markers",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.interrupt()

    def interrupt(self) -> None:
        n = len(self.context.stream.sensors)
        self._position, self._velocity = np.full((2, n, 3), np.nan)
        self._status = np.zeros(n, np.uint8)

    def process(self, block: Block) -> None:
        block.velocity = np.empty_like(block.signal)
        block.complete = _differentiate(
            block.signal,
            block.status,
            self.context.stream.rate,
            self._position,
            self._velocity,
            self._status,
            block.velocity,
        )


@kernel
def _differentiate(
    signal: Floats,
    status: Codes,
    rate: float,
    last_position: Floats,
    last_velocity: Floats,
    last_status: Codes,
    velocity: Floats,
) -> bool:
    complete = True
    for t in range(len(signal)):
        for m in range(signal.shape[1]):
            # The step from an estimate back to a measurement is no movement.
            returns = last_status[m] == Status.REPAIRED and status[t, m] == Status.MEASURED
            for axis in range(3):
                if not returns:
                    last_velocity[m, axis] = (signal[t, m, axis] - last_position[m, axis]) * rate
                velocity[t, m, axis] = last_velocity[m, axis]
                last_position[m, axis] = signal[t, m, axis]
            last_status[m] = status[t, m]
            complete &= not np.isnan(velocity[t, m, 0])
    return complete
