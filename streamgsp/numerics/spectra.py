"""Multitaper spectra of time-first arrays."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from streamgsp.arrays import Floats
from streamgsp.errors import InputError


@lru_cache(maxsize=8)
def _tapers(length: int, half_bandwidth: float) -> Floats:
    """Slepian tapers, each weighted by the share of its energy that stays in the band."""
    from scipy.signal.windows import dpss

    count = int(2 * half_bandwidth) - 1
    tapers, kept = dpss(length, half_bandwidth, count, sym=False, return_ratios=True)
    return tapers * np.sqrt(kept / kept.sum())[:, None]


def taper_coefficients(
    samples: ArrayLike, rate: float, half_bandwidth: float = 3.0, dtype: DTypeLike = float
) -> tuple[Floats, NDArray[np.complex128]]:
    """Frequencies, and (tapers, frequencies, ...) coefficients whose squares sum to the density.

    The resolution is 2 × `half_bandwidth` / seconds, with 2 × `half_bandwidth` − 1 tapers.
    """
    from scipy.fft import rfft

    values = np.asarray(samples, dtype)
    if not 1 <= half_bandwidth < len(values) / 2:
        raise InputError(
            f"`half_bandwidth` is {half_bandwidth} for {len(values)} samples. It must be from 1 "
            "to half their number; samples go time first."
        )
    # The transform is quickest along the last axis.
    centred = np.ascontiguousarray(np.moveaxis(values - values.mean(axis=0), 0, -1))
    tapers = (_tapers(len(values), half_bandwidth) * np.sqrt(2 / rate)).astype(dtype)
    tapered = tapers.reshape(-1, *[1] * (values.ndim - 1), len(values)) * centred
    coefficients = np.moveaxis(rfft(tapered), -1, 1)
    coefficients[:, [0] if len(values) % 2 else [0, -1]] /= np.sqrt(2)  # these have no mirror
    return np.fft.rfftfreq(len(values), 1 / rate), coefficients


def density(coefficients: NDArray[np.complex128]) -> Floats:
    return np.sum(np.abs(coefficients) ** 2, axis=0)


def multitaper(
    samples: ArrayLike, rate: float, half_bandwidth: float = 3.0
) -> tuple[Floats, Floats]:
    """Frequencies, and the one-sided power per hertz of each column.

    >>> hz, power = multitaper(np.sin(2 * np.pi * 10 * np.arange(400) / 100), 100)
    >>> round(float(band_power(hz, power, (8, 12))), 2)
    0.5
    """
    frequencies, coefficients = taper_coefficients(samples, rate, half_bandwidth)
    return frequencies, density(coefficients)


def _widths(frequencies: Floats, band: tuple[float, float]) -> Floats:
    """How many hertz of each bin lie in the band."""
    half = (frequencies[1] - frequencies[0]) / 2
    return (frequencies + half).clip(*band) - (frequencies - half).clip(*band)


def band_power(frequencies: Floats, power: Floats, band: tuple[float, float]) -> Floats:
    """The integral of a (frequencies, ...) density over a band."""
    return np.tensordot(_widths(frequencies, band), power, 1)


def rebinned(frequencies: Floats, power: Floats, centres: Floats) -> Floats:
    """A density averaged into wider, even bins, which keeps its integral."""
    step, width = frequencies[1] - frequencies[0], centres[1] - centres[0]
    edges = np.append(centres, centres[-1] + width) - width / 2
    return np.diff(np.interp(edges, frequencies + step / 2, power.cumsum(), left=0)) * step / width


def spectral_edge(
    frequencies: Floats, power: Floats, share: float = 0.95, band: tuple[float, float] = (0.1, 30)
) -> float:
    """The frequency beneath which this share of the band's power lies. 0.5 gives the median."""
    total = np.cumsum(_widths(frequencies, band) * power)
    edges = (frequencies + (frequencies[1] - frequencies[0]) / 2).clip(*band)
    return float(np.interp(share * total[-1], total, edges)) if total[-1] > 0 else np.nan
