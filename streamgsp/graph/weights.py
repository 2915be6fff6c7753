"""Weight matrices that need no signal: from positions and from lists of edges."""

from collections.abc import Iterable

import numpy as np

from streamgsp.arrays import Flags, Floats

NEIGHBOURS = 6
WEAK_TIE = 0.1
"""The degree of a node of which nothing is known, where the others average 1."""


def normalised(weights: Floats) -> Floats:
    """Scaled to tr L = N, so that eigenvalues average 1 and filters mean the same everywhere."""
    total = weights.sum()
    return weights * (len(weights) / total) if total else weights


def nearest_neighbours(positions: Floats, k: int = NEIGHBOURS) -> Floats:
    """Gaussian weights between each node and its k nearest. A node at NaN gets no edge."""
    weights = np.zeros((len(positions),) * 2)
    placed = np.flatnonzero(np.isfinite(positions).all(axis=1))
    if len(placed) < 2:
        return weights
    distances = np.linalg.norm(positions[placed, None] - positions[placed], axis=2)
    reach = np.sort(distances, axis=1)[:, min(k, len(placed) - 1)]
    near = distances <= reach[:, None] * (1 + 1e-6)  # equally distant nodes are treated alike
    # Each node has its own length scale, so that an outlying one keeps its ties.
    scale = np.maximum(np.maximum.outer(reach, reach), np.finfo(float).tiny)
    weights[np.ix_(placed, placed)] = np.exp(-2 * (distances / scale) ** 2) * (near | near.T)
    np.fill_diagonal(weights, 0)
    return weights


def hjorth_weights(positions: Floats) -> Floats:
    """Of the neighbours whose mean the surface Laplacian subtracts."""
    return nearest_neighbours(positions, 4)


def from_edges(edges: Iterable[tuple[int, int]], n_nodes: int) -> Floats:
    weights = np.zeros((n_nodes, n_nodes))
    for i, j in edges:
        weights[i, j] = weights[j, i] = i != j
    return weights


def thinned(weights: Floats, threshold: float | None = None) -> Floats:
    """The edges above a threshold, and the strongest others that keep each component whole.

    The threshold is the mean over all pairs by default. The total weight stays as it was.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    if not weights.any():
        return weights
    if threshold is None:
        threshold = weights.sum() / (len(weights) * (len(weights) - 1))
    tree = minimum_spanning_tree(csr_array(-weights)).toarray() != 0
    kept = weights * ((weights > threshold) | tree | tree.T)
    return kept * (weights.sum() / kept.sum())


def with_weak_ties(weights: Floats) -> tuple[Floats, Flags]:
    """Tie each node without an edge faintly to all others. Also says which had edges."""
    anchored = weights.any(axis=1)
    if anchored.any():
        weights = weights * (anchored.sum() / weights.sum())
    loose = ~np.logical_and.outer(anchored, anchored) & ~np.eye(len(weights), dtype=bool)
    return normalised(weights + loose * WEAK_TIE / len(weights)), anchored
