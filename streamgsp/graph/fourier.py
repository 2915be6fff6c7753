"""A Laplacian's eigenbasis, made unique, and followed from one graph to the next."""

import numpy as np

from streamgsp.arrays import Floats, Integers
from streamgsp.numerics.runs import runs

SAME_EIGENVALUE = 1e-10
"""Eigenvalues closer than this share of the largest differ only by rounding."""


def fourier_basis(laplacian: Floats) -> tuple[Floats, Floats]:
    """Ascending eigenvalues and the modes as columns, alike on every machine.

    Each mode's largest entry is positive. A repeated eigenvalue defines only a subspace;
    its modes come from projecting the nodes onto it, in order.
    """
    eigenvalues, basis = np.linalg.eigh(laplacian)
    eigenvalues[eigenvalues <= SAME_EIGENVALUE * eigenvalues[-1]] = 0
    settle_repeats(eigenvalues, basis)
    return eigenvalues, with_positive_peaks(basis)


def settle_repeats(eigenvalues: Floats, basis: Floats) -> None:
    """Give each repeated eigenvalue one value and its modes one form, in place."""
    for group in _repeats(eigenvalues):
        eigenvalues[group] = eigenvalues[group].mean()
        basis[:, group] = _in_node_order(basis[:, group])


def with_positive_peaks(vectors: Floats) -> Floats:
    size = np.abs(vectors)
    peak = np.argmax(size >= size.max(axis=0) * (1 - 1e-8), axis=0)  # symmetry makes ties
    return vectors * np.sign(vectors[peak, np.arange(vectors.shape[1])])


def whole_band(eigenvalues: Floats, modes: int) -> int:
    """The number of lowest modes, raised so that the band ends within no repeated eigenvalue.

    >>> whole_band(np.array([0.0, 1.0, 1.0, 3.0]), 2)
    3
    """
    edge = eigenvalues[modes - 1] + SAME_EIGENVALUE * eigenvalues[-1]
    return int(eigenvalues.searchsorted(edge, "right"))


def follow(eigenvalues: Floats, basis: Floats, previous: Floats) -> tuple[Floats, Integers]:
    """Turn a basis to resemble the previous one, and name each mode's predecessor.

    The order stays that of the eigenvalues. Only what they leave free changes: signs, and
    the rotation within a repeated eigenvalue.
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and rarely needed

    likeness = (basis.T @ previous) ** 2
    groups = _repeats(eigenvalues)
    for group in groups:
        likeness[group] = likeness[group].sum(axis=0)
    predecessors = linear_sum_assignment(np.sqrt(likeness), maximize=True)[1].astype(np.int64)
    basis = basis.copy()
    for group in groups:
        predecessors[group].sort()
        left, _, right = np.linalg.svd(basis[:, group].T @ previous[:, predecessors[group]])
        basis[:, group] = basis[:, group] @ left @ right
    agreement = np.sum(basis * previous[:, predecessors], axis=0)
    return basis * np.where(agreement < 0, -1, 1), predecessors


def _repeats(eigenvalues: Floats) -> list[slice]:
    """The runs of two or more equal eigenvalues."""
    equal = eigenvalues[1:] - eigenvalues[:-1] <= SAME_EIGENVALUE * eigenvalues[-1]
    return [slice(first, last + 1) for first, last in runs(equal)]


def _in_node_order(modes: Floats) -> Floats:
    remainder = modes.copy()
    directions = []
    for _ in range(modes.shape[1]):
        lengths = np.linalg.norm(remainder, axis=1)
        node = np.argmax(lengths > 1e-3 * lengths.max())
        directions.append(remainder[node] / lengths[node])
        remainder -= np.outer(remainder @ directions[-1], directions[-1])
    return modes @ np.transpose(directions)
