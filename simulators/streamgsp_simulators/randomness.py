"""Seeded random signals without end."""

from collections.abc import Iterator

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError


def check_seed(seed: int) -> None:
    if seed < 0:
        raise InputError(f"The seed is {seed}. Use a whole number from 0 up.")


def coloured_noise(rng: np.random.Generator, amplitudes: Floats) -> Iterator[Floats]:
    """Gaussian noise of unit variance, in (n, sources) blocks that join smoothly.

    `amplitudes` is (n + 1, sources): each source's spectrum from 0 Hz to half the rate.
    """
    n = len(amplitudes) - 1
    gains = amplitudes / np.sqrt(np.trapezoid(amplitudes**2, axis=0) / n)
    # The squares of this window's halves sum to one, so that a cross-fade keeps the variance.
    window = np.sin(np.pi / 2 * np.sin(np.pi * (np.arange(2 * n) + 0.5) / (2 * n)) ** 2)

    def burst() -> Floats:
        white = np.fft.rfft(rng.standard_normal((2 * n, gains.shape[1])), axis=0)
        return window[:, None] * np.fft.irfft(gains * white, axis=0)

    fading = burst()
    while True:
        rising = burst()
        yield fading[n:] + rising[:n]
        fading = rising


class Drift:
    """Smooth curves between -1 and 1 that never repeat, as sums of unrelated sines."""

    _SINES = 3

    def __init__(self, rng: np.random.Generator, curves: int, around_hz: float) -> None:
        self._frequencies_hz = around_hz * rng.uniform(0.4, 1.6, (self._SINES, curves, 1))
        self._phases = rng.random((self._SINES, curves, 1))

    def __call__(self, times_s: Floats) -> Floats:
        """The (curves, times) values."""
        return np.sin(2 * np.pi * (self._frequencies_hz * times_s + self._phases)).mean(axis=0)
