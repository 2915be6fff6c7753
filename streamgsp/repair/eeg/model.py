"""What electrodes say about one another: a covariance, learned or taken from geometry."""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.learning.moments import Moments, precision_of

LOCALISATION = 120.0
"""The weight of the penalty on distant predictors, in rows of evidence."""
FIELD_MM = 110.0
"""The length scale of scalp potentials, for electrodes that were never seen."""
PRIVATE_SHARE = 0.01
SHARED = 1e7
"""What all electrodes have in common may be anything, since the reference may be."""


class Model(NamedTuple):
    covariance: Floats
    """Of each sensor's features in turn. The first feature is its value."""
    known: Flags
    order: Integers
    """(sensors, sensors - 1) the other sensors, nearest first."""
    penalty: Floats
    """(sensors,) on the nearest predictor. It grows with the rank, as squared distance does."""
    learned: bool
    """If not, the covariance's scale means nothing."""


def learned_model(moments: Moments, features: int = 1) -> Model:
    """The better a sensor can be predicted, and the more evidence, the less it is penalised."""
    seen = moments.seen.reshape(-1, features).all(axis=1)
    values = moments.covariance[::features, ::features]
    unexplained = np.zeros(len(seen))
    if seen.any():
        unexplained[seen] = 1 / np.diag(precision_of(values[np.ix_(seen, seen)]))
    penalty = unexplained * LOCALISATION / max(moments.weight, 1)
    return Model(moments.covariance, seen, _by_likeness(values, seen), penalty, learned=True)


def scalp_model(positions: Floats) -> Model:
    """A smooth random field (Matérn 3/2) over the head. Its regression is kriging."""
    placed = np.isfinite(positions).all(axis=1)
    distances = np.linalg.norm(positions[:, None] - positions, axis=2) * 3**0.5 / FIELD_MM
    field = np.nan_to_num(SHARED + (1 + distances) * np.exp(-distances))
    return _unlearned(field + PRIVATE_SHARE * np.eye(len(field)), placed)


def graph_model(laplacian: Floats, known: Flags) -> Model:
    """The Gaussian field whose precision is L. Its regression is harmonic interpolation."""
    grounding = 1e-7 * (np.trace(laplacian) / len(laplacian) or 1)
    return _unlearned(np.linalg.inv(laplacian + grounding * np.eye(len(laplacian))), known)


def _unlearned(covariance: Floats, known: Flags) -> Model:
    known = np.array(known)
    order = _by_likeness(covariance, known)
    return Model(np.ascontiguousarray(covariance), known, order, np.zeros(len(known)), False)


def _by_likeness(covariance: Floats, known: Flags) -> Integers:
    variances = np.diag(covariance)
    differences = variances[:, None] + variances - 2 * covariance
    differences[:, ~known] = np.inf
    np.fill_diagonal(differences, -np.inf)
    # In single precision, so that rounding does not break the ties of a symmetric cap.
    return np.argsort(differences.astype(np.float32), axis=1, kind="stable")[:, 1:].copy()
