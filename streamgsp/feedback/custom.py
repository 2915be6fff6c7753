"""A feature that a user wrote, as `file.py:name`."""

import logging
import runpy
from collections.abc import Callable
from functools import cache

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError

log = logging.getLogger(__name__)


@cache
def load_function(reference: str) -> Callable[[Floats, float], float]:
    """It gives NaN where the user's code fails, so that the rest of the stream goes on."""
    path, _, name = reference.rpartition(":")
    try:
        function = runpy.run_path(path).get(name)
    except Exception as error:
        raise InputError(f"feedback.feature.function: cannot run {path}: {error!r}.") from None
    if not callable(function):
        raise InputError(f"feedback.feature.function: {path} defines no function {name!r}.")
    told = False

    def guarded(window: Floats, rate: float) -> float:
        nonlocal told
        try:
            return float(function(window, rate))
        except Exception:
            if not told:
                log.exception("%s failed. Feedback is invalid wherever it does.", reference)
            told = True
            return np.nan

    return guarded


def try_function(reference: str, shape: tuple[int, ...], rate: float) -> None:
    """A mistake should show before the participant starts."""
    load_function(reference)
    path, _, name = reference.rpartition(":")
    try:
        float(runpy.run_path(path)[name](np.random.default_rng(0).normal(0, 10, shape), rate))
    except Exception as error:
        raise InputError(
            f"feedback.feature.function: {name}(window, rate) must give one number for a window "
            f"of shape {shape}, but it ends in {error!r}."
        ) from None
