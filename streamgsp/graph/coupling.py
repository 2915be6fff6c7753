"""How closely activity follows a graph: aligned and liberal parts, and the decoupling index.

See Lioi et al., "Gradients of connectivity as graph Fourier bases of brain activity". Signals are
taken as they come: remove each node's mean first, and refer EEG to the average.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.checks import checked_count, checked_signals
from streamgsp.graph.graph import Graph
from streamgsp.graph.signals import apply, as_rows, scale

type Null = Literal["informed", "uninformed"]

_ROUNDING = 1e-13
"""A part with less than this share of the mean energy is empty."""


class Coupling[T](NamedTuple):
    aligned: T
    """Of each node, the root mean square of its part in the lowest modes."""
    liberal: T
    """The same for the other modes."""
    decoupling: T
    """The structural-decoupling index, log₂(liberal / aligned). It is NaN if both are 0."""


class Significance(NamedTuple):
    observed: Floats
    expected: Floats
    """The mean over the surrogates."""
    p: Floats
    """Two-sided, and corrected across the nodes by the largest deviation in each surrogate."""


def median_split(graph: Graph, signals: ArrayLike) -> int:
    """How many of the lowest modes hold half of the energy. At least one is left over."""
    return _split(graph, _spectral_moments(graph, signals), None)


def aligned_and_liberal(
    graph: Graph, signals: ArrayLike, modes: int | None = None
) -> tuple[Floats, Floats]:
    """The part in the lowest modes, by default those of `median_split`, and the remainder."""
    aligned = graph.bandlimited(signals, median_split(graph, signals) if modes is None else modes)
    return aligned, np.asarray(signals) - aligned


def coupling(graph: Graph, signals: ArrayLike, modes: int | None = None) -> Coupling[Floats]:
    """The size of both parts at each node, and the index.

    >>> coupling(Graph([[0, 1], [1, 0]]), [[5, -3], [-5, 3]]).decoupling.round(9)
    array([2., 2.])
    """
    moments = _spectral_moments(graph, signals)
    return Coupling(*_sizes(graph.basis, moments, _split(graph, moments, modes)))


def surrogates(
    graph: Graph, signals: ArrayLike, draws: int, null: Null = "informed", seed: int = 0
) -> Iterator[Floats]:
    """V diag(±1) Vᵀx, with one random sign for each mode and all time.

    V is the graph's basis if `null` is "informed". If "uninformed", it is that of the expected
    random graph with the same degrees, which knows nothing else of this one.
    """
    basis = _null_basis(graph, null)
    spectrum = apply(basis.T, checked_signals(signals, len(graph)))
    return (apply(basis, scale(signs, spectrum)) for signs in _signs(draws, len(graph), seed))


def surrogate_test(
    graph: Graph,
    signals: ArrayLike,
    modes: int | None = None,
    *,
    draws: int = 999,
    null: Null = "informed",
    seed: int = 0,
) -> Coupling[Significance]:
    """Compare `coupling` with that of `surrogates`, split at the same mode.

    On a graph that was learned from these very signals, the test is circular.
    """
    moments = _spectral_moments(graph, signals)
    modes, basis = _split(graph, moments, modes), graph.basis
    flips = _signs(draws, len(graph), seed)
    # Only second moments enter, so the cost of a draw does not grow with the signals' length.
    if null == "informed":
        drawn = (moments * signs * signs[:, None] for signs in flips)
    else:
        turn = basis.T @ _null_basis(graph, null)
        turned = turn.T @ moments @ turn
        drawn = (turn * signs @ turned @ (turn * signs).T for signs in flips)
    sizes = np.array([_sizes(basis, moments, modes), *(_sizes(basis, m, modes) for m in drawn)])
    return Coupling(*map(_significance, sizes.swapaxes(0, 1)))


def _spectral_moments(graph: Graph, signals: ArrayLike) -> Floats:
    """The mean of x̂x̂ᵀ."""
    graph.require_orthonormal("the decoupling index")
    signals = checked_signals(signals, len(graph))
    rows = as_rows(signals)
    if not np.isfinite(rows).all():
        raise InputError("The signals hold NaN or infinity. Fill them, or drop those samples.")
    if not rows.any():
        raise InputError("The signals are empty or all 0, so they have no energy to split.")
    count = len(signals) if signals.ndim > 1 else 1
    if len(rows) > 2 * len(graph):
        return graph.basis.T @ (rows.T @ rows / count) @ graph.basis
    spectrum = rows @ graph.basis
    return spectrum.T @ spectrum / count


def _split(graph: Graph, moments: Floats, modes: int | None) -> int:
    most = int(np.sum(graph.eigenvalues < graph.eigenvalues[-1]))
    if not most:
        raise InputError("The graph has no edge, so no mode is smoother than another.")
    if modes is None:
        energy = np.cumsum(np.diag(moments))
        modes = min(int(energy.searchsorted(energy[-1] / 2)) + 1, most)
    return graph.band(checked_count(modes, "modes", most)).shape[1]


def _sizes(basis: Floats, moments: Floats, modes: int) -> Floats:
    """The fields of a `Coupling`, as rows."""
    parts = slice(modes), slice(modes, None)
    energy = np.array([np.vecdot(basis[:, p] @ moments[p, p], basis[:, p]) for p in parts])
    energy[energy < _ROUNDING * energy.mean()] = 0
    sizes = np.sqrt(energy)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.vstack([sizes, np.log2(sizes[1] / sizes[0])])


def _null_basis(graph: Graph, null: Null) -> Floats:
    graph.require_orthonormal("a surrogate")
    if null == "informed":
        return graph.basis
    if null != "uninformed":
        raise InputError(f"`null` is {null!r}. Choose 'informed' or 'uninformed'.")
    degrees = np.diag(graph.laplacian) - graph.laplacian.sum(axis=1)  # as this Laplacian has them
    return Graph(np.outer(degrees, degrees).clip(0)).basis


def _signs(draws: int, modes: int, seed: int) -> Floats:
    signs = np.array([-1, 1], float)
    return np.random.default_rng(seed).choice(signs, (checked_count(draws, "draws"), modes))


def _significance(values: Floats) -> Significance:
    """Of the first row among all. Treating every row alike keeps the test exact."""
    defined = np.isfinite(values).all(axis=0)
    finite = np.where(defined, values, 0)
    centred = finite - finite.mean(axis=0)
    spread = centred.std(axis=0)
    varies = spread > 1e-9 * np.abs(finite).max(axis=0)
    deviations = np.abs(centred) / np.where(varies, spread, np.inf)
    p = np.mean(deviations.max(axis=1)[:, None] >= deviations[0] - 1e-9, axis=0)
    expected, p = np.where(defined, [finite[1:].mean(axis=0), p], np.nan)
    return Significance(values[0], expected, p)
