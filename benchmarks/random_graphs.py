"""The synthetic benchmark of graph learning, and its scores.

Oudre's "Graph signal processing for the study of multivariate physiological signals" gives 20 nodes
and 1000 noisy 10-bandlimited signals. The other parameters are this project's.
"""

import numpy as np
from scipy.sparse.csgraph import connected_components

from streamgsp import Graph

FAMILIES = {"geometric": "Random geometric", "random": "Erdős–Rényi"}


def synthetic(family: str, rng: np.random.Generator, n: int = 20) -> tuple[np.ndarray, np.ndarray]:
    """The weights of a connected random graph, and signals on it."""
    while True:
        if family == "geometric":
            points = rng.random((n, 2))
            weights = np.exp(-np.sum((points[:, None] - points) ** 2, axis=2) / 0.5)
            weights = np.triu(weights * (weights >= 0.75), 1)
        else:
            weights = np.triu(rng.random((n, n)) < 0.2, 1) * 1.0
        if connected_components(weights)[0] == 1:
            break
    graph = Graph((weights + weights.T) * n / (2 * weights.sum()))
    codes = rng.normal(size=(1000, 9)) / np.sqrt(graph.eigenvalues[1:10])
    return graph.weights, codes @ graph.basis[:, 1:10].T + rng.normal(0, 0.5, (1000, n))


def likeness(a: np.ndarray, b: np.ndarray) -> float:
    pairs = np.triu_indices(len(a), 1)
    return np.corrcoef(a[pairs], b[pairs])[0, 1]


def f1(learned: np.ndarray, true: np.ndarray) -> float:
    return 2 * np.count_nonzero(learned * true) / (np.count_nonzero([learned, true]))


def best_f1(learned: np.ndarray, true: np.ndarray) -> float:
    """At the threshold that suits the truth best."""
    pairs = np.triu_indices(len(true), 1)
    hits = np.cumsum(true[pairs][np.argsort(-learned[pairs])] > 0)
    return np.max(2 * hits / (np.arange(1, len(hits) + 1) + hits[-1]))
