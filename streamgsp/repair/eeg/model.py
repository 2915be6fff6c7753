"""What electrodes say about one another: a covariance, learned or taken from geometry."""

from typing import Any, NamedTuple

import numpy as np

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.learning.moments import Moments, precision_of
from streamgsp.numerics.small import among

LOCALISATION = 120.0
"""The weight of the penalty on distant predictors, in rows of evidence."""
FIELD_MM = 110.0
"""The length scale of scalp potentials, for electrodes that were never seen."""
PRIVATE_SHARE = 0.01
SHARED = 1e7
"""What all electrodes have in common may be anything, since the reference may be."""


type Learned = dict[str, Any]
"""A learned model as it is sent and saved: `moments`, and fields of `Model`."""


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


def learned(moments: dict[str, Any], rows: Floats, void: Flags, keep: float, cap: float) -> Learned:
    """Add (n, sensors, features) rows to the moments. What was learned of `void` sensors goes."""
    features = rows.shape[2]
    rows[:, void] = np.nan
    updated = (
        Moments(**moments)
        .without(void.repeat(features))
        .updated(
            rows.reshape(len(rows), len(void) * features),
            fewest=max(2, len(rows) // 4),
            keep=keep,
            cap=cap,
        )
    )
    known = updated.seen.reshape(-1, features).all(axis=1)
    order = _by_likeness(updated.covariance[::features, ::features], known)
    return {"moments": updated._asdict(), "known": known, "order": order}


def nothing_learned(n_sensors: int, features: int = 1) -> Learned:
    empty, no_rows = Moments.empty(n_sensors * features), np.empty((0, n_sensors, features))
    return learned(empty._asdict(), no_rows, np.zeros(n_sensors, bool), 1, np.inf)


def with_penalty(learned: Learned) -> Learned:
    """The better a sensor can be predicted, and the more evidence, the less it is penalised."""
    moments, known = Moments(**learned["moments"]), learned["known"]
    features, unexplained = len(moments.seen) // len(known), np.zeros(len(known))
    if known.any():
        values = moments.covariance[::features, ::features]
        unexplained[known] = 1 / precision_of(values[among(known)]).diagonal()
    return learned | {"penalty": unexplained * LOCALISATION / max(moments.weight, 1)}


def learned_model(learned: Learned) -> Model:
    covariance, known = learned["moments"]["covariance"], learned["known"]
    return Model(covariance, known, learned["order"], learned.get("penalty", 0.0 * known), True)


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
    differences = (variances[:, None] + variances - 2 * covariance).astype(np.float32)
    differences[:, ~known] = np.inf
    # Single precision keeps the ties of a symmetric cap. Its bits, with the sensor's number
    # beneath them, sort as a stable argsort does, and several times faster.
    keys = differences.view(np.int32).astype(np.int64).clip(0) << 32 | np.arange(len(known))
    keys.flat[:: len(known) + 1] = -1
    keys.sort()
    return keys[:, 1:] & 0xFFFFFFFF
