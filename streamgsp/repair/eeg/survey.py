"""What shows only over seconds, and needs no model: detached electrodes and bridged pairs."""

import numpy as np

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.numerics.small import median

AROUND = 5
BRIDGED, PARTED = 0.01, 0.1
"""Of the variance by which an electrode typically differs from its most similar one."""


def estrangement(
    rows: Floats, whitened: Floats, present: Flags, second: int, order: Integers, placed: Flags
) -> tuple[Flags, Flags]:
    """Which sensors are clearly detached in these rows, and which clearly are not.

    A detached electrode resembles no other, although those around it resemble one another
    across it. At the rim of a cap they do not, and so a lone electrode there is left in peace.
    """
    n = rows.shape[1]
    detached, attached = np.zeros(n, bool), np.zeros(n, bool)
    if len(rows) < 3 * second or present.sum() <= AROUND:
        return detached, attached
    correlation = _correlation(whitened, present, second)
    best = np.abs(correlation).max(axis=1)
    attached = present & (best > 0.65)
    if median(best[present]) < 0.7:  # a sparse montage, in which no electrode has a witness
        return detached, attached
    for i in np.flatnonzero(present & ~attached):
        around = order[i][(present & placed)[order[i]]][:AROUND]
        odd = np.nan
        if placed[i] and len(around) == AROUND:
            among = median(correlation[np.ix_(around, around)][np.triu_indices(AROUND, 1)])
            odd = (1 - best[i]) / max(1 - among, 1e-9)
        # Muscle hides an electrode's likeness only in the whitened signal.
        alone = best[i] < 0.25 and np.abs(_correlation(rows, present, second)[i]).max() < 0.35
        detached[i] = alone or (best[i] < 0.55 and odd > 2.1)
        attached[i] = best[i] > 0.3 and not odd > 1.4
    return detached & (3 * detached.sum() <= n), attached


def _correlation(rows: Floats, present: Flags, second: int) -> Floats:
    """The median over seconds, which passes over blinks and short bursts. Its diagonal is 0."""
    n, pieces = rows.shape[1], len(rows) // second
    seconds = rows[: pieces * second].reshape(pieces, second, n)
    products = seconds.swapaxes(1, 2) @ seconds
    _rank_correlations(products, present / (np.sqrt(products.diagonal(axis1=1, axis2=2)) + 1e-100))
    np.fill_diagonal(products[pieces // 2], 0)
    return products[pieces // 2]


@kernel
def _rank_correlations(products: Floats, scales: Floats) -> None:
    """Scale each second's products, and sort the seconds: by insertion, a whole row at a time."""
    n = products.shape[1]
    for i in range(n):
        for k in range(len(products)):
            for j in range(n):
                products[k, i, j] *= scales[k, i] * scales[k, j]
            for place in range(k, 0, -1):
                low, high = products[place - 1, i], products[place, i]
                for j in range(n):
                    low[j], high[j] = min(low[j], high[j]), max(low[j], high[j])


def bridges(rows: Floats, present: Flags, before: Integers) -> Integers:
    """(pairs, 2) electrodes that gel has joined: they differ by next to nothing."""
    if np.count_nonzero(present) < 5:
        return np.empty((0, 2), np.int64)
    products = rows.T @ rows
    energies = np.where(present, products.diagonal(), np.inf)
    differences = energies[:, None] + energies - 2 * products
    differences.flat[:: len(present) + 1] = np.inf
    typical = median(differences.min(axis=1)[present])
    joined = differences < BRIDGED * typical
    joined[*before.T] = differences[*before.T] < PARTED * typical
    pairs = np.array(joined.nonzero()).T
    return np.ascontiguousarray(pairs[pairs[:, 0] < pairs[:, 1]])
