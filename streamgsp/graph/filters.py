"""Frequency responses: each maps a graph's eigenvalues to one gain for every mode."""

from collections.abc import Callable
from typing import Any

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError, suggest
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


type Response = Callable[..., Floats]

RESPONSES: dict[str, Response] = {
    response.__name__: response for response in (heat, tikhonov, lowpass, highpass, bandpass)
}


def gains_at(eigenvalues: Floats, kind: str | Response, **parameters: Any) -> Floats:
    """Evaluate one of the responses above, or a function of one's own."""
    if callable(kind):
        return np.asarray(kind(eigenvalues, **parameters), dtype=float)
    if kind not in RESPONSES:
        raise InputError(f"There is no graph filter {kind!r}. {suggest(kind, RESPONSES)}")
    return RESPONSES[kind](eigenvalues, **parameters)
