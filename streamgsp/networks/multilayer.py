"""Networks whose layers are labelled by time, frequency, person or anything else."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError, suggest

type Sparse = scipy.sparse.csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Multilayer:
    """The same nodes in every layer. A *vertex* is one node in one layer.

    Vertices are numbered in C order over (*aspects, node). Rows are sources, columns targets.

    >>> pair = [[0, 2], [2, 0]]
    >>> Multilayer.of([pair, pair], time=[0, 1]).chained("time", 1).supra_adjacency().toarray()
    array([[0., 2., 1., 0.],
           [2., 0., 0., 1.],
           [1., 0., 0., 2.],
           [0., 1., 2., 0.]])
    """

    aspects: dict[str, tuple[Hashable, ...]]
    """The labels along each axis of layers."""
    within: Sparse
    """(vertices, vertices) edges inside layers."""
    between: Sparse
    """(vertices, vertices) links between layers."""

    @classmethod
    def of(cls, layers: Any, /, **aspects: Iterable[Hashable]) -> Self:
        """Unlinked layers, from a (..., nodes, nodes) array or a list of matrices, dense or sparse.

        Each keyword names an axis and gives its labels. Self-loops are dropped.
        """
        stack = _flattened(layers)
        named = {name: tuple(labels) for name, labels in aspects.items()}
        named = named or {"layer": tuple(range(len(stack)))}
        shape = tuple(map(len, named.values()))
        axes = layers.shape[:-2] if getattr(layers, "ndim", 0) > 3 and aspects else shape
        if not stack or prod(shape) != len(stack) or axes != shape:
            counts = dict(zip(named, shape, strict=True))
            raise InputError(
                f"There are {len(stack)} layers, and labels for {counts}. Give at least one layer, "
                "and the labels of each axis in the order of the axes."
            )
        for name, labels in named.items():
            if len(set(labels)) < len(labels):
                raise InputError(f"The labels of {name} repeat. Give each layer its own.")
        blocks = []
        for layer, place in zip(stack, np.ndindex(shape), strict=True):
            name = ", ".join(f"{key}={named[key][i]}" for key, i in zip(named, place, strict=True))
            blocks.append(_edges(layer, f"The layer {name}"))
            if blocks[-1].nodes != blocks[0].nodes:
                raise InputError(
                    f"The layer {name} has {blocks[-1].nodes} nodes, and the first has "
                    f"{blocks[0].nodes}. Give an absent node a row and a column of zeros."
                )
            if not len(blocks[-1].weights):
                raise InputError(
                    f"The layer {name} is empty: it has no edge. Leave it out, or lower the "
                    "threshold that emptied it."
                )
        within = _block_diagonal(blocks)
        return cls(named, within, scipy.sparse.csr_array(within.shape))

    @property
    def n_layers(self) -> int:
        return prod(map(len, self.aspects.values()))

    @property
    def n_nodes(self) -> int:
        return self.within.shape[0] // self.n_layers

    @property
    def shape(self) -> tuple[int, ...]:
        """Of an array with a value for each vertex: (*aspects, nodes)."""
        return (*map(len, self.aspects.values()), self.n_nodes)

    @property
    def mean_weight(self) -> float:
        """Of the edges inside layers."""
        return float(self.within.data.mean())

    def __repr__(self) -> str:
        axes = " × ".join(f"{len(labels)} {name}" for name, labels in self.aspects.items())
        return f"<Multilayer: {axes} × {self.n_nodes} nodes>"

    def layers(self) -> list[Sparse]:
        n = self.n_nodes
        return [self.within[i : i + n, i : i + n] for i in range(0, self.within.shape[0], n)]

    def strengths(self) -> Floats:
        """(*aspects, nodes) the weight of each vertex's edges, as the mean of in and out."""
        return (self.within.sum(axis=0) + self.within.sum(axis=1)).reshape(self.shape) / 2

    def axis(self, aspect: str) -> int:
        if aspect not in self.aspects:
            raise InputError(f"There is no aspect {aspect!r}. {suggest(aspect, self.aspects)}")
        return list(self.aspects).index(aspect)

    def vertices(self, **labels: Hashable) -> Integers:
        """The numbers of the vertices with these labels, as (*other aspects, nodes)."""
        where: list[int | slice] = [slice(None)] * len(self.aspects)
        for aspect, label in labels.items():
            axis, known = self.axis(aspect), self.aspects[aspect]
            if label not in known:
                remedy = suggest(str(label), map(str, known))
                raise InputError(f"No layer has the {aspect} {label!r}. {remedy}")
            where[axis] = known.index(label)
        return np.arange(prod(self.shape)).reshape(self.shape)[tuple(where)]

    def select(self, **labels: Hashable) -> Self:
        """The layers with these labels, and the links among them: `select(band="alpha")`."""
        kept = self.vertices(**labels).ravel()
        aspects = {name: known for name, known in self.aspects.items() if name not in labels}
        return type(self)(aspects, self.within[kept][:, kept], self.between[kept][:, kept])

    def chained(self, aspect: str, weight: float | None = None) -> Self:
        """With each node linked to itself in the next layer along an ordered aspect, such as time.

        The weight, ω, is by default the mean of the edges.
        """
        first = np.arange(self.shape[self.axis(aspect)] - 1)
        return self._uniformly_linked(aspect, first, first + 1, weight)

    def coupled(self, aspect: str, weight: float | None = None) -> Self:
        """As `chained`, but to all other layers along an aspect that has no order."""
        first, second = np.triu_indices(self.shape[self.axis(aspect)], 1)
        return self._uniformly_linked(aspect, first, second, weight)

    def linked(
        self, one: Mapping[str, Hashable], other: Mapping[str, Hashable], weights: ArrayLike
    ) -> Self:
        """With supplied or measured links, both ways: `linked({"band": "delta"}, {...}, w)`.

        `weights` is (nodes, nodes) from `one` to `other`, or (*other aspects, nodes, nodes).
        """
        sources, targets = self.vertices(**one), self.vertices(**other)
        if one.keys() != other.keys() or one == other:
            raise InputError(f"Cannot link {one} to {other}. Give two labels of the same aspects.")
        shape = (*sources.shape, self.n_nodes)
        if (given := np.shape(weights)) not in (shape, shape[-2:]):
            raise InputError(
                f"These links need weights of shape {shape}, but they have {given}. For links from "
                "each node to itself, use np.diag."
            )
        return self._with_links(sources[..., None], targets[..., None, :], weights)

    def supra_adjacency(self) -> Sparse:
        return self.within + self.between

    def supra_laplacian(self) -> Sparse:
        """D − A, with out-strengths in D."""
        adjacency = self.supra_adjacency()
        return (scipy.sparse.diags_array(adjacency.sum(axis=1)) - adjacency).tocsr()

    def _uniformly_linked(
        self, aspect: str, first: Integers, second: Integers, weight: float | None
    ) -> Self:
        along = np.moveaxis(self.vertices(), self.axis(aspect), 0)
        weight = self.mean_weight if weight is None else weight
        return self._with_links(along[first], along[second], weight)

    def _with_links(self, sources: Integers, targets: Integers, weights: ArrayLike) -> Self:
        rows, columns, values = np.broadcast_arrays(sources, targets, np.asarray(weights, float))
        _check_weights(values, "A link between layers")
        present = values > 0
        links = scipy.sparse.csr_array(
            (values[present], (rows[present], columns[present])), shape=self.within.shape
        )
        return replace(self, between=self.between + links + links.T)


