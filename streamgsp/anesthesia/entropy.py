"""Permutation entropy."""

from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats
from streamgsp.errors import InputError


def permutation_entropy(samples: ArrayLike, order: int = 3, lag: int = 1) -> Floats:
    """For each column, the entropy of its ordinal patterns, from 0 to 1.

    Patterns that hold NaN are left out. Of two equal values the earlier counts as lower.

    >>> float(permutation_entropy(np.arange(50)))
    0.0
    """
    given = np.asarray(samples, float)
    length, patterns = len(given) - (order - 1) * lag, factorial(order)
    if not 2 <= order <= 7 or lag < 1 or length < 1:
        raise InputError(
            f"Order {order} and lag {lag} do not fit {len(given)} samples. Use an order from 2 "
            "to 7, a lag from 1 up, and samples time first."
        )
    values = given.reshape(len(given), -1)
    shifted = [values[k * lag :][:length] for k in range(order)]
    code = np.zeros(shifted[0].shape, np.int64)  # each pattern's Lehmer code
    for k, value in enumerate(shifted):
        code = code * (order - k) + sum(later < value for later in shifted[k + 1 :])
    code += patterns * np.arange(values.shape[1])
    whole = ~np.isnan(sum(shifted))
    counts = np.bincount(code[whole], minlength=patterns * values.shape[1]).reshape(-1, patterns)
    shares = counts / np.where(whole.any(axis=0), whole.sum(axis=0), np.nan)[:, None]
    entropy = np.sum(shares * np.log(1 / np.where(counts, shares, 1)), axis=1) / np.log(patterns)
    return entropy.reshape(given.shape[1:])
