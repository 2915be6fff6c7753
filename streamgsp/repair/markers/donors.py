"""Which visible markers a hidden one is estimated from."""

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers, Record
from streamgsp.jit import kernel
from streamgsp.repair.markers.space import cross, distance, dot, moved, point

DONORS = 12
NEARNESS = 0.05
"""A donor that is 100 mm farther must keep its distance better by 5 mm."""
LEVER_MM = 40.0
THINNEST_MM = 3.0
"""A flatter triangle gives no axes."""


@kernel
def rate_donors(
    marker: int, faults: Codes, poses: Floats, rows: Integers, looks: int, slack: Floats
) -> None:
    """Write each marker's slack: how far its distance varies, over so many of the rows.

    It is larger for those that are far or seldom seen, and infinite for the unusable.
    """
    looks = min(looks, len(rows))
    for other in range(len(slack)):
        slack[other] = np.inf
        if faults[other]:
            continue
        count, total, squares = 0, 0.0, 0.0
        for k in range(looks):
            pose = poses[rows[k * len(rows) // looks]]
            length = distance(point(pose, marker), point(pose, other))
            if length > 0:
                count, total, squares = count + 1, total + length, squares + length * length
        if count:
            mean = total / count
            spread = np.sqrt(max(squares / count - mean * mean, 0.0))
            slack[other] = (spread + NEARNESS * mean) * looks / count


@kernel
def choose_donors(
    frame: Floats, poses: Floats, rows: Integers, slack: Floats, most: int, model: Record
) -> int:
    """Fill in the model's donors. The rows that show them all go first; returns how many."""
    n, model.count, model.turning = len(rows), 0, False
    fewest = 1
    for _ in range(2 * most):
        best, least = -1, np.inf
        for other in range(len(slack)):
            cost = slack[other]
            if cost < least and 0 < model.count < 3:
                cost *= _leverage(frame, model, other)
            if cost < least:
                best, least = other, cost
        if best < 0 or model.count == most:
            break
        least, slack[best] = slack[best], np.inf
        shared = 0
        for k in range(n):
            shared += not np.isnan(poses[rows[k], best, 0])
        if shared < fewest:
            continue
        kept = 0
        for k in range(n):
            if not np.isnan(poses[rows[k], best, 0]):
                rows[kept] = rows[k]
                kept += 1
        n = kept
        model.donors[model.count], model.slack[model.count] = best, least
        model.count += 1
        if model.count == 3:
            # Further donors are not worth most of the examples.
            model.turning, fewest = True, max(1, n // 2)
    return n


@kernel
def _leverage(frame: Floats, model: Record, other: int) -> float:
    """How much axes that rest on this next donor would magnify its errors."""
    origin = point(frame, model.donors[0])
    side = moved(point(frame, other), -1.0, origin)
    width = np.sqrt(dot(side, side))
    if model.count == 2:
        base = moved(point(frame, model.donors[1]), -1.0, origin)
        normal = cross(base, side)
        width = np.sqrt(dot(normal, normal) / dot(base, base))
    return 1 + LEVER_MM / width if width > THINNEST_MM else np.inf
