"""Graphs from data. Every learner needs only the sensors' covariance."""

from collections.abc import Callable

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError, suggest
from streamgsp.graph.weights import normalised
from streamgsp.learning.fgl3sr import fgl3sr
from streamgsp.learning.log_degree import log_degree
from streamgsp.learning.moments import Moments, as_rows, centred

LEARNERS: dict[str, Callable[[Floats], Floats]] = {"log_degree": log_degree, "fgl3sr": fgl3sr}


def learn_weights(covariance: Floats, method: str) -> Floats | None:
    """Weights with tr L = N, or None if the sensors never differ from one another.

    What all sensors share is removed and the rest rescaled, so that neither the reference
    nor the unit matters.
    """
    if (learner := LEARNERS.get(method.replace("-", "_"))) is None:
        raise InputError(f"There is no learning method {method!r}. {suggest(method, LEARNERS)}")
    n = len(covariance)
    if n <= 2:
        return 1 - np.eye(n)
    contrasts = covariance - covariance.mean(axis=0)
    contrasts -= contrasts.mean(axis=1, keepdims=True)
    if np.trace(contrasts) <= 1e-12 * np.trace(covariance):
        return None
    return normalised(learner(contrasts * (n / np.trace(contrasts))))


def learn_from_samples(samples: Floats, method: str) -> Floats:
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
    if (weights := learn_weights(moments.covariance, method)) is None:
        raise InputError("All sensors move alike or not at all, so there is no graph to learn.")
    return weights
