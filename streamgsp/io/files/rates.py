"""The rate that a file's own stamps show."""

import numpy as np

from streamgsp.arrays import Floats

_LONGEST_BATCH_S = 1.5
_MISMATCH = 0.05


def measured_rate(stamps: Floats) -> float:
    """In Hz, despite jitter, rounding, gaps and jumps of the clock. 0 if time stands still.

    >>> measured_rate(np.round(np.r_[0:900, 5000:6000] / 150, 3))
    150.0
    """
    steps = np.diff(stamps[np.isfinite(stamps)])
    if len(steps):
        steps = steps[np.abs(steps) <= max(_LONGEST_BATCH_S, 5 * np.median(np.abs(steps)))]
    if not len(steps):
        return 0.0
    elapsed, span = np.r_[0, np.cumsum(steps)], max(len(steps) // 8, 1)
    seconds = float(np.median(elapsed[span:] - elapsed[:-span]))
    rate = span / seconds if seconds > 1e-9 else 0.0
    return float(round(rate)) if abs(rate - round(rate)) < 0.002 * rate else rate


def true_rate(name: str, declared: float, stamps: Floats) -> tuple[float, tuple[str, ...]]:
    """The declared rate unless a second or more of stamps is far from it, and then a note."""
    measured = measured_rate(stamps)
    if not 0 < measured < len(stamps) or abs(measured - declared) <= _MISMATCH * declared:
        return declared, ()
    return measured, (
        f"{name!r} declares {declared:g} Hz, but its stamps show {measured:.4g} Hz, which is used.",
    )
