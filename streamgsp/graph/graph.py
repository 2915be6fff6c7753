"""The `Graph` class."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.graph import exchange
from streamgsp.graph.checks import checked_count, checked_signals, checked_weights, square
from streamgsp.graph.filters import Response, gains_at
from streamgsp.graph.fourier import follow, fourier_basis, whole_band
from streamgsp.graph.laplacians import Kind, laplacian_of, root_degrees
from streamgsp.graph.signals import apply, as_rows, over_axes, scale
from streamgsp.graph.storage import SavedGraph
from streamgsp.graph.weights import thinned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WORTH_A_KERNEL = 4096
"""From this many values on, walking a sparse graph's edges beats a product with its Laplacian."""


class Graph:
    """An undirected weighted graph with its Fourier basis, which is computed on construction.

    Signals are time first: (nodes,), (n, nodes) or (n, nodes, 3). NaN spoils its own sample.

    >>> graph = Graph([[0, 1], [1, 0]])
    >>> graph.eigenvalues
    array([0., 2.])
    >>> graph.smoothness([[5, 5], [5, 2]])
    array([0., 9.])
    """

    weights: Floats
    kind: Kind
    """Which Laplacian it has."""
    laplacian: Floats
    """By default the combinatorial one, L = D − W."""
    eigenvalues: Floats
    """Ascending. There is one zero for each connected component."""
    basis: Floats
    """(nodes, modes), orthonormal. For the random-walk Laplacian, UᵀDU = I instead."""
    labels: tuple[str, ...] | None

    def __init__(
        self,
        weights: ArrayLike,
        labels: Sequence[str] | None = None,
        *,
        laplacian: Kind = "combinatorial",
    ) -> None:
        """`weights` may be dense or a SciPy sparse array. Self-loops are dropped."""
        self._connect(checked_weights(weights), labels, laplacian)
        if laplacian == "random_walk":
            self.eigenvalues, modes = fourier_basis(laplacian_of(self.weights, "normalised"))
            self.basis = modes / root_degrees(self.weights)[:, None]
        else:
            self.eigenvalues, self.basis = fourier_basis(self.laplacian)

    def _connect(self, weights: Floats, labels: Sequence[str] | None, kind: Kind) -> None:
        if labels is not None and not len(labels) == len(set(labels)) == len(weights):
            raise InputError(f"A graph of {len(weights)} nodes needs as many distinct labels.")
        self.weights, self.kind = weights, kind
        self.laplacian = laplacian_of(weights, kind)
        self.labels = None if labels is None else tuple(labels)

    @classmethod
    def decomposed(
        cls,
        weights: Floats,
        eigenvalues: Floats,
        basis: Floats,
        labels: Sequence[str] | None,
        kind: Kind = "combinatorial",
    ) -> Self:
        """A graph whose basis was computed elsewhere."""
        graph = cls.__new__(cls)
        graph._connect(weights, labels, kind)
        graph.eigenvalues, graph.basis = eigenvalues, basis
        return graph

    @classmethod
    def learn(
        cls,
        samples: ArrayLike,
        method: str = "log_degree",
        labels: Sequence[str] | None = None,
        **options: float,
    ) -> Self:
        """The graph on which (n, sensors) or (n, sensors, 3) samples are smooth, with tr L = N.

        `method` is "log_degree", "fgl3sr", "igl3sr" or "correlation", and NaN counts as missing.
        "nearest_neighbours" takes positions instead: (sensors, 2 or 3), or frames of markers.
        `options` go to the method's function in `streamgsp.learning`.
        """
        from streamgsp.learning import learn_from_samples  # brings numba

        return cls(learn_from_samples(np.asarray(samples, dtype=float), method, **options), labels)

    @classmethod
    def load(cls, path: str | Path, text: str | None = None) -> Self:
        """Read a saved graph, with the signs that its modes had. `text` stands in for the file."""
        saved = SavedGraph.load(path, text)
        try:
            graph = cls(saved.weights, saved.labels, laplacian=saved.laplacian)
            return graph.following(square(saved.basis, len(graph)))[0]
        except InputError as error:
            raise InputError(f"{path} is damaged. {error}") from None

    def save(self, path: str | Path) -> None:
        """Write the graph as JSON. The file appears whole or not at all."""
        weights, basis = self.weights.tolist(), self.basis.tolist()
        SavedGraph(self.labels, weights, basis, self.kind).save(path)

    @classmethod
    def from_networkx(cls, graph: Any, weight: str = "weight") -> Self:
        """Its nodes' names become the labels. An edge without the attribute `weight` weighs 1."""
        return cls(*exchange.from_networkx(graph, weight))

    @classmethod
    def from_pygsp(cls, graph: Any) -> Self:
        weights, kind = exchange.from_pygsp(graph)
        return cls(weights, laplacian=kind)

    def to_sparse(self) -> Any:
        """The weights as a `scipy.sparse.csr_array`."""
        from scipy.sparse import csr_array

        return csr_array(self.weights)

    def to_networkx(self) -> Any:
        return exchange.to_networkx(self.weights, self.labels)

    def to_pygsp(self) -> Any:
        return exchange.to_pygsp(self.weights, self.kind)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        return f"<Graph: {len(self)} nodes, {np.count_nonzero(self.weights) // 2} edges>"

    def following(self, previous: Floats) -> tuple[Self, Integers]:
        """This graph with modes that resemble a previous basis, and each one's predecessor."""
        graph = copy(self)
        metric = root_degrees(self.weights)[:, None] if self.kind == "random_walk" else 1.0
        modes, predecessors = follow(self.eigenvalues, self.basis * metric, previous * metric)
        graph.basis = modes / metric
        return graph, predecessors

    def select(self, nodes: Sequence[int], labels: Sequence[str] | None = None) -> Self:
        """The graph among these nodes, in this order. A mere reordering keeps the modes."""
        weights = self.weights[np.ix_(nodes, nodes)]
        if len(nodes) == len(self):
            basis = self.basis[list(nodes)]
            return self.decomposed(weights, self.eigenvalues, basis, labels, self.kind)
        return type(self)(weights, labels, laplacian=self.kind)

    def with_laplacian(self, kind: Kind) -> Self:
        return self if kind == self.kind else type(self)(self.weights, self.labels, laplacian=kind)

    def thinned(self, threshold: float | None = None) -> Self:
        """Without the edges up to a weight, by default the mean. No component falls apart."""
        return type(self)(thinned(self.weights, threshold), self.labels, laplacian=self.kind)

    def band(self, modes: int) -> Floats:
        """The lowest modes as columns, and any more that share the last one's eigenvalue."""
        modes = checked_count(modes, "modes", len(self))
        return self.basis[:, : whole_band(self.eigenvalues, modes)]

    def require_orthonormal(self, purpose: str) -> None:
        if self.kind == "random_walk":
            raise InputError(
                f"The random-walk Laplacian's modes are not orthonormal, as {purpose} needs. "
                "Use `graph.with_laplacian('normalised')`."
            )

    @property
    def analysis(self) -> Floats:
        """The inverse of `basis`: Uᵀ, or for the random-walk Laplacian UᵀD."""
        if self.kind == "random_walk":
            return self.basis.T * root_degrees(self.weights) ** 2
        return self.basis.T

    def gft(self, signals: ArrayLike) -> Floats:
        """The graph Fourier transform, x̂ = Uᵀx."""
        return apply(self.analysis, checked_signals(signals, len(self.weights)))

    def igft(self, coefficients: ArrayLike) -> Floats:
        """The inverse transform, x = Ux̂."""
        return apply(self.basis, checked_signals(coefficients, len(self.weights)))

    def smoothness(self, signals: ArrayLike) -> Floats:
        """Σ λₖx̂ₖ² = Σ wᵢⱼ ‖xᵢ − xⱼ‖² over the edges, for each sample. Small means smooth.

        With the normalised Laplacian, each x is first divided by the root of its degree.
        """
        x = self._comparable(signals)
        if x.ndim > 1 and x.size >= WORTH_A_KERNEL and (edges := self._few_edges):
            from streamgsp.graph.sparse import edge_energy  # brings numba

            energy = edge_energy(as_rows(x), *edges)
            return energy if x.ndim == 2 else energy.reshape(len(x), -1).sum(axis=1)
        pulls = apply(self._combinatorial, x)
        energy = np.vecdot(pulls, x) if x.ndim < 3 else (pulls * x).sum(axis=(1, 2))
        return np.maximum(energy, 0)

    def node_smoothness(self, signals: ArrayLike) -> Floats:
        """½ Σⱼ wᵢⱼ ‖xᵢ − xⱼ‖² for each sample and node i. Over the nodes it sums to `smoothness`.

        >>> Graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).node_smoothness([0, 0, 4])
        array([0., 8., 8.])
        """
        x = self._comparable(signals)
        x = x - (x[:1] if x.ndim == 1 else x[:, :1])  # an offset would drown the differences
        laplacian = self._combinatorial
        return np.maximum(over_axes(x * apply(laplacian, x) - apply(laplacian, x * x) / 2), 0)

    def bandlimited(
        self, signals: ArrayLike, modes: int, keep: Literal["lowest", "largest"] = "lowest"
    ) -> Floats:
        """Each sample from its lowest modes alone, or from its own largest coefficients."""
        if keep == "largest":
            return self.igft(largest(self.gft(signals), checked_count(modes, "modes", len(self))))
        if keep != "lowest":
            raise InputError(f"`keep` is {keep!r}. Choose 'lowest' or 'largest'.")
        band = self.band(modes)
        signals = checked_signals(signals, len(self))
        return apply(band, apply(self.analysis[: band.shape[1]], signals))

    def gains(self, kind: str | Response, **parameters: Any) -> Floats:
        """A filter's gain for every mode. See `streamgsp.graph.filters` for the kinds."""
        return gains_at(self.eigenvalues, kind, **parameters)

    def filter(self, signals: ArrayLike, kind: str | Response, **parameters: Any) -> Floats:
        """U g(Λ) Uᵀx, such as `graph.filter(x, "heat", tau=2)`. `kind` may be a function of λ."""
        signals, gains = checked_signals(signals, len(self)), self.gains(kind, **parameters)
        if signals.size > self.basis.size:  # one product with them, at the price of one without
            return apply(self.basis * gains @ self.analysis, signals)
        return apply(self.basis, scale(gains, apply(self.analysis, signals)))

    def plot(
        self,
        signal: ArrayLike | None = None,
        positions: ArrayLike | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the graph, with one sample as its nodes' colours.

        Of `positions`, the first two columns are used. Without them, the edges place the nodes.
        """
        from streamgsp.graph.plots import draw_graph  # brings matplotlib

        return draw_graph(self.weights, self.labels, signal, positions, ax)

    def plot_spectrum(self, signals: ArrayLike | None = None, ax: Axes | None = None) -> Axes:
        """Draw the signals' mean energy at each eigenvalue, or else the eigenvalues."""
        from streamgsp.graph.plots import draw_spectrum

        return draw_spectrum(self.eigenvalues, None if signals is None else self.gft(signals), ax)

    def _comparable(self, signals: ArrayLike) -> Floats:
        """The values whose differences along the edges this Laplacian measures."""
        signals = checked_signals(signals, len(self.weights))
        if self.kind == "normalised":
            return scale(1 / root_degrees(self.weights), signals)
        return signals

    @cached_property
    def _combinatorial(self) -> Floats:
        return self.laplacian if self.kind == "combinatorial" else laplacian_of(self.weights)

    @cached_property
    def _few_edges(self) -> tuple[Integers, Floats] | None:
        """The ends and weights of the edges, unless there are too many to walk."""
        ends = np.ascontiguousarray(np.argwhere(np.triu(self.weights)))
        return (ends, self.weights[*ends.T]) if 6 * len(ends) < self.weights.size else None


def largest(coefficients: Floats, count: int) -> Floats:
    """Each sample's largest coefficients, and 0 for the rest. Of equal ones the lower mode stays.

    A marker's three axes count together, so that turning the room changes nothing.
    """
    energy = over_axes(coefficients**2)
    kept = np.zeros(energy.shape)
    np.put_along_axis(kept, np.argsort(-energy, stable=True)[..., :count], 1, axis=-1)
    return coefficients * (kept[..., None] if coefficients.ndim == 3 else kept)
