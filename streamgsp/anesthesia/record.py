"""The last 63 seconds, from which the suppression ratio comes."""

import numpy as np

from streamgsp.anesthesia.conditions import Condition
from streamgsp.arrays import Floats, Integers

SPAN_S = 63
FEWEST_S = 5
"""Of valid signal, for there to be a ratio."""
NO_RECORD = np.empty((0, 4))
"""Each row is a second: its last index, its last stamp, and its valid and suppressed shares."""


def extended(record: Floats, ends: Integers, times: Floats, shares: Floats) -> Floats:
    """With a window's seconds, which replace what an earlier window said of them."""
    suppressed = shares[:, Condition.SUPPRESSED]
    new = np.c_[ends, times, shares[:, Condition.EEG] + suppressed, suppressed]
    record = np.vstack([record[record[:, 0] < ends[0]], new])[-SPAN_S:]
    return record[~(np.abs(times[-1] - record[:, 1]) > SPAN_S - 0.5)]


def suppression(record: Floats) -> tuple[float, float]:
    """The percentage of the valid time that was suppressed, and the fraction that was valid."""
    valid, suppressed = record[:, 2:].sum(axis=0).tolist()
    return 100 * suppressed / valid if valid >= FEWEST_S else np.nan, valid / SPAN_S
