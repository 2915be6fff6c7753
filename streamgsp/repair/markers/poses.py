"""The measured frames that estimates are drawn from.

One array holds three shelves: every one of the latest frames, a ring that covers some
seconds, and an archive of varied older poses. Whatever was not measured is NaN.
"""

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats, Integers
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
    _pick(unlike, freshness, seen.copy(), wanted, novelty, counts, kept)
    return poses[kept], stamps[kept]


@kernel
def _pick(
    unlike: Floats,
    freshness: Floats,
    seen: Flags,
    wanted: Integers,
    novelty: Floats,
    counts: Floats,
    kept: Flags,
) -> None:
    for _ in range(ARCHIVED):
        rarest = best = -1
        for m in range(len(counts)):
            if counts[m] < wanted[m] and (rarest < 0 or counts[m] < counts[rarest]):
                rarest = m
        most = -1.0
        for k in range(len(kept)):
            worth = novelty[k] * freshness[k] * (rarest < 0 or seen[k, rarest])
            if worth > most and not kept[k]:
                best, most = k, worth
        kept[best] = True
        for k in range(len(kept)):
            novelty[k] = min(novelty[k], unlike[best, k])
        for m in range(len(counts)):
            counts[m] += seen[best, m]


def _unlikeness(poses: Floats) -> Floats:
    """The RMS difference of distances between markers, for each two poses, plus 1 mm.

    Markers that are close in the list are mostly close on the body.
    """
    steps = (poses[:, k:] - poses[:, :-k] for k in (1, 2, 4))
    lengths = np.sqrt(np.hstack([np.einsum("pma,pma->pm", step, step) for step in steps]))
    known = np.isfinite(lengths)
    lengths[~known] = 0
    squares, shared = lengths**2 @ known.T, (1.0 * known) @ known.T
    unlike = lengths @ lengths.T
    _root_mean_differences(squares, shared, unlike)
    return unlike


@kernel
def _root_mean_differences(squares: Floats, shared: Floats, products: Floats) -> None:
    for i in range(len(products)):
        for j in range(len(products)):
            total = max(squares[i, j] + squares[j, i] - 2 * products[i, j], 0.0)
            # Rounding keeps the choice among equal poses the same wherever the person stands.
            products[i, j] = 1 + np.rint(10 * np.sqrt(total / max(shared[i, j], 1.0))) / 10
