"""Measures that need a full cap."""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Flags, Floats

FULL_CAP = 16
REGION = 0.25
"""Frontal and posterior electrodes lie this far from the centre, in head radii."""


def regions(positions: Floats) -> tuple[Flags, Flags]:
    """The frontal and the posterior electrodes. Positions have y to the front."""
    forward = positions[:, 1] / np.linalg.norm(positions, axis=1)
    return forward > REGION, forward < -REGION


def is_full_cap(positions: Floats, fewest: int = FULL_CAP) -> bool:
    placed = positions[np.isfinite(positions).all(axis=1)]
    return len(placed) >= fewest and all(region.sum() >= 3 for region in regions(placed))


def anteriorization(power: Floats, positions: Floats) -> float:
    """From −1 when the electrodes' power is all posterior, to 1 when it is all frontal."""
    front, back = (power[region].mean() for region in regions(positions))
    return float((front - back) / (front + back))


def global_coherence(coefficients: NDArray[np.complex128]) -> Floats:
    """For each frequency, the cross-spectral matrix's largest eigenvalue over its trace.

    `coefficients` are (estimates, frequencies, channels). Chance gives at least 1 / estimates,
    so take those of several windows.
    """
    x = coefficients.swapaxes(0, 1)
    x = x if x.shape[1] < x.shape[2] else x.mT  # the smaller product has the same eigenvalues
    eigenvalues = np.linalg.eigvalsh(x @ x.conj().mT)
    return eigenvalues[:, -1] / eigenvalues.sum(axis=1)
