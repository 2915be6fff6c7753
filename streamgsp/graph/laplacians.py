"""The three Laplacians of a weight matrix, which may be dense or sparse."""

from typing import Any, Literal, get_args

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError, suggest

type Kind = Literal["combinatorial", "normalised", "random_walk"]
KINDS: tuple[Kind, ...] = get_args(Kind.__value__)


def laplacian_of(weights: Any, kind: Kind = "combinatorial") -> Any:
    """L = D − W, or D^(−½) L D^(−½), or D⁻¹L. An isolated node has a row of zeros in each.

    >>> laplacian_of(np.array([[0.0, 2, 0], [2, 0, 6], [0, 6, 0]]), "random_walk")[1]
    array([-0.25,  1.  , -0.75])
    """
    if kind not in KINDS:
        raise InputError(f"There is no Laplacian {kind!r}. {suggest(str(kind), KINDS)}")
    if isinstance(weights, np.ndarray):
        laplacian = np.diag(weights.sum(axis=1)) - weights
    else:
        from scipy.sparse import diags_array

        laplacian = diags_array(weights.sum(axis=1)) - weights
    if kind == "combinatorial":
        return laplacian
    inverse = 1 / root_degrees(weights)
    return laplacian * inverse[:, None] * (inverse if kind == "normalised" else inverse[:, None])


def root_degrees(weights: Any) -> Floats:
    """√d, and 1 for an isolated node."""
    degrees = weights.sum(axis=1)
    return np.sqrt(np.where(degrees > 0, degrees, 1))
