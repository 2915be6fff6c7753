"""What users hand to a graph, as arrays that can be trusted."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError


def square(matrix: Any, size: int | None = None) -> Floats:
    """A dense copy, also of a SciPy sparse array."""
    try:
        matrix = np.array(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=float)
    except TypeError, ValueError:
        raise InputError("A graph needs a square matrix of numbers.") from None
    require_square(matrix.shape, size)
    return matrix


def require_square(shape: tuple[int, ...], size: int | None = None) -> None:
    if len(shape) != 2 or shape != (size or shape[0],) * 2 or not shape[0]:
        raise InputError(f"A graph needs a square matrix, but this one is {shape}.")


def checked_weights(given: Any) -> Floats:
    weights = square(given)
    np.fill_diagonal(weights, 0)  # self-loops leave the Laplacian as it is
    return symmetrised(weights)


def symmetrised(weights: Any) -> Any:
    """Dense or sparse weights, which must be finite, not negative and symmetric to rounding."""
    least, most = weights.min(), weights.max()
    if not -np.inf < least <= most < np.inf:
        raise InputError("The weights hold NaN or infinity. Use 0 where there is no edge.")
    if least < 0:
        raise InputError(f"The weights go down to {least:g}. Clip them at 0.")
    if not (skew := (weights - weights.T).max()):
        return weights
    if skew > 1e-5 * most:  # beyond float32 rounding
        raise InputError("The weights are not symmetric. For a directed graph use (W + W.T) / 2.")
    return (weights + weights.T) / 2


def checked_signals(signals: ArrayLike, n_nodes: int) -> Floats:
    signals = np.asarray(signals, dtype=float)
    if not 1 <= signals.ndim <= 3 or signals.shape[signals.ndim > 1] != n_nodes:
        raise InputError(
            f"Signals on this graph have the shape (n, {n_nodes}) or (n, {n_nodes}, 3), "
            f"time first, but these have {signals.shape}."
        )
    return signals


def checked_count(count: int, name: str, most: int | None = None, least: int = 1) -> int:
    if not isinstance(count, Integral) or count < least or (most is not None and count > most):
        span = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise InputError(f"`{name}` is {count!r}. Give a whole number {span}.")
    return int(count)


def checked_nodes(nodes: Any, labels: tuple[str, ...] | None, n_nodes: int) -> Integers:
    """Distinct nodes, given as labels, numbers or a mask."""
    chosen = np.asarray(nodes)
    if chosen.dtype.kind == "b" and chosen.shape == (n_nodes,):
        chosen = np.flatnonzero(chosen)
    elif chosen.dtype.kind == "U" and chosen.ndim == 1:
        if unknown := [str(name) for name in chosen if name not in (labels or ())]:
            raise InputError(f"The graph has no node {unknown[0]!r}. Check its `labels`.")
        chosen = np.array([(labels or ()).index(name) for name in chosen])
    valid = chosen.ndim == 1 and chosen.dtype.kind in "iu" and chosen.size
    if not valid or chosen.min() < 0 or chosen.max() >= n_nodes or len({*chosen}) < len(chosen):
        raise InputError(
            f"Name one or more distinct nodes: by label, by number from 0 to {n_nodes - 1}, or "
            f"by a mask of {n_nodes} booleans. These are {nodes!r:.60}."
        )
    return chosen.astype(np.int64)
