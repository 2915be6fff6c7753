"""Frequency responses: each maps a graph's eigenvalues to one gain for every mode."""

from collections.abc import Callable

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.graph.fourier import SAME_EIGENVALUE


def heat(eigenvalues: Floats, tau: float = 1.0) -> Floats:
    """Diffusion for the time τ: g = exp(−τλ)."""
    return np.exp(-tau * eigenvalues)


def tikhonov(eigenvalues: Floats, tau: float = 1.0) -> Floats:
    """The y that minimises ‖y − x‖² + τ yᵀLy: g = 1 / (1 + τλ)."""
    return 1 / (1 + tau * eigenvalues)


def bandpass(eigenvalues: Floats, band: tuple[float, float]) -> Floats:
    """Keep the modes with low ≤ λ ≤ high.

    >>> bandpass(np.array([0.0, 1.0, 2.0, 3.0]), (1, 2))
    array([0., 1., 1., 0.])
    """
    rounding = SAME_EIGENVALUE * eigenvalues.max()
    return ((band[0] - rounding <= eigenvalues) & (eigenvalues <= band[1] + rounding)).astype(float)


def lowpass(eigenvalues: Floats, cutoff: float) -> Floats:
    """Keep the modes with λ ≤ cutoff."""
    return bandpass(eigenvalues, (0, cutoff))


def highpass(eigenvalues: Floats, cutoff: float) -> Floats:
    """Keep what `lowpass` removes."""
    return 1 - lowpass(eigenvalues, cutoff)


RESPONSES: dict[str, Callable[..., Floats]] = {
    response.__name__: response for response in (heat, tikhonov, lowpass, highpass, bandpass)
}
