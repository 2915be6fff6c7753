"""The measured frames that estimates are drawn from.

One array holds three shelves: every one of the latest frames, a ring that covers some
seconds, and an archive of varied older poses. Whatever was not measured is NaN.
"""

import numpy as np

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.jit import kernel

LATEST, RECENT, ARCHIVED = 6, 128, 160
LIVE = LATEST + RECENT
RECENT_HZ = 15
SIGHTINGS = 32
"""Archived poses that a marker keeps, however long it is gone."""
FADES_S = 120.0
"""A pose of this age must be twice as novel as a new one to stay."""


@kernel
def shelve(
    frame: Floats,
    faults: Codes,
    count: int,
    stride: int,
    now: float,
    poses: Floats,
    stamps: Floats,
) -> None:
    """Keep the measured markers of frame number `count`."""
    latest, recent = count % LATEST, LATEST + count // stride % RECENT
    for row in (latest, recent):
        if row == latest or count % stride == 0:
            stamps[row] = now
            for m in range(len(frame)):
                for axis in range(3):
                    poses[row, m, axis] = np.nan if faults[m] else frame[m, axis]


@kernel
def erase(marker: int, since: float, poses: Floats, stamps: Floats) -> None:
    for row in range(len(poses)):
        if stamps[row] >= since:
            for axis in range(3):
                poses[row, marker, axis] = np.nan


@kernel
def sightings(
    marker: int, count: int, stride: int, poses: Floats, stamps: Floats, rows: Integers
) -> int:
    """List the rows that show a marker, newest first and each moment once. Returns how many."""
    found, before = 0, np.inf
    for k in range(len(poses)):
        row = k
        if k < LATEST:
            row = (count - k) % LATEST
        elif k < LIVE:
            row = LATEST + (count // stride - k + LATEST) % RECENT
        if stamps[row] < before and not np.isnan(poses[row, marker, 0]):
            rows[found], before = row, stamps[row]
            found += 1
    return found


def archive(poses: Floats, stamps: Floats) -> tuple[Floats, Floats]:
    """The poses worth keeping and their stamps, newest first.

    Each next one is the least like those already kept, so that standing still for an hour
    displaces no movement. Markers that have become rare get their share first.
    """
    stamps, first = np.unique(stamps, return_index=True)
    seen = ~np.isnan(poses[first, :, 0])
    shown = seen.any(axis=1)
    poses, stamps, seen = poses[first[shown]][::-1], stamps[shown][::-1], seen[shown][::-1]
    if len(poses) <= ARCHIVED:
        return poses.copy(), stamps.copy()
    unlike = _unlikeness(poses)
    freshness = np.maximum(1 / (1 + (stamps[0] - stamps) / FADES_S), 1e-3)
    novelty, kept = np.full(len(poses), unlike.max()), np.zeros(len(poses), bool)
    counts, wanted = np.zeros(seen.shape[1]), np.minimum(seen.sum(axis=0), SIGHTINGS)
    for _ in range(ARCHIVED):
        worth = novelty * freshness
        if (short := counts < wanted).any():
            worth = worth * seen[:, np.argmin(np.where(short, counts, np.inf))]
        best = np.argmax(np.where(kept, -1, worth))
        kept[best], novelty = True, np.minimum(novelty, unlike[best])
        counts += seen[best]
    return poses[kept], stamps[kept]


def _unlikeness(poses: Floats) -> Floats:
    """The RMS difference of distances between markers, for each two poses, plus 1 mm.

    Markers that are close in the list are mostly close on the body.
    """
    lengths = np.hstack([np.linalg.norm(poses[:, k:] - poses[:, :-k], axis=2) for k in (1, 2, 4)])
    known = np.isfinite(lengths).astype(float)
    lengths = np.nan_to_num(lengths)
    squares = lengths**2 @ known.T
    total = np.maximum(squares + squares.T - 2 * lengths @ lengths.T, 0)
    # Rounding keeps the choice among equal poses the same wherever the person stands.
    return 1 + np.sqrt(total / np.maximum(known @ known.T, 1)).round(1)
