"""Hidden entries of a zero-mean Gaussian, given the others.

With precision Q, the hidden entries u have the mean −Q_uu⁻¹ Q_uk x_k and the covariance
Q_uu⁻¹. With a Laplacian for Q, that mean is harmonic interpolation.
"""

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.numerics.small import differs


class Conditional:
    """Fills hidden entries row by row. Q_uu is factorised only when the hidden set changes."""

    def __init__(self, precision: Floats) -> None:
        n = len(precision)
        self._state = (
            np.ascontiguousarray(precision),
            np.zeros(n, np.uint8),  # the hidden set that is factorised
            np.zeros(n + 1, np.int64),  # its members, and last their number
            np.zeros((n, n)),  # the Cholesky factor
            np.zeros(n),  # room for one solution
        )

    @classmethod
    def harmonic(cls, laplacian: Floats) -> Conditional:
        """A component in which every node is hidden is filled with zeros."""
        degrees = np.diag(laplacian)
        return cls(laplacian + np.diag(np.where(degrees > 0, 1e-12 * degrees, 1)))

    def fill(self, rows: Floats, hidden: Flags | Codes) -> None:
        """Overwrite the hidden entries of (n, variables) rows with their conditional mean."""
        _fill(rows, hidden.view(np.uint8), *self._state)

    def fill_alike(self, rows: Floats, hidden: Flags) -> None:
        """As `fill`, for many rows that all hide the same entries: one product does them all."""
        precision, members = self._state[0], np.flatnonzero(hidden)
        weights = np.linalg.solve(
            precision[np.ix_(members, members)], -precision[members] * ~hidden
        )
        for piece in np.array_split(rows, 1 + rows.size // 2**16):  # which stay in the cache
            piece[:, members] = 0
            piece[:, members] = piece @ weights.T

    def uncertainty(self, hidden: Flags, weights: Floats) -> Floats:
        """The weighted sum of the rows' conditional covariances."""
        total = np.zeros_like(self._state[0])
        _add_covariances(total, hidden.view(np.uint8), weights, *self._state)
        return total


@kernel
def regress(
    covariance: Floats, target: int, members: Integers, weights: Floats, factor: Floats
) -> float:
    """Ridge regression of one variable on others. Returns the variance that is left.

    `weights` comes in holding each member's penalty. `factor` is room to work in.
    """
    count = len(members)
    _cholesky(covariance, members, weights, factor)
    for a in range(count):
        factor[a, count] = weights[a]
        weights[a] = covariance[target, members[a]]
    _solve(factor, count, weights)
    left = covariance[target, target]
    for a in range(count):
        left -= weights[a] * (covariance[target, members[a]] + factor[a, count] * weights[a])
    return max(left, 1e-12 * covariance[target, target])


@kernel
def _cholesky(matrix: Floats, members: Integers, added: Floats, factor: Floats) -> None:
    """Of the members' submatrix, with more on its diagonal. The factor's diagonal is inverted."""
    for a in range(len(members)):
        for b in range(a + 1):
            entry = matrix[members[a], members[b]]
            value = entry
            for c in range(b):
                value -= factor[a, c] * factor[b, c]
            if a == b:
                factor[a, a] = 1 / np.sqrt(max(value + added[a], 1e-14 * entry, 1e-100))
            else:
                factor[a, b] = value * factor[b, b]


@kernel
def _factorise(
    hidden: Codes,
    precision: Floats,
    current: Codes,
    members: Integers,
    factor: Floats,
    room: Floats,
) -> None:
    count = 0
    for i in range(len(hidden)):
        current[i], room[i] = hidden[i], 0
        if hidden[i]:
            members[count] = i
            count += 1
    members[-1] = count
    _cholesky(precision, members[:count], room, factor)


@kernel
def _solve(factor: Floats, count: int, x: Floats) -> None:
    for a in range(count):
        value = x[a]
        for c in range(a):
            value -= factor[a, c] * x[c]
        x[a] = value * factor[a, a]
    for a in range(count - 1, -1, -1):
        value = x[a] = x[a] * factor[a, a]
        for c in range(a):
            x[c] -= factor[a, c] * value


@kernel
def _fill(
    rows: Floats,
    hidden: Codes,
    precision: Floats,
    current: Codes,
    members: Integers,
    factor: Floats,
    estimate: Floats,
) -> None:
    width = rows.shape[1]
    for t in range(len(rows)):
        if differs(hidden[t], current):
            _factorise(hidden[t], precision, current, members, factor, estimate)
        count = members[-1]
        for a in range(count):
            rows[t, members[a]] = 0
        for a in range(count):
            pull, node = 0.0, members[a]
            for j in range(width):
                pull -= precision[node, j] * rows[t, j]
            estimate[a] = pull
        _solve(factor, count, estimate)
        for a in range(count):
            rows[t, members[a]] = estimate[a]


@kernel
def _add_covariances(
    total: Floats,
    hidden: Codes,
    weights: Floats,
    precision: Floats,
    current: Codes,
    members: Integers,
    factor: Floats,
    column: Floats,
) -> None:
    weight = 0.0
    for t in range(len(hidden)):
        weight += weights[t]
        if t + 1 < len(hidden) and not differs(hidden[t], hidden[t + 1]):
            continue
        _factorise(hidden[t], precision, current, members, factor, column)
        count = members[-1]
        for a in range(count):
            for b in range(count):
                column[b] = weight if a == b else 0.0
            _solve(factor, count, column)
            for b in range(count):
                total[members[a], members[b]] += column[b]
        weight = 0.0
