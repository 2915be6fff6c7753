"""Which sensors to keep, and how to rebuild the others from them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.graph.checks import checked_count, checked_nodes, checked_signals
from streamgsp.graph.graph import Graph
from streamgsp.graph.laplacians import laplacian_of
from streamgsp.graph.signals import apply, as_rows, from_rows

SENSORS_PER_MODE = 1.5
"""With no sensor to spare, what lies outside the band is amplified."""
_RIDGE = 1e-8
_BLIND = 1e-8
"""A singular value under this share of the largest is a mode that the sensors cannot see."""


class Sampling:
    """Rebuilds signals of the lowest modes U from the sensors S: x = U pinv(U[S]) x[S].

    >>> path = Graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> sampling = Sampling.best(path, 2, modes=2)
    >>> sampling.sensors, sampling.reconstruct([1, 5]).round(9)
    (array([0, 2]), array([1., 3., 5.]))
    """

    sensors: Integers
    modes: int
    noise_gain: float
    """1 / σmin(U[S]): at most so much does an error's norm grow."""
    matrix: Floats
    """(nodes, sensors)."""

    def __init__(self, graph: Graph, sensors: Any, modes: int | None = None) -> None:
        """`sensors` are labels, numbers or a mask. By default there are two modes to three."""
        self.sensors = checked_nodes(sensors, graph.labels, len(graph))
        band = _band(graph, len(self.sensors), modes)
        self.modes = band.shape[1]
        left, singular, right = np.linalg.svd(band[self.sensors], full_matrices=False)
        if (rank := np.sum(singular > _BLIND * singular[0])) < self.modes:
            raise InputError(
                f"These {len(self.sensors)} sensors tell only {rank} of the lowest {self.modes} "
                "modes apart. Take fewer modes or more sensors, with one in every component of "
                "the graph. Modes of one eigenvalue come together."
            )
        self.noise_gain = float(1 / singular[-1])
        self.matrix = band @ (right.T / singular) @ left.T

    @classmethod
    def best(
        cls, graph: Graph, count: int, modes: int | None = None, among: Any = None
    ) -> Sampling:
        """Add in turn the sensor that raises det(U[S]ᵀU[S]) most. `among` limits the choice."""
        nodes = np.arange(len(graph))
        if among is not None:
            nodes = checked_nodes(among, graph.labels, len(graph))
        count = checked_count(count, "count", len(nodes))
        rows = _band(graph, count, modes)[nodes]
        information = _RIDGE * np.eye(rows.shape[1])
        chosen: list[int] = []
        for _ in range(count):
            gains = np.vecdot(rows, np.linalg.solve(information, rows.T).T)
            gains[chosen] = -1
            chosen.append(int(np.argmax(gains >= gains.max() * (1 - 1e-6))))  # symmetry makes ties
            information += np.outer(rows[chosen[-1]], rows[chosen[-1]])
        return cls(graph, nodes[chosen], rows.shape[1])

    def reconstruct(self, measured: ArrayLike) -> Floats:
        """All nodes from `signals[:, sensors]`. The sensors, too, get their bandlimited values."""
        return apply(self.matrix, checked_signals(measured, len(self.sensors)))


def fill_harmonically(graph: Graph, signals: ArrayLike) -> Floats:
    """Replace NaN by the smoothest values, x_u = −L_uu⁻¹ L_uk x_k.

    NaN stays where a sample has no value in a whole component.

    >>> fill_harmonically(Graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]]), [1, np.nan, 5]).round(9)
    array([1., 3., 5.])
    """
    from streamgsp.numerics.gaussian import Conditional  # brings numba

    signals = checked_signals(signals, len(graph))
    rows = np.array(as_rows(signals), order="C")
    hidden = ~np.isfinite(rows)
    harmonic = Conditional.harmonic(laplacian_of(graph.weights))
    if len(rows) > 2 * len(graph) and (hidden == hidden[0]).all():
        harmonic.fill_alike(rows, hidden[0])
    else:
        harmonic.fill(rows, hidden)
    if np.count_nonzero(graph.eigenvalues == 0) == 1:
        rows[hidden.all(axis=1)] = np.nan
    else:
        from scipy.sparse.csgraph import connected_components

        parts = connected_components(graph.to_sparse())[1]
        rows[~(~hidden @ (parts[:, None] == parts))] = np.nan
    return from_rows(rows, signals)


def _band(graph: Graph, sensors: int, modes: int | None) -> Floats:
    return graph.band(max(1, round(sensors / SENSORS_PER_MODE)) if modes is None else modes)
