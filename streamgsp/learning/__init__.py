"""Graphs from data. Every learner needs only the sensors' covariance."""

from collections.abc import Callable
from inspect import signature
from typing import Any

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError, suggest
from streamgsp.graph.checks import checked_count
from streamgsp.graph.signals import as_rows
from streamgsp.graph.weights import NEIGHBOURS, nearest_neighbours, normalised, with_weak_ties
from streamgsp.learning.correlation import correlation
from streamgsp.learning.fgl3sr import fgl3sr
from streamgsp.learning.igl3sr import igl3sr
from streamgsp.learning.log_degree import log_degree
from streamgsp.learning.moments import Moments, centred

type Learner = Callable[..., Floats]

LEARNERS: dict[str, Learner] = {
    learner.__name__: learner for learner in (log_degree, fgl3sr, igl3sr, correlation)
}


def learn_weights(covariance: Floats, method: str, **options: Any) -> Floats | None:
    """Weights with tr L = N, or None if the sensors never differ or no edge is found.

    What all sensors share is removed and the rest rescaled, so that neither the reference
    nor the unit matters.
    """
    learner, n = _method(method, options, LEARNERS), len(covariance)
    if n <= 2:
        return 1 - np.eye(n)
    referred = contrasts(covariance)
    if np.trace(referred) <= 1e-12 * np.trace(covariance):
        return None
    weights = learner(referred * (n / np.trace(referred)), **options)
    return normalised(weights) if weights.any() else None


def contrasts(covariance: Floats) -> Floats:
    """The covariance of the same sensors, referred to their average."""
    referred = covariance - covariance.mean(axis=0)
    return referred - referred.mean(axis=1, keepdims=True)


def learn_from_samples(samples: Floats, method: str, **options: Any) -> Floats:
    methods = LEARNERS | {"nearest_neighbours": from_positions}
    if _method(method, options, methods) is from_positions:
        return from_positions(samples, **options)
    if samples.ndim not in (2, 3) or len(samples) < 2 or not samples.size:
        raise InputError(
            f"Learning needs two or more samples of shape (n, sensors), time first, "
            f"but these have {samples.shape}."
        )
    rows = as_rows(centred(samples))
    if unseen := np.flatnonzero(np.isfinite(rows).sum(axis=0) < 2).tolist():
        raise InputError(
            f"Sensors {unseen} have fewer than two finite "
            "samples, so nothing can be learned of them. Leave them out."
        )
    moments = Moments.empty(rows.shape[1]).updated(rows, fewest=2)
    if (weights := learn_weights(moments.covariance, method, **options)) is None:
        raise InputError(
            "All sensors move alike or not at all, or no two go together beyond what all share. "
            "There is no graph to learn."
        )
    return weights


def from_positions(positions: Floats, neighbours: int = NEIGHBOURS) -> Floats:
    """Join each sensor to its nearest. Of several frames, the first with most sensors counts."""
    if positions.ndim not in (2, 3) or positions.shape[-1] > 3 or not positions.size:
        raise InputError(
            "nearest_neighbours takes positions, as (sensors, 2 or 3) or (n, markers, 3), "
            f"but these have {positions.shape}."
        )
    if positions.ndim == 3:
        positions = positions[np.isfinite(positions).all(axis=2).sum(axis=1).argmax()]
    return with_weak_ties(nearest_neighbours(positions, checked_count(neighbours, "neighbours")))[0]


def _method(name: str, options: dict[str, Any], methods: dict[str, Learner]) -> Learner:
    if (learner := methods.get(name.replace("-", "_"))) is None:
        raise InputError(f"There is no learning method {name!r}. {suggest(name, methods)}")
    for option in options:
        if option not in (known := list(signature(learner).parameters)[1:]):
            raise InputError(f"{name} has no option {option!r}. {suggest(option, known)}")
    return learner