class _Edges(NamedTuple):
    nodes: int
    ends: Integers
    """(2, edges)."""
    weights: Floats


def edges_of(matrix: Any, name: str) -> Sparse:
    """A checked square matrix of weights, without its diagonal."""
    return _block_diagonal([_edges(matrix, name)])


def _edges(matrix: Any, name: str) -> _Edges:
    """Making a sparse array takes so long that all layers get one together."""
    try:
        given = matrix.tocoo() if scipy.sparse.issparse(matrix) else np.asarray(matrix, float)
    except TypeError, ValueError:
        raise InputError(f"{name} is not a matrix of numbers. Give (nodes, nodes).") from None
    if given.ndim != 2 or given.shape[0] != given.shape[1] or not given.shape[0]:
        raise InputError(f"{name} has the shape {given.shape}. Give a square matrix.")
    ends = np.array(given.nonzero(), np.int64)
    weights = given[*ends] if isinstance(given, np.ndarray) else given.data[given.data != 0]
    kept = ends[0] != ends[1]
    _check_weights(weights[kept], name)
    return _Edges(given.shape[0], ends[:, kept], weights[kept].astype(float))


def _block_diagonal(blocks: list[_Edges]) -> Sparse:
    n = blocks[0].nodes
    ends = np.hstack([block.ends + k * n for k, block in enumerate(blocks)])
    weights = np.concatenate([block.weights for block in blocks])
    return scipy.sparse.csr_array((weights, tuple(ends)), shape=(n * len(blocks),) * 2)


def _check_weights(weights: Floats, name: str) -> None:
    if not np.isfinite(weights).all():
        raise InputError(f"{name} holds NaN or infinity. Use 0 where there is no edge.")
    if (weights < 0).any():
        raise InputError(f"{name} has a weight of {weights.min():g}. Clip the weights at 0.")


def _flattened(layers: Any) -> list[Any]:
    """The matrices of an array or of nested lists, in C order."""
    if scipy.sparse.issparse(layers) or not _holds_matrices(layers):
        return [] if isinstance(layers, Sequence) and not layers else [layers]
    return [matrix for part in layers for matrix in _flattened(part)]


def _holds_matrices(given: Any) -> bool:
    for _ in range(3):
        if scipy.sparse.issparse(given):
            return True
        if not isinstance(given, Sequence | np.ndarray) or isinstance(given, str) or not len(given):
            return False
        given = given[0]
    return True
