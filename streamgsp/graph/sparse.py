"""Work along the edges, for graphs that are too large to decompose or too sparse to multiply."""

from typing import Any

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from numpy.typing import ArrayLike, NDArray

from streamgsp.arrays import Floats, Integers
from streamgsp.graph.checks import checked_count, checked_signals, require_square, symmetrised
from streamgsp.graph.filters import Response, gains_at
from streamgsp.graph.laplacians import Kind, laplacian_of
from streamgsp.graph.signals import apply, as_rows, from_rows
from streamgsp.jit import kernel

TILE = 64
"""So many samples are turned node first and handled together, which lets the loops vectorise."""
BLAS_ADVANTAGE = 4
"""How many terms of a dense product cost as much as one of a sparse product."""


class SparseGraph:
    """A graph that is never decomposed. Memory and time grow only with its edges.

    >>> SparseGraph([[0, 1], [1, 0]]).filter([3, 0], "tikhonov", tau=1).round(9)
    array([2., 1.])
    """

    bound: float
    """No eigenvalue is larger. An estimate could fall short, and the series would diverge."""

    def __init__(self, weights: Any, *, laplacian: Kind = "combinatorial") -> None:
        from scipy.sparse import csr_array, diags_array, eye_array

        require_square(np.shape(weights))
        weights = csr_array(weights, dtype=float)
        self.weights = symmetrised(weights - diags_array(weights.diagonal()))
        self.laplacian = csr_array(laplacian_of(self.weights, laplacian))
        degrees = self.laplacian.diagonal()
        i, j = self.weights.nonzero()
        self.bound = float(np.max(degrees[i] + degrees[j], initial=0)) or 1.0
        doubled = csr_array(4 / self.bound * self.laplacian - 2 * eye_array(len(self)))
        self._doubled = (
            doubled.indptr.astype(np.int64),
            doubled.indices.astype(np.int64),
            doubled.data,
        )

    def __len__(self) -> int:
        return self.weights.shape[0]

    def filter(
        self, signals: ArrayLike, kind: str | Response, *, order: int = 30, **parameters: Any
    ) -> Floats:
        """g(L)x, by the Chebyshev polynomial of this order that interpolates g on [0, bound].

        `kind` is as for `Graph.filter`. A smooth response converges fast; an ideal one rings.
        """
        signals, n = checked_signals(signals, len(self)), len(self)
        order = checked_count(order, "order")
        points = chebpts1(order + 1)
        gains = gains_at((points + 1) * self.bound / 2, kind, **parameters)
        series = gains @ chebvander(points, order) * (2 / len(points))
        if signals.size > 2 * n**2 and n**2 < BLAS_ADVANTAGE * order * self.laplacian.nnz:
            return apply(self._sum(np.eye(n), series).T, signals)
        return from_rows(self._sum(as_rows(signals), series), signals)

    def _sum(self, rows: Floats, series: Floats) -> Floats:
        filtered = np.empty(rows.shape)
        for start in range(0, len(rows), TILE):
            tile = np.array(rows[start : start + TILE].T, order="C")
            total = tile * (series[0] / 2)
            _recur(*self._doubled, series, tile, np.zeros(tile.shape), total)
            filtered[start : start + TILE] = total.T
        return filtered


def edge_energy(rows: Floats, ends: Integers, weights: Floats) -> Floats:
    """Σ wᵢⱼ (xᵢ − xⱼ)² for each row, over (edges, 2) ends."""
    energy = np.zeros(len(rows))
    room = np.empty((rows.shape[1], min(TILE, len(rows))))
    _add_edges(np.ascontiguousarray(rows), ends.view(np.uint64), weights, room, energy)
    return energy


@kernel
def _recur(
    starts: Integers,
    columns: Integers,
    values: Floats,
    series: Floats,
    current: Floats,
    previous: Floats,
    total: Floats,
) -> None:
    """Tₖ = 2L̃Tₖ₋₁ − Tₖ₋₂, written over Tₖ₋₂. The sparse matrix is 2L̃."""
    width = current.shape[1]
    for k in range(1, len(series)):
        share, term = 0.5 if k == 1 else 1.0, series[k]
        for i in range(len(current)):
            for t in range(width):
                previous[i, t] = -previous[i, t]
            for entry in range(starts[i], starts[i + 1]):
                j, value = columns[entry], share * values[entry]
                for t in range(width):
                    previous[i, t] += value * current[j, t]
            for t in range(width):
                total[i, t] += term * previous[i, t]
        current, previous = previous, current


@kernel
def _add_edges(
    rows: Floats, ends: NDArray[np.uint64], weights: Floats, tile: Floats, energy: Floats
) -> None:
    for start in range(0, len(rows), TILE):
        batch, sums = rows[start : start + TILE], energy[start : start + TILE]
        for i in range(rows.shape[1]):
            for t in range(len(batch)):
                tile[i, t] = batch[t, i]
        for edge in range(len(weights)):
            i, j, weight = ends[edge, 0], ends[edge, 1], weights[edge]
            for t in range(len(batch)):
                sums[t] += weight * (tile[i, t] - tile[j, t]) ** 2
