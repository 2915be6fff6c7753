"""Arithmetic along the nodes of signals that are (nodes,), (n, nodes) or (n, nodes, 3)."""

from streamgsp.arrays import Floats


def apply(matrix: Floats, signals: Floats) -> Floats:
    """The matrix times each sample."""
    return matrix @ signals if signals.ndim == 3 else signals @ matrix.T


def scale(factors: Floats, signals: Floats) -> Floats:
    """Each node, or mode, times its factor."""
    return signals * (factors[:, None] if signals.ndim == 3 else factors)


def over_axes(values: Floats) -> Floats:
    """A marker's three values as their sum."""
    return values.sum(axis=2) if values.ndim == 3 else values


def as_rows(signals: Floats) -> Floats:
    """As (rows, nodes): each axis of a marker is one more signal on the same graph."""
    if signals.ndim == 3:
        return signals.swapaxes(1, 2).reshape(-1, signals.shape[1])
    return signals if signals.ndim == 2 else signals[None]


def from_rows(rows: Floats, like: Floats) -> Floats:
    """Undo `as_rows`."""
    if like.ndim == 3:
        return rows.reshape(len(like), like.shape[2], like.shape[1]).swapaxes(1, 2)
    return rows.reshape(like.shape)
