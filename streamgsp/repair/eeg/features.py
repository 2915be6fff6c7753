"""What a working electrode offers to the repair of another: its value and its recent change."""

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.status import Fault

LEVEL_S = 0.5


class Features:
    """Each sensor's value, and how far it has moved over one and over two steps."""

    count = 3

    def __init__(self, n_sensors: int, step: int) -> None:
        self._past = np.zeros((2 * step, n_sensors))
        self._wait = np.zeros(n_sensors, np.int64)

    def restart(self) -> None:
        """The filters start again from rest, so the past was zero."""
        self._past[:] = self._wait[:] = 0

    def of(self, index: int, signal: Floats, faults: Codes) -> tuple[Floats, Codes]:
        """(n, 3 × sensors) features, and faults that last while a feature holds a bad value."""
        n, sensors = signal.shape
        features, unusable = np.empty((n, 3 * sensors)), np.empty((n, sensors), np.uint8)
        _features(index, signal, faults, self._past, self._wait, features, unusable)
        return features, unusable


class Levels:
    """Each sensor's slow mean, for a signal that has no high-pass. Neighbours do not share it."""

    def __init__(self, n_sensors: int, rate: float) -> None:
        self._level = np.full(n_sensors, np.nan)
        self._fading = 1 / max(1, LEVEL_S * rate)

    def of(self, signal: Floats, faults: Codes) -> Floats:
        levels = np.empty_like(signal)
        _follow(signal, faults, self._fading, self._level, levels)
        return levels


@kernel
def _features(
    index: int,
    signal: Floats,
    faults: Codes,
    past: Floats,
    wait: Integers,
    features: Floats,
    unusable: Codes,
) -> None:
    span = len(past)
    for t in range(len(signal)):
        oldest, middle = past[(index + t) % span], past[(index + t + span // 2) % span]
        for i in range(signal.shape[1]):
            x = signal[t, i]
            features[t, 3 * i] = x
            features[t, 3 * i + 1] = x - middle[i]
            features[t, 3 * i + 2] = x - oldest[i]
            oldest[i] = x
        for i in range(signal.shape[1]):
            unusable[t, i] = faults[t, i] if faults[t, i] else Fault.SETTLING * (wait[i] > 0)
            wait[i] = span if faults[t, i] else wait[i] - 1


@kernel
def _follow(signal: Floats, faults: Codes, fading: float, level: Floats, levels: Floats) -> None:
    for t in range(len(signal)):
        for i in range(len(level)):
            if not faults[t, i]:
                step = signal[t, i] - level[i]
                level[i] = signal[t, i] if np.isnan(step) else level[i] + fading * step
            levels[t, i] = 0 if np.isnan(level[i]) else level[i]
