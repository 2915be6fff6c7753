"""Connectivity gradients: the slowest modes of an affinity matrix.

See Lioi et al., "Gradients of connectivity as graph Fourier bases of brain activity".
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dsyevr

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.checks import checked_count, checked_weights, square, symmetrised
from streamgsp.graph.fourier import SAME_EIGENVALUE, settle_repeats, with_positive_peaks


class Gradients(NamedTuple):
    maps: Floats
    """(nodes, gradients). The largest entry of each is positive."""
    eigenvalues: Floats


def affinity(connectivity: ArrayLike, keep: float = 0.2) -> Floats:
    """How alike the nodes' connections are, from the strongest share `keep` of each row.

    With BrainSpace's tenth, the first two gradients of its own matrices change places. Negative
    and asymmetric entries are welcome.
    """
    profiles = square(connectivity)
    if not np.isfinite(profiles).all():
        raise InputError("The connectivity holds NaN or infinity. Leave those nodes out.")
    if not 0 < keep <= 1:
        raise InputError(f"`keep` is {keep}. Give a share above 0 and up to 1, such as 0.1.")
    weakest = np.sort(profiles, axis=1)[:, -max(1, round(keep * len(profiles)))]
    profiles[profiles < weakest[:, None]] = 0
    return normalised_angles(profiles @ profiles.T)


def normalised_angles(products: Floats) -> Floats:
    """1 − angle/π between vectors, from their inner products, such as a covariance."""
    lengths = np.sqrt(np.diag(products))
    lengths = np.where(lengths > 0, lengths, 1)
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 1)
    return 1 - np.arccos(cosines.clip(-1, 1)) / np.pi


def laplacian_eigenmaps(weights: Any, count: int = 3) -> Gradients:
    """The solutions of Lv = λDv after the constant one, with vᵀDv = 1 and λ ascending.

    `weights` is a matrix or a `Graph`. Self-loops are dropped.
    """
    return Gradients(*_walk_modes(checked_weights(getattr(weights, "weights", weights)), count, 0))


def diffusion_map(weights: Any, count: int = 3, alpha: float = 0.5, time: float = 0) -> Gradients:
    """The eigenvectors of a random walk on D^(−α) W D^(−α), after the constant one.

    Each is scaled by μ^time, where μ is its eigenvalue, or for a time of 0 by μ/(1 − μ), which sums
    all times. These factors are returned as the eigenvalues. Self-loops count.
    """
    if not (0 <= alpha <= 1 and 0 <= time < np.inf):
        raise InputError(f"`alpha` is {alpha} and `time` {time}. Give 0 ≤ alpha ≤ 1 and time ≥ 0.")
    weights = symmetrised(square(getattr(weights, "weights", weights)))
    maps, rates = _walk_modes(weights, count, alpha, unit_mass=True)
    kept = 1 - rates
    if kept[-1] < -SAME_EIGENVALUE and time % 1:
        raise InputError(f"An eigenvalue is negative, so `time` must be whole, and not {time}.")
    factors = kept / rates if not time else (kept.clip(0) if time % 1 else kept) ** time
    return Gradients(maps * np.abs(factors), factors)


def align(maps: ArrayLike, reference: ArrayLike) -> Floats:
    """Turn and mirror (nodes, gradients) maps to lie closest to a reference: Procrustes.

    Nodes that are NaN in either have no say.
    """
    maps, reference = np.asarray(maps, dtype=float), np.asarray(reference, dtype=float)
    if maps.ndim != 2 or maps.shape != reference.shape:
        raise InputError(
            f"The maps have the shape {maps.shape} and the reference {reference.shape}. "
            "Give both as (nodes, gradients)."
        )
    shared = np.isfinite(maps + reference).all(axis=1)
    left, _, right = np.linalg.svd(maps[shared].T @ reference[shared])
    return maps @ (left @ right)


def _walk_modes(
    weights: Floats, count: int, alpha: float, unit_mass: bool = False
) -> tuple[Floats, Floats]:
    """The slowest modes of the random-walk Laplacian, and their eigenvalues."""
    n = len(weights)
    if not (degrees := weights.sum(axis=1)).all():
        raise InputError(f"Nodes {np.flatnonzero(degrees == 0).tolist()} have no edge. Drop them.")
    count = checked_count(count, "count", n - 1)
    damping = degrees**-alpha
    mass = damping * (weights @ damping)
    factors = damping / np.sqrt(mass)
    weights *= factors
    weights *= -factors[:, None]
    weights.flat[:: n + 1] += 1
    rates, modes = _lowest(weights, count + 1)
    if rates[1] < SAME_EIGENVALUE:
        raise InputError(
            "The graph is not connected, so its first gradients would only tell its components "
            "apart. Take each component on its own, or keep more edges."
        )
    maps = modes[:, 1:] / np.sqrt(mass / mass.sum() if unit_mass else mass)[:, None]
    return with_positive_peaks(maps), rates[1:]


def _lowest(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """A symmetric matrix's first eigenpairs, in one form even where eigenvalues repeat."""
    some = min(count + 1, len(matrix))
    values, vectors, found, _, failed = dsyevr(matrix.T, range="I", iu=some, lower=True)
    values = values[:some]
    if failed or found < some or values[-1] - values[-2] <= SAME_EIGENVALUE * values[-1]:
        values, vectors = np.linalg.eigh(matrix)  # a repeat may go on beyond the cut
    settle_repeats(values, vectors)
    return values[:count], vectors[:, :count]
