"""The Leiden algorithm, for a quality of the form Σᵢⱼ (A − UUᵀ)ᵢⱼ δ(gᵢ, gⱼ).

U has a column for each layer, so the null term is never formed, and grouping vertices keeps
the form. After Traag, Waltman and van Eck, "From Louvain to Leiden: guaranteeing well-connected
communities" (2019).
"""

from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.networks.multilayer import Sparse

SMALLEST_GAIN = 1e-9
"""In mean edge weights. Without it, rounding could pass a vertex to and fro for ever."""

type _Rows = tuple[NDArray[np.int32], NDArray[np.int32], Floats]
type _Terms = tuple[_Rows, _Rows, _Rows]
type _Tally = tuple[Floats, Flags, Integers]


class Quality(NamedTuple):
    """Its matrices are bare compressed rows: SciPy takes longer to make one than to search it."""

    adjacency: _Rows
    """A, symmetric."""
    null: _Rows
    """U, (vertices, layers)."""
    layers: int

    @classmethod
    def from_sparse(cls, adjacency: Sparse, null: Sparse) -> Self:
        return cls(_rows(adjacency), _rows(null), null.shape[1])

    @property
    def vertices(self) -> int:
        return len(self.null[0]) - 1

    def of(self, labels: Integers) -> float:
        """As a share of all weight."""
        (starts, neighbours, weights), (_, _, shares), _ = self.grouped(labels)
        inside = neighbours == np.arange(len(starts) - 1).repeat(np.diff(starts))
        return float((weights[inside].sum() - shares @ shares) / weights.sum())

    def grouped(self, groups: Integers) -> Self:
        """With each group as one vertex. Groups are numbered from 0, without a gap."""
        members, n = np.argsort(groups, stable=True), int(groups.max()) + 1
        adjacency = _merged(self.adjacency, members, groups, groups, n)
        null = _merged(self.null, members, groups, np.arange(self.layers), self.layers)
        return type(self)(adjacency, null, self.layers)

    def terms(self) -> _Terms:
        """A, U and Uᵀ."""
        starts, layers, shares = self.null
        order = np.argsort(layers, stable=True)
        ends = layers[order].searchsorted(np.arange(self.layers + 1)).astype(np.int32)
        peers = np.arange(self.vertices, dtype=np.int32).repeat(np.diff(starts))
        return self.adjacency, self.null, (ends, peers[order], shares[order])


def improved(
    quality: Quality, labels: Integers, rng: np.random.Generator, blocks: Integers | None = None
) -> Integers:
    """One pass from single vertices up to whole modules. The quality never falls.

    With `blocks`, what a block holds of a module moves as one.
    """
    labels, homes = numbered(labels), np.arange(len(labels))
    if blocks is not None:
        homes = numbered(blocks * len(labels) + labels)
        quality, labels = quality.grouped(homes), _of_groups(labels, homes)
    while True:
        n = len(labels)
        terms = quality.terms()
        tally = np.zeros(n), np.zeros(n, bool), np.empty(n, np.int64)
        sizes = np.bincount(labels, minlength=n)
        unused = np.argsort(sizes > 0, kind="stable")
        _move(terms, labels, sizes, unused, rng.permutation(n), np.ones(n, bool), tally)
        pieces = np.arange(n)
        _refine(terms, labels, pieces, rng.permutation(n), np.ones(n, bool), tally)
        pieces, labels = numbered(pieces), numbered(labels)
        if pieces.max() == n - 1:
            return labels[homes]
        quality, labels, homes = quality.grouped(pieces), _of_groups(labels, pieces), pieces[homes]


def numbered(labels: NDArray[np.integer[Any]]) -> Integers:
    """The same groups, numbered from 0 in the order in which they first appear.

    >>> numbered(np.array([7, 3, 7, 5]))
    array([0, 1, 0, 2])
    """
    _, first, groups = np.unique(labels, return_index=True, return_inverse=True)
    return first.argsort().argsort()[groups]


def _of_groups(labels: Integers, groups: Integers) -> Integers:
    shared = np.empty(groups.max() + 1, np.int64)
    shared[groups] = labels
    return shared


def _rows(matrix: Sparse) -> _Rows:
    return np.asarray(matrix.indptr, np.int32), np.asarray(matrix.indices, np.int32), matrix.data


