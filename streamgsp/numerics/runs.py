"""Stretches of consecutive flags."""

import numpy as np

from streamgsp.arrays import Flags


def runs(flags: Flags) -> list[list[int]]:
    """The start and stop of each stretch that is set.

    >>> runs(np.array([True, True, False, True]))
    [[0, 2], [3, 4]]
    """
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2).tolist()
