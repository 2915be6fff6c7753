"""A marker's place among its donors, as a Gaussian process over their pose and over time.

Everything is expressed in axes that the best three donors carry. The covariance of two frames
is the sum of a constant (rigid-body fill), a linear and a curved function of the donors'
places, and a term in time, which carries the last residual into a gap.
"""

import numpy as np

from streamgsp.arrays import Floats, Integers
from streamgsp.jit import kernel
from streamgsp.repair.markers.donors import DONORS
from streamgsp.repair.markers.space import Axes, Point, Record, carried_axes, point, to_local
from streamgsp.repair.markers.tune import T

EXAMPLES = 64
NEWEST = 8
"""Examples that are taken for being the last before the gap."""
FEATURES = 3 * DONORS

MODEL_FIELDS = [
    ("count", "i8"),
    ("donors", "i8", DONORS),
    ("slack", "f8", DONORS),
    ("turning", "i8"),  # whether the donors give axes
    ("gains", "f8", DONORS),
    ("size", "i8"),  # the number of examples
    ("rows", "i8", EXAMPLES),
    ("stamps", "f8", EXAMPLES),
    ("examples", "f8", (EXAMPLES, FEATURES)),
    ("norms", "f8", EXAMPLES),
    ("centre", "f8", FEATURES),
    ("spread", "f8"),  # the features' total variance
    ("factor", "f8", (EXAMPLES, EXAMPLES)),  # Cholesky's, with its diagonal inverted
    ("mean", "f8", 3),
    ("targets", "f8", (3, EXAMPLES)),  # whitened by the factor
    ("variance", "f8"),  # of the marker's place, per unit of covariance
    ("query", "f8", FEATURES),
    ("column", "f8", EXAMPLES),
]


@kernel
def fit(
    marker: int,
    frame: Floats,
    poses: Floats,
    stamps: Floats,
    rows: Integers,
    size: int,
    model: Record,
) -> None:
    """Learn from at most `size` of the rows, which are newest first and show all donors."""
    third = model.slack[min(2, model.count - 1)]
    for k in range(model.count):
        model.gains[k] = min(1.0, third / model.slack[k]) ** T[2]
    n = model.size = min(size, len(rows))
    _choose_examples(frame, poses, rows, model)
    examples, centre, targets = model.examples, model.centre, model.targets
    for i in range(n):
        pose = poses[model.rows[i]]
        origin, axes = _describe(pose, model, examples[i])
        targets[0, i], targets[1, i], targets[2, i] = to_local(point(pose, marker), origin, axes)
        model.stamps[i] = stamps[model.rows[i]]
    for f in range(FEATURES):
        centre[f] = _centre(examples[:n, f])
    model.spread = T[3] ** 2
    for i in range(n):
        model.norms[i] = _inner(examples[i], examples[i], FEATURES)
        model.spread += model.norms[i] / n
    for i in range(n):
        row = model.factor[i]
        left = _whitened_covariances(examples[i], model.stamps[i], i, model, row)
        row[i] = 1 / np.sqrt(left + T[4] * T[5])
    model.variance = 0.0
    for axis in range(3):
        model.mean[axis] = _centre(targets[axis, :n])
        _whiten(model.factor, targets[axis], n)
        model.variance += _inner(targets[axis], targets[axis], n) / n


@kernel
def predict(frame: Floats, now: float, model: Record) -> tuple[Point, float, Point, Axes]:
    """The marker's place in the donors' axes, its mean square error, and those axes."""
    origin, axes = _describe(frame, model, model.query)
    for f in range(FEATURES):
        model.query[f] -= model.centre[f]
    n, column = model.size, model.column
    left = _whitened_covariances(model.query, now, n, model, column)
    place = (
        model.mean[0] + _inner(column, model.targets[0], n),
        model.mean[1] + _inner(column, model.targets[1], n),
        model.mean[2] + _inner(column, model.targets[2], n),
    )
    # A few alike examples prove little, so a prior counts as one more.
    variance = model.variance + T[11] * model.spread / n
    return place, (left + T[4] * T[5]) * variance, origin, axes


@kernel
def _choose_examples(frame: Floats, poses: Floats, rows: Integers, model: Record) -> None:
    """The newest rows, and from each stretch of the others the one most like this frame."""
    newest = min(NEWEST, model.size)
    older, stretches = len(rows) - newest, model.size - newest
    for i in range(newest):
        model.rows[i] = rows[i]
    query, other = model.query, model.centre
    _describe(frame, model, query)
    for i in range(stretches):
        least = np.inf
        model.rows[newest + i] = rows[newest + i * older // stretches]
        for k in range(newest + i * older // stretches, newest + (i + 1) * older // stretches):
            _describe(poses[rows[k]], model, other)
            apart = 0.0
            for f in range(FEATURES):
                apart += (query[f] - other[f]) ** 2
            if apart < least - 1e-6 and T[12]:
                model.rows[newest + i], least = rows[k], apart


@kernel
def _describe(frame: Floats, model: Record, features: Floats) -> tuple[Point, Axes]:
    origin, axes = carried_axes(frame, model.donors, model.turning > 0)
    for k in range(DONORS):
        x = y = z = 0.0
        if k < model.count:
            x, y, z = to_local(point(frame, model.donors[k]), origin, axes)
        gain = model.gains[k]
        features[3 * k], features[3 * k + 1], features[3 * k + 2] = gain * x, gain * y, gain * z
    return origin, axes


@kernel
def _whitened_covariances(
    features: Floats, stamp: float, n: int, model: Record, column: Floats
) -> float:
    """Write L⁻¹k for the first n examples. Returns the variance that they leave unexplained."""
    norm, scale = _inner(features, features, FEATURES), 1 / model.spread
    for j in range(n):
        shared = _inner(features, model.examples[j], FEATURES)
        apart = max(norm + model.norms[j] - 2 * shared, 0.0) * scale
        column[j] = 1 + shared * scale + T[6] / (1 + apart / T[7])
        lag = abs(stamp - model.stamps[j]) / T[8]
        if lag < 16:
            column[j] += T[4] * (1 + lag) * np.exp(-lag)
    _whiten(model.factor, column, n)
    return max(1 + norm * scale + T[6] + T[4] - _inner(column, column, n), 0.0)


@kernel
def _whiten(factor: Floats, values: Floats, n: int) -> None:
    for i in range(n):
        values[i] = (values[i] - _inner(factor[i], values, i)) * factor[i, i]


@kernel
def _inner(a: Floats, b: Floats, n: int) -> float:
    total = 0.0
    for i in range(n):
        total += a[i] * b[i]
    return total


@kernel
def _centre(values: Floats) -> float:
    """Subtract the mean, and return it."""
    mean = 0.0
    for value in values:
        mean += value
    mean /= len(values)
    for i in range(len(values)):
        values[i] -= mean
    return mean
