"""Repairs that also use what comes after a gap. Each improves the live ones in place."""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Floats
from streamgsp.repair import interpolate
from streamgsp.repair.markers.filler import Filler
from streamgsp.status import Fault, Status


def meet_backward_repair(
    frames: Floats, status: Codes, bounds: NDArray[np.float32], rate: float
) -> None:
    """Markers are filled again with time reversed. Each way counts as its bound is narrow."""
    hidden = status != Status.MEASURED
    backward, their_bounds = frames[::-1].copy(), np.zeros(bounds.shape, np.float32)
    faults = hidden[::-1] * np.uint8(Fault.MISSING)
    Filler(frames.shape[1], rate).fill(backward, faults, np.zeros_like(status), their_bounds)
    both = np.nan_to_num([frames[hidden], backward[::-1][hidden]])
    widths = np.array([bounds[hidden], their_bounds[::-1][hidden]], float)
    trust = np.nan_to_num(widths.clip(1e-6) ** -2)[..., None]
    found = trust.any(axis=0)
    frames[hidden] = (trust * both).sum(axis=0) / np.where(found, trust.sum(axis=0), np.nan)
    status[hidden] = np.where(found[:, 0], Status.REPAIRED, Status.UNAVAILABLE)


def solve(signal: Floats, status: Codes, weights: Floats) -> None:
    """The paper's solver fills what is unavailable. For EEG, it is also averaged with the rest."""
    measured = status == Status.MEASURED
    # Of a sensor that is hardly seen here, the solver knows nothing.
    holes = ~measured & (measured.mean(axis=0) > 0.25)
    wanted = holes & (measured.mean(axis=1, keepdims=True) >= 1 / 3)
    if signal.ndim == 3:  # a marker's own repair is better: it turns with the body
        wanted &= status == Status.UNAVAILABLE
    if not wanted.any():
        return
    holed = signal.copy()
    holed[holes] = np.nan
    filled = interpolate(holed, weights)
    wanted &= np.isfinite(np.atleast_3d(filled)).all(axis=2)
    signal[wanted] = np.nanmean([signal[wanted], filled[wanted]], axis=0)
    status[wanted] = Status.REPAIRED
