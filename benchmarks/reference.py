"""Checks results against SciPy and NumPy, so that a fast wrong system cannot win."""

import numpy as np
from scipy.signal import butter, sosfilt

from job import BAND_HZ, ORDER, Results

TOLERANCE = 1e-4
SETTLING_S = 6.0  # after this long, it no longer matters how the band-pass started


def band_pass(samples: np.ndarray, rate_hz: float) -> np.ndarray:
    sections = butter(ORDER, BAND_HZ, "bandpass", fs=rate_hz, output="sos")
    return sosfilt(sections, samples, axis=0)


def relative_error(found: Results, expected: Results) -> float:
    """The worst error in any column, as a share of that column's peak."""
    # The sign of a mode is arbitrary, but it must not change from sample to sample.
    signs = np.sign(np.sum(found.gft * expected.gft, axis=0))
    pairs = zip(found._replace(gft=signs * found.gft), expected, strict=True)
    return np.max([np.max(abs(got - true).max(0) / abs(true).max(0)) for got, true in pairs])


def require_agreement(system: str, error: float) -> None:
    if not error <= TOLERANCE:  # NaN fails too
        raise SystemExit(
            f"{system} differs from the reference by {error:.1e}, more than {TOLERANCE:.0e}. "
            "Its speed means nothing until its results are right."
        )