def _merged(
    matrix: _Rows, members: Integers, rows: Integers, columns: Integers, width: int
) -> _Rows:
    """The sums over groups of rows and of columns. `members` lists the rows by group."""
    size = len(matrix[2])
    merged = np.zeros(rows.max() + 2, np.int32), np.empty(size, np.int32), np.empty(size)
    _merge(matrix, members, rows, columns, np.full(width, -1), merged)
    return merged[0], merged[1][: merged[0][-1]], merged[2][: merged[0][-1]]


@kernel
def _merge(
    matrix: _Rows,
    members: Integers,
    rows: Integers,
    columns: Integers,
    places: Integers,
    merged: _Rows,
) -> None:
    (starts, indices, values), (new_starts, new_indices, sums) = matrix, merged
    count = 0
    for member in members:
        for e in range(starts[member], starts[member + 1]):
            column = columns[indices[e]]
            if places[column] < new_starts[rows[member]]:  # new to this row
                places[column], new_indices[count], sums[count] = count, column, 0.0
                count += 1
            sums[places[column]] += values[e]
        new_starts[rows[member] + 1] = count


@kernel
def _tally(terms: _Terms, vertex: int, labels: Integers, tally: _Tally) -> int:
    """Sum the ties of a vertex to its own group, which is first, and to each that it touches."""
    (starts, neighbours, weights), (spans, layers, shares), (ends, peers, strengths) = terms
    ties, listed, groups = tally
    own = labels[vertex]
    groups[0], ties[own], listed[own], count = own, 0.0, True, 1
    for e in range(starts[vertex], starts[vertex + 1]):
        if neighbours[e] != vertex:
            group = labels[neighbours[e]]
            if not listed[group]:
                groups[count], ties[group], listed[group] = group, 0.0, True
                count += 1
            ties[group] += weights[e]
    for s in range(spans[vertex], spans[vertex + 1]):
        share = shares[s]
        ties[own] += share * share  # the vertex is among its layer's peers
        for e in range(ends[layers[s]], ends[layers[s] + 1]):
            ties[labels[peers[e]]] -= share * strengths[e]
    for k in range(count):
        listed[groups[k]] = False
    return count


@kernel
def _move(
    terms: _Terms,
    labels: Integers,
    sizes: Integers,
    unused: Integers,
    queue: Integers,
    queued: Flags,
    tally: _Tally,
) -> None:
    """Move vertices to their best module, and look again at the neighbours of those that moved."""
    starts, neighbours, _ = terms[0]
    ties, _, groups = tally
    n, n_unused = len(labels), 0
    for size in sizes:
        n_unused += size == 0
    head, tail = 0, n
    while head < tail:
        vertex = queue[head % n]
        head += 1
        queued[vertex] = False
        own = best = labels[vertex]
        for k in range(1, _tally(terms, vertex, labels, tally)):
            if ties[groups[k]] > ties[best] + SMALLEST_GAIN:
                best = groups[k]
        if ties[best] < -SMALLEST_GAIN and sizes[own] > 1:  # better off alone
            n_unused -= 1
            best = unused[n_unused]
        if best == own:
            continue
        labels[vertex] = best
        sizes[best] += 1
        sizes[own] -= 1
        if sizes[own] == 0:
            unused[n_unused] = own
            n_unused += 1
        for e in range(starts[vertex], starts[vertex + 1]):
            other = neighbours[e]
            if not queued[other] and labels[other] != best:
                queue[tail % n], queued[other] = other, True
                tail += 1


@kernel
def _refine(
    terms: _Terms, labels: Integers, pieces: Integers, order: Integers, alone: Flags, tally: _Tally
) -> None:
    """Gather the vertices of each module into well-tied pieces, each named after its founder."""
    ties, _, groups = tally
    for vertex in order:
        if alone[vertex]:
            best, most = vertex, SMALLEST_GAIN
            for k in range(1, _tally(terms, vertex, pieces, tally)):
                if labels[groups[k]] == labels[vertex] and ties[groups[k]] > most:
                    best, most = groups[k], ties[groups[k]]
            if best != vertex:
                pieces[vertex], alone[vertex], alone[best] = best, False, False
