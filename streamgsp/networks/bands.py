"""A band's content as complex numbers, none of which rests on a sample that was not measured."""

from collections.abc import Mapping

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from streamgsp.arrays import Flags, Floats
from streamgsp.errors import InputError

type Band = tuple[float, float]
type Complex = NDArray[np.complex128]

BANDS: Mapping[str, Band] = {
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 13.0),
    "beta": (13.0, 30.0),
    "gamma": (30.0, 40.0),
}
FEWEST_SEGMENTS = 3


def segment_seconds(band: Band) -> float:
    """A second, or what it takes to tell the band from 0 Hz and its edges from each other."""
    return max(1.0, 2 / band[0], 2 / (band[1] - band[0]))


def check_bands(bands: Mapping[str, Band], rate: float, seconds: float) -> None:
    if not bands:
        raise InputError("There is no band. Give at least one, such as alpha: [8, 13].")
    for name, (low, high) in bands.items():
        if not 0 < low < high < rate / 2:
            raise InputError(
                f"The band {name} runs from {low:g} to {high:g} Hz, at a rate of {rate:g} Hz. "
                f"Give ascending edges above 0 and below {rate / 2:g} Hz."
            )
        if seconds + 1 / rate < (needed := FEWEST_SEGMENTS * segment_seconds((low, high))):
            raise InputError(
                f"A window of {seconds:g} s is too short for the band {name} ({low:g} to {high:g} "
                f"Hz), which needs {needed:g} s. Lengthen the window, or leave the band out."
            )


def checked(samples: ArrayLike, rate: float, bands: Mapping[str, Band]) -> Floats:
    values = np.asarray(samples, float)
    if values.ndim != 2 or values.shape[1] < 2 or not 0 < rate < np.inf:
        raise InputError(
            f"The samples have the shape {values.shape} and the rate {rate}. Give (n, sensors), "
            "time first, with at least two sensors, and the rate in Hz."
        )
    check_bands(bands, rate, len(values) / rate)
    return values


def segment_spectra(samples: Floats, length: int) -> tuple[Complex, Flags]:
    """(frequencies, segments, sensors) coefficients of Hann segments that overlap by half.

    Also which segments of which sensors are whole. The others are 0.
    """
    hop = length // 2
    segments = sliding_window_view(samples[(len(samples) - length) % hop :], length, axis=0)[::hop]
    whole = np.isfinite(segments).all(axis=2)
    segments = np.where(whole[..., None], segments, 0)
    segments -= segments[..., :1].copy()  # so that a flat sensor leaves no rounding
    segments -= segments.mean(axis=2, keepdims=True)
    return np.moveaxis(np.fft.rfft(segments * np.hanning(length)), 2, 0), whole


def analytic(samples: Floats, rate: float, band: Band) -> tuple[Complex, Flags]:
    """The (n, sensors) analytic signal, and where the filter saw only measured samples.

    Elsewhere it is 0, as for half a segment at each end.
    """
    half = round(segment_seconds(band) * rate) // 2
    smoothing = scipy.signal.firwin(2 * half + 1, (band[1] - band[0]) / 2, fs=rate)
    taps = 2 * smoothing * np.exp(1j * np.pi * sum(band) * np.arange(-half, half + 1) / rate)
    taps -= smoothing * taps.sum()  # an amplifier's offset must not pass
    present = np.isfinite(samples)
    first = np.take_along_axis(samples, present.argmax(axis=0)[None], axis=0)
    departures = np.subtract(samples, first, out=np.zeros_like(samples), where=present)
    signals = scipy.signal.fftconvolve(departures, taps[:, None], "same", axes=0)
    whole = scipy.ndimage.minimum_filter1d(present, len(taps), axis=0, mode="constant")
    return signals * whole, whole
