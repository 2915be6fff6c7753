"""Causal filters whose output is a band's analytic signal, `delay` seconds ago.

Each is the least-squares fit to 2·exp(−iω·delay) on the band, and to zero elsewhere. The complex
FIR weights all frequencies alike. A fitted filter weights them by one person's spectrum, and so
spends its freedom where that person has power.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Flags, Floats
from streamgsp.errors import InputError

type Band = tuple[float, float]

FITTED_S, UNFITTED_S = 4.0, 1.0
"""The lengths of the filters, beyond their delay."""
SEGMENT_S = 3.0
GRID_S = 32.0
RIDGE = 1e-6
"""Assumed white noise, relative to the band. It bounds the gain where the baseline had no power."""
ALPHA = (7.0, 13.0)
NARROWEST_HZ = 1.0


@dataclass(frozen=True)
class Path:
    """What a signal has passed before the filter, which the filter undoes within its band."""

    sections: Floats
    source_rate: float
    stride: int = 1
    """So many samples are then averaged into one."""

    @property
    def rate(self) -> float:
        return self.source_rate / self.stride

    @property
    def grid(self) -> Floats:
        return np.fft.fftfreq(2 ** int(np.ceil(np.log2(GRID_S * self.rate))), 1 / self.rate)

    def response(self, hz: Floats) -> NDArray[Any]:
        back = np.exp(-2j * np.pi * hz / self.source_rate)
        # Each average is also held until the next, which delays it by as much again.
        response = np.polyval(np.full(self.stride, 1 / self.stride), back) ** 2
        for section in self.sections:
            response *= np.polyval(section[2::-1], back) / np.polyval(section[:2:-1], back)
        return response


def check_band(band: Band, path: Path, key: str) -> None:
    low, high = band
    if not (low > 0 and low + NARROWEST_HZ <= high < path.rate / 2):
        raise InputError(
            f"{key} is {low:g} to {high:g} Hz. It must be at least {NARROWEST_HZ:g} Hz wide, and "
            f"lie between 0 and {path.rate / 2:g} Hz, which is all that this rate can carry."
        )


def spectrum(rows: Floats, path: Path, clean: Flags | None = None) -> Floats:
    """The mean power of the columns on `path.grid`, by Welch's method. NaN counts as unclean."""
    from scipy.fft import fft, irfft, rfft

    length = min(round(SEGMENT_S * path.rate), len(rows))
    # The filter exploits every trough of the spectrum, so leakage must not fill them.
    window = np.kaiser(length, 12)[:, None]
    usable = np.isfinite(rows).all(axis=1) & (True if clean is None else clean)
    power = np.zeros(length + 1)
    for start in range(0, len(rows) - length + 1, max(1, length // 5)):
        segment = np.nan_to_num(rows[start : start + length])
        weight = usable[start : start + length].mean() ** 8
        power += weight * np.mean(np.abs(rfft(window * segment, 2 * length, axis=0)) ** 2, axis=1)
    lags = irfft(power)[:length]
    return (2 * fft(lags, len(path.grid)).real - lags[0]).clip(0)


def taps(band: Band, delay: float, path: Path, power: Floats | None = None) -> Floats:
    """Real and imaginary (2, length) taps, newest first. Without `power`, the complex FIR."""
    from scipy.linalg import solve_toeplitz

    hz = path.grid
    inside = (band[0] <= hz) & (hz <= band[1])
    wanted = np.zeros(len(hz), complex)
    wanted[inside] = 2 * np.exp(-2j * np.pi * hz[inside] * delay) / path.response(hz[inside])
    if power is None or not power[inside].any():
        found = np.fft.ifft(wanted)[: round((UNFITTED_S + delay) * path.rate)]
    else:
        length = round((FITTED_S + delay) * path.rate)
        power = power / power[inside].mean() + RIDGE
        lags = np.fft.ifft(power).real[:length]
        found = solve_toeplitz(lags, np.fft.ifft(wanted * power)[:length])
        # Least squares shrinks what it cannot foresee. This restores the band's true size.
        given = np.abs(np.fft.fft(found, len(hz))) ** 2 @ power
        found *= np.sqrt(np.abs(wanted) ** 2 @ power / given)
    return np.array([found.real, found.imag])


def peak_frequency(hz: Floats, power: Floats, band: Band = ALPHA) -> float:
    """Of the band's strongest rhythm: a centre of gravity, sharpened, with 1/f undone."""
    inside = (band[0] <= hz) & (hz <= band[1])
    weights = (power[inside] * hz[inside]) ** 3
    return float(weights @ hz[inside] / weights.sum()) if weights.any() else np.nan
