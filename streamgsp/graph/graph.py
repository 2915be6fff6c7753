"""The `Graph` class."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError, suggest
from streamgsp.graph import storage
from streamgsp.graph.filters import RESPONSES
from streamgsp.graph.fourier import follow, fourier_basis


class Graph:
    """An undirected weighted graph with its Fourier basis, which is computed on construction.

    Signals are time first: (nodes,), (n, nodes) or (n, nodes, 3).

    >>> graph = Graph([[0, 1], [1, 0]])
    >>> graph.eigenvalues
    array([0., 2.])
    >>> graph.smoothness([[5, 5], [5, 2]])
    array([0., 9.])
    """

    weights: Floats
    laplacian: Floats
    """The combinatorial Laplacian, L = D − W."""
    eigenvalues: Floats
    """Ascending. There is one zero for each connected component."""
    basis: Floats
    """(nodes, modes), orthonormal."""
    labels: tuple[str, ...] | None

    def __init__(self, weights: ArrayLike, labels: Sequence[str] | None = None) -> None:
        self._connect(_checked(weights), labels)
        self.eigenvalues, self.basis = fourier_basis(self.laplacian)

    def _connect(self, weights: Floats, labels: Sequence[str] | None) -> None:
        if labels is not None and not len(labels) == len(set(labels)) == len(weights):
            raise InputError(f"A graph of {len(weights)} nodes needs as many distinct labels.")
        self.weights = weights
        self.laplacian = np.diag(weights.sum(axis=1)) - weights
        self.labels = None if labels is None else tuple(labels)

    @classmethod
    def decomposed(
        cls, weights: Floats, eigenvalues: Floats, basis: Floats, labels: Sequence[str] | None
    ) -> Self:
        """A graph whose basis was computed elsewhere."""
        graph = cls.__new__(cls)
        graph._connect(weights, labels)
        graph.eigenvalues, graph.basis = eigenvalues, basis
        return graph

    @classmethod
    def learn(
        cls, samples: ArrayLike, method: str = "log_degree", labels: Sequence[str] | None = None
    ) -> Self:
        """The graph on which (n, sensors) or (n, sensors, 3) samples are smooth, with tr L = N.

        `method` is "log_degree" or "fgl3sr". NaN counts as missing.
        """
        from streamgsp.learning import learn_from_samples  # brings numba

        return cls(learn_from_samples(np.asarray(samples, dtype=float), method), labels)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a saved graph, with the signs that its modes had."""
        saved = storage.read(Path(path))
        try:
            graph = cls(saved.weights, saved.labels)
            return graph.following(_square(saved.basis, len(graph)))[0]
        except InputError as error:
            raise InputError(f"{path} is damaged. {error}") from None

    def save(self, path: str | Path) -> None:
        """Write the graph as JSON. The file appears whole or not at all."""
        saved = storage.SavedGraph(self.labels, self.weights.tolist(), self.basis.tolist())
        storage.write(Path(path), saved)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Graph: {len(self)} nodes, {np.count_nonzero(self.weights) // 2} edges>"

    def following(self, previous: Floats) -> tuple[Self, Integers]:
        """This graph with modes that resemble a previous basis, and each one's predecessor."""
        graph = copy(self)
        graph.basis, predecessors = follow(self.eigenvalues, self.basis, previous)
        return graph, predecessors

    def select(self, nodes: Sequence[int], labels: Sequence[str] | None = None) -> Self:
        """The graph among these nodes, in this order. A mere reordering keeps the modes."""
        weights = self.weights[np.ix_(nodes, nodes)]
        if len(nodes) == len(self):
            return self.decomposed(weights, self.eigenvalues, self.basis[list(nodes)], labels)
        return type(self)(weights, labels)

    def gft(self, signals: ArrayLike) -> Floats:
        """The graph Fourier transform, x̂ = Uᵀx."""
        return self._apply(self.basis.T, signals)

    def igft(self, coefficients: ArrayLike) -> Floats:
        """The inverse transform, x = Ux̂."""
        return self._apply(self.basis, coefficients)

    def smoothness(self, signals: ArrayLike) -> Floats:
        """xᵀLx = Σ wᵢⱼ ‖xᵢ − xⱼ‖² over the edges, for each sample. Small means smooth."""
        energy = self._apply(self.laplacian, signals) * np.asarray(signals)
        return np.maximum(energy.sum(axis=(1, 2) if energy.ndim == 3 else -1), 0)

    def gains(self, kind: str, **parameters: Any) -> Floats:
        """A filter's gain for every mode. See `streamgsp.graph.filters` for the kinds."""
        if kind not in RESPONSES:
            raise InputError(f"There is no graph filter {kind!r}. {suggest(kind, RESPONSES)}")
        return RESPONSES[kind](self.eigenvalues, **parameters)

    def filter(self, signals: ArrayLike, kind: str, **parameters: Any) -> Floats:
        """U g(Λ) Uᵀx, such as `graph.filter(x, "heat", tau=2)`."""
        return self._apply(self.basis * self.gains(kind, **parameters) @ self.basis.T, signals)

    def _apply(self, matrix: Floats, signals: ArrayLike) -> Floats:
        signals = np.asarray(signals, dtype=float)
        if not 1 <= signals.ndim <= 3 or signals.shape[min(signals.ndim - 1, 1)] != len(self):
            raise InputError(
                f"Signals on this graph have the shape (n, {len(self)}) or (n, {len(self)}, 3), "
                f"time first, but these have {signals.shape}."
            )
        return matrix @ signals if signals.ndim == 3 else signals @ matrix.T


def _square(matrix: ArrayLike, size: int | None = None) -> Floats:
    try:
        matrix = np.array(matrix, dtype=float)
    except TypeError, ValueError:
        raise InputError("A graph needs a dense square matrix of numbers.") from None
    if matrix.ndim != 2 or matrix.shape != (size or len(matrix),) * 2 or not matrix.size:
        raise InputError(f"A graph needs a square matrix, but this one is {matrix.shape}.")
    return matrix


def _checked(given: ArrayLike) -> Floats:
    weights = _square(given)
    np.fill_diagonal(weights, 0)  # self-loops leave the Laplacian as it is
    if not np.isfinite(weights).all():
        raise InputError("The weights hold NaN or infinity. Use 0 where there is no edge.")
    if weights.min() < 0:
        raise InputError(f"The weights go down to {weights.min():g}. Clip them at 0.")
    if np.abs(weights - weights.T).max() > 1e-5 * weights.max():  # beyond float32 rounding
        raise InputError("The weights are not symmetric. For a directed graph use (W + W.T) / 2.")
    return (weights + weights.T) / 2
