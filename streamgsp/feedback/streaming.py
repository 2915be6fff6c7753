"""The parts that features are made of. Each keeps its state from one chunk to the next."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.jit import kernel

ENOUGH_HZ = 256


def stride_for(rate: float) -> int:
    """Faster streams are averaged down, so that a filter's cost does not grow with the rate."""
    return max(1, int(rate // ENOUGH_HZ))


def forgetting(seconds: float, rate: float) -> float:
    """The weight of the newest sample in an exponential mean with this time constant."""
    return float(-np.expm1(-1 / (seconds * rate))) if seconds else 1.0


class BandPower:
    """The power of filtered spatial projections, summed. Missing values count as zero."""

    def __init__(self, spatial: Floats, taps: Floats, newest: float = 1.0) -> None:
        """`spatial` is (projections, sensors), and `newest` smooths as in `forgetting`."""
        past = np.zeros((len(spatial), 2 * taps.shape[1]))
        self._arguments = np.array(spatial), np.array(taps), newest, past, np.zeros(2)

    def process(self, rows: Floats) -> Floats:
        power = np.empty(len(rows))
        _band_power(rows, *self._arguments, power)
        return power


class Thinner:
    """Averages each `stride` rows into one, and spreads the results over the rows again."""

    def __init__(self, stride: int) -> None:
        self._stride = stride
        self._left: Floats | None = None
        self._held: Floats | None = None
        self._places = np.zeros(0, int)

    def down(self, rows: Floats) -> Floats:
        if self._stride == 1:
            return rows
        joined = rows if self._left is None else np.concatenate([self._left, rows])
        whole = len(joined) // self._stride
        self._left = joined[whole * self._stride :]
        self._places = np.arange(len(joined) - len(rows) + 1, len(joined) + 1) // self._stride
        return joined[: whole * self._stride].reshape(whole, self._stride, rows.shape[1]).mean(1)

    def up(self, results: Floats) -> Floats:
        """The newest result at each of the rows that `down` was last given."""
        if self._stride == 1:
            return results
        held = np.zeros((1, *results.shape[1:])) if self._held is None else self._held
        joined = np.concatenate([held, results])
        self._held = joined[-1:]
        return joined[self._places]


@kernel
def _band_power(
    rows: Floats,
    spatial: Floats,
    taps: Floats,
    newest: float,
    past: Floats,
    state: Floats,
    power: Floats,
) -> None:
    # Each value is stored twice, so that the latest `length` always lie side by side.
    length, head, mean = taps.shape[1], int(state[0]), state[1]
    real, imaginary = taps[0], taps[1]
    for t in range(len(rows)):
        head = (head - 1) % length
        total = 0.0
        for k in range(len(spatial)):
            x = 0.0
            for i in range(rows.shape[1]):
                x += 0.0 if np.isnan(rows[t, i]) else spatial[k, i] * rows[t, i]
            past[k, head] = past[k, head + length] = x
            recent = past[k, head:]
            a = b = 0.0
            for lag in range(length):
                a += real[lag] * recent[lag]
                b += imaginary[lag] * recent[lag]
            total += a * a + b * b
        mean += newest * (total - mean)
        power[t] = mean
    state[0], state[1] = head, mean
