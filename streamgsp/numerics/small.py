"""Quicker forms of NumPy's calls, whose overhead outweighs their work on one value a sensor."""

from typing import Any

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats
from streamgsp.jit import kernel


def median(values: Floats) -> float:
    """Of all values, none of which is NaN.

    >>> median(np.array([4.0, 1, 9, 2]))
    3.0
    """
    ranked = np.sort(values, axis=None)
    return (ranked.item(len(ranked) // 2) + ranked.item((len(ranked) - 1) // 2)) / 2


@kernel
def dot(a: Floats, b: Floats) -> float:
    """Over the length of `a`. For kernels, which cannot call BLAS."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def differs(a: Codes, b: Codes) -> bool:
    differences = np.uint8(0)
    for i in range(len(a)):
        differences |= a[i] ^ b[i]
    return bool(differences)


def among(chosen: Flags) -> Any:
    """The index of a matrix's chosen rows and columns. With all of them, it copies nothing."""
    return ... if chosen.all() else np.ix_(chosen, chosen)
