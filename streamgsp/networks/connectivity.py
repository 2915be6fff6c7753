"""How strongly each pair of sensors is coupled, in each band.

Samples are (n, sensors), with NaN for whatever was not measured. A pair that shares under half
of a window is NaN in the result.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streamgsp.arrays import Flags, Floats
from streamgsp.errors import InputError, suggest
from streamgsp.networks.bands import (
    BANDS,
    Band,
    Complex,
    analytic,
    checked,
    segment_seconds,
    segment_spectra,
)
from streamgsp.numerics.coverage import complete_part

SHRINKAGE = 0.01
"""Towards the identity, since an average reference leaves a correlation matrix singular."""
ROUNDING = 1e-6


def connectivity(
    samples: ArrayLike,
    rate: float,
    bands: Mapping[str, Band] = BANDS,
    method: str = "wpli",
    pooled: bool = True,
) -> Floats:
    """(bands, sensors, sensors), symmetric, with a zero diagonal.

    `pooled` sums over a band's frequencies before dividing, which lowers the bias of short
    windows. Without it, spectral measures are averaged over frequencies, as in mne-connectivity.

    >>> phase = 2 * np.pi * 10 * np.arange(400) / 100
    >>> waves = np.column_stack([np.sin(phase), 2 * np.sin(phase), np.sin(phase - 1)])
    >>> connectivity(waves, 100, {"alpha": (8, 13)})[0, 0].round(2)
    array([0., 0., 1.])
    """
    if method not in METHODS:
        raise InputError(f"There is no connectivity {method!r}. {suggest(method, METHODS)}")
    values, layers = checked(samples, rate, bands), []
    spectra_of = cache(partial(segment_spectra, values))  # most bands share a length
    for band in bands.values():
        if method == "envelope":
            signals, measured = analytic(values, rate, band)
            layer = _envelope(signals, measured)
        else:
            length = round(segment_seconds(band) * rate)
            spectra, measured = spectra_of(length)
            hz = np.arange(len(spectra)) * rate / length
            spectra = spectra[(hz >= band[0]) & (hz <= band[1])]
            if pooled or method in ("correlation", "partial_correlation"):
                measured = np.tile(measured, (len(spectra), 1))
                spectra = spectra.reshape(1, *measured.shape)
            layer = np.mean([_SPECTRAL[method](z, measured) for z in spectra], axis=0)
        np.fill_diagonal(layer, 0)
        layers.append(np.where(_shared(measured, measured), (layer + layer.T) / 2, np.nan))
    return np.array(layers)


def phase_amplitude(samples: ArrayLike, rate: float, phase: Band, amplitude: Band) -> Floats:
    """(sensors, sensors) how closely one's phase in a slow band sets another's amplitude.

    It is √2 |corr(e^{iφ}, a)|: 1 for an amplitude that is a sinusoid of the phase. The faster band
    must reach the slow frequency to either side of its rhythm.
    """
    values = checked(samples, rate, {"phase": phase, "amplitude": amplitude})
    (slow, timed), (fast, sized) = analytic(values, rate, phase), analytic(values, rate, amplitude)
    phasors, envelopes, both = np.sign(slow), np.abs(fast), timed.T @ (1.0 * sized)
    mean_phasor, mean_size = _ratio(phasors.T @ sized, both), _ratio(timed.T @ envelopes, both)
    covariance = _ratio(phasors.T @ envelopes, both) - mean_phasor * mean_size
    variance = _ratio(timed.T @ envelopes**2, both) - mean_size**2
    scale = np.sqrt(np.maximum(variance * (1 - np.abs(mean_phasor) ** 2) / 2, 0))
    return np.where(_shared(timed, sized), np.minimum(_ratio(np.abs(covariance), scale), 1), np.nan)


def partial_correlation(correlation: Floats) -> Floats:
    """Of each pair given all other nodes, from (..., nodes, nodes). The diagonal is ignored."""
    identity = np.eye(correlation.shape[-1])
    shrunk = np.where(identity, 1, (1 - SHRINKAGE) * correlation)
    precision = np.linalg.pinv(shrunk, hermitian=True)
    scale = np.sqrt(np.abs(np.diagonal(precision, axis1=-2, axis2=-1)))
    return _ratio(precision, scale[..., None] * scale[..., None, :]) * (identity - 1)


def strongest(layers: ArrayLike, density: float) -> Floats:
    """Symmetric (..., nodes, nodes) layers with only this share of each one's measured pairs.

    Modularity finds little in a complete graph. NaN and negative values become 0.
    """
    if not 0 < density <= 1:
        raise InputError(f"`density` is {density}. Give a share above 0, up to 1.")
    kept = np.array(layers, float)
    upper = np.triu_indices(kept.shape[-1], 1)
    for layer in kept.reshape(-1, *kept.shape[-2:]):
        ranked = np.sort(layer[upper][~np.isnan(layer[upper])])
        weakest = ranked[-ceil(density * len(ranked))] if len(ranked) else np.inf
        layer[~(layer >= max(weakest, 0))] = 0
    return kept


def _shared(first: Flags, second: Flags) -> Flags:
    """The pairs that were measured together for half of the time."""
    return 2 * (first.T @ (1.0 * second)) >= len(first)


def _ratio(above: NDArray[Any], below: NDArray[Any]) -> NDArray[Any]:
    """With 0 / 0 = 0."""
    return above / np.where(below > 0, below, np.inf)


def _scale(z: Complex, measured: Flags) -> Floats:
    """√(PᵢPⱼ), over what each pair shares."""
    power = np.abs(z.T) ** 2 @ measured
    return np.sqrt(power * power.T)


def _coherency(z: Complex, measured: Flags) -> Complex:
    return _ratio(z.T @ z.conj(), _scale(z, measured))


def _wpli(z: Complex, measured: Flags) -> Floats:
    real, imaginary = z.real.T.copy(), z.imag.T.copy()
    total = np.zeros((len(real),) * 2)
    for i in range(len(real)):
        lags = imaginary[i] * real[i:] - real[i] * imaginary[i:]
        total[i, i:] = total[i:, i] = np.abs(lags).sum(axis=1)
    total[total < ROUNDING * _scale(z, measured)] = 0  # copies of one signal have no lag
    return _ratio(np.abs((z.T @ z.conj()).imag), total)


def _plv(z: Complex, measured: Flags) -> Floats:
    phasors = np.sign(z)
    return _ratio(np.abs(phasors.T @ phasors.conj()), measured.T @ (1.0 * measured))


def _partial(z: Complex, measured: Flags) -> Floats:
    rows, used = complete_part(measured)
    layer = np.full((z.shape[1],) * 2, np.nan)
    if len(used):
        cells = np.ix_(rows, used)
        layer[np.ix_(used, used)] = partial_correlation(_coherency(z[cells], measured[cells]).real)
    return layer


def _envelope(z: Complex, measured: Flags) -> Floats:
    """Correlates each envelope with those of the others, less their parts in phase with it."""
    layer = np.empty((z.shape[1],) * 2)
    for i, own in enumerate(z.T):
        both = measured & measured[:, [i]]
        sizes = np.abs(own)[:, None] * both, np.abs((z * np.sign(own).conj()[:, None]).imag)
        x, y = ((size - _ratio(size.sum(axis=0), both.sum(axis=0))) * both for size in sizes)
        y[:, np.linalg.norm(y, axis=0) < ROUNDING * np.linalg.norm(z, axis=0)] = 0
        spreads = np.linalg.norm(x, axis=0) * np.linalg.norm(y, axis=0)
        layer[i] = _ratio(np.abs(np.sum(x * y, axis=0)), spreads)
    return layer


_SPECTRAL: dict[str, Callable[[Complex, Flags], Floats]] = {
    "wpli": _wpli,
    "imaginary_coherence": lambda z, measured: np.abs(_coherency(z, measured).imag),
    "coherence": lambda z, measured: np.abs(_coherency(z, measured)),
    "plv": _plv,
    "correlation": lambda z, measured: _coherency(z, measured).real,
    "partial_correlation": _partial,
}
METHODS = (*_SPECTRAL, "envelope")
