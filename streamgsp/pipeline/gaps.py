"""Finds gaps in raw time stamps, and tells them from a sender's jitter."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.jit import kernel

LATE_S = 0.1
"""With uneven stamps, a sample must be at least this late to begin a gap."""
BACKWARDS_S = 0.5
"""Batched stamps overlap a little. A longer step back is a jump of the clock."""
JITTER_MEMORY_S = 30.0

_LAST, _JITTER, _EARLY, _EVEN = range(4)


class GapFinder:
    """Stamps that have ticked evenly show even one lost sample. Others get the slack they need.

    A sender that batches its samples shows it by stamps that bunch up, which no gap causes.
    The longest recent bunch is how late its next sample may be.
    """

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._state = np.array([np.nan, 0, 0, 0])

    def follow(self, stamp: float | None) -> None:
        """Set the stamp before the next one, or say that it is unknown."""
        self._state[_LAST] = np.nan if stamp is None else stamp

    def scan(self, times: Floats) -> tuple[int, float]:
        """Consume stamps until the next gap.

        Returns how many, and the seconds missing before the first of them: 0 if none are,
        and negative if the clock went back.
        """
        return _scan(times, self._period, self._state)


@kernel
def _scan(times: Floats, period: float, state: Floats) -> tuple[int, float]:
    missing = 0.0
    for t in range(len(times)):
        step = times[t] - state[_LAST]
        if np.isfinite(step):
            late = step - period
            ticks = step / period
            on_the_tick = abs(ticks - np.rint(ticks)) < 0.005
            slack = max(LATE_S, 1.5 * period, 2 * state[_JITTER])
            skipped_ticks = on_the_tick and ticks > 1.5 and state[_EVEN] >= 16
            if skipped_ticks or late > slack or late < -max(BACKWARDS_S, slack):
                if t:
                    return t, missing
                missing = late
            else:
                state[_EVEN] = state[_EVEN] + 1 if on_the_tick and 0.5 < ticks < 1.5 else 0
                state[_EARLY] = min(state[_EARLY] - late, 1.0) if ticks < 0.25 else 0.0
                fading = 1 - period / JITTER_MEMORY_S
                state[_JITTER] = max(state[_JITTER] * fading, state[_EARLY])
        state[_LAST] = times[t] if np.isfinite(times[t]) else state[_LAST] + period
    return len(times), missing
