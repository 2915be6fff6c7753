"""The one frame for electrodes: millimetres from the head's centre, x right, y front, z up."""

import numpy as np

from streamgsp.arrays import Floats

HEAD_RADIUS_MM = 95.0


def centred(points: Floats) -> Floats:
    """Move (n, 3) points so that their sphere lies at the origin, and scale it to a head.

    Points in one plane fit any number of spheres, so they keep the origin that they have.
    A point far off the head, as from a lost decimal point, becomes NaN and bends no other.
    """
    points = points / np.median(np.abs(points).max(axis=1))
    distances = _lengths(points - np.median(points, axis=0))
    on_head = distances <= 3 * max(np.median(distances), np.median(_lengths(points)))
    middle = points[on_head].mean(axis=0)
    spread = points[on_head] - middle
    if _spans_space(spread):
        # |p - c|² = r² is linear in c, and its constant term is orthogonal to centred points.
        points -= middle + np.linalg.lstsq(2 * spread, np.sum(spread**2, axis=1))[0]
    points[~on_head] = np.nan
    return points * (HEAD_RADIUS_MM / np.median(_lengths(points[on_head])))


def turned(points: Floats, template: Floats) -> Floats:
    """Turn centred points towards a template of the same electrodes, NaN where it has none.

    Points that face the right way already are left as they are.
    """
    known = np.isfinite(points[:, 0] + template[:, 0])
    if not (_spans_space(points[known]) and _spans_space(template[known])):
        return points
    left, _, right = np.linalg.svd(points[known].T @ template[known])
    turn = left @ right  # may mirror, since some frames are left-handed
    return points if np.trace(turn) > 1 + 2 * np.cos(np.radians(30)) else points @ turn


def from_above(points: Floats) -> Floats:
    """(n, 2) places on a head map, nose up, that keep their distance from the vertex."""
    x, y, z = points.T
    from_vertex, around = np.arctan2(np.hypot(x, y), z), np.arctan2(y, x)
    return from_vertex[:, None] * np.column_stack([np.cos(around), np.sin(around)])


def _lengths(vectors: Floats) -> Floats:
    return np.hypot.reduce(vectors, axis=1)


def _spans_space(vectors: Floats) -> bool:
    return len(vectors) > 3 and np.linalg.matrix_rank(vectors, rtol=0.1) == 3
