"""The envelope of a band of one channel, with little delay."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.feedback import design
from streamgsp.feedback.design import Band, Path
from streamgsp.feedback.streaming import BandPower, Thinner, stride_for
from streamgsp.numerics.temporal import CausalFilter

LONGEST_DELAY_S = 2.0
SHORTEST_BASELINE_S = 10.0
HIGH_PASS_HZ = 1.0


class Envelope:
    """Gives, for each sample, the band's amplitude `delay` seconds earlier.

    As constructed it is the complex FIR, which needs no baseline. `fit` is more accurate.

    >>> alpha = 20 * np.sin(2 * np.pi * 10 * np.arange(2500) / 250)
    >>> baseline = np.random.default_rng(0).normal(alpha, 2)
    >>> round(Envelope.fit(baseline, 250).process(alpha)[-1])
    20
    """

    def __init__(self, rate: float, band: Band = (8, 12), delay: float = 0.05) -> None:
        from scipy.signal import butter

        if not 0 < rate < np.inf:
            raise InputError(f"`rate` is {rate}. Give the sampling rate in Hz, above 0.")
        if not 0 <= delay <= LONGEST_DELAY_S:
            raise InputError(f"`delay` is {delay}. Give seconds, from 0 to {LONGEST_DELAY_S:g}.")
        self.rate, self.band, self.delay = rate, band, delay
        design.check_band(band, Path(np.empty((0, 6)), rate, stride_for(rate)), "`band`")
        # No filter this short rejects an amplifier's offset by itself.
        sections = butter(2, min(HIGH_PASS_HZ, band[0]), "highpass", fs=rate, output="sos")
        self._path = Path(sections, rate, stride_for(rate))
        self._taps = design.taps(band, delay, self._path)
        self.reset()

    @classmethod
    def fit(
        cls, baseline: ArrayLike, rate: float, band: Band = (8, 12), delay: float = 0.05
    ) -> Self:
        """Fitted to at least 10 s of one person's raw channel. NaN is missing."""
        envelope, column = cls(rate, band, delay), _column(baseline)
        present = column[np.isfinite(column)]
        if len(present) < SHORTEST_BASELINE_S * rate:
            raise InputError(
                f"The baseline holds {len(present) / rate:.1f} s of samples. Record at least "
                f"{SHORTEST_BASELINE_S:g} s, and better 30."
            )
        if not np.ptp(present):
            raise InputError("The baseline is flat. Check the electrode, and record it again.")
        rows, faults, _ = envelope._filter.process(column)
        rows = envelope._thinner.down(np.where(faults, np.nan, rows))
        power = design.spectrum(rows, envelope._path)
        envelope._taps = design.taps(band, delay, envelope._path, power)
        envelope.reset()
        return envelope

    def reset(self) -> None:
        """Forget the samples so far."""
        self._filter = CausalFilter(self._path.sections, np.zeros(1, int), np.ones(1), self.rate)
        self._thinner = Thinner(self._path.stride)
        self._power = BandPower(np.ones((1, 1)), self._taps)

    def process(self, x: ArrayLike) -> Floats:
        """In the unit of `x`, and NaN where `x` is missing."""
        column = _column(x)
        rows = self._thinner.down(self._filter.process(column)[0])
        envelope = np.sqrt(self._thinner.up(self._power.process(rows)))
        return np.where(np.isfinite(column[:, 0]), envelope, np.nan)


def _column(samples: ArrayLike) -> Floats:
    values = np.array(samples, float)
    if values.shape[1:] not in ((), (1,)):
        raise InputError(f"An envelope takes one channel, of shape (n,), not {values.shape}.")
    return values.reshape(-1, 1)
