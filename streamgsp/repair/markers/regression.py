"""A marker's place among its donors, as a Gaussian process over their pose and over time.

Everything is expressed in axes that the best three donors carry. The covariance of two frames
is the sum of a constant (rigid-body fill), a linear and a curved function of the donors'
places, and two terms in time, which carry the last residual and its speed into a gap.
"""

import numpy as np

from streamgsp.arrays import Floats, Integers, Record
from streamgsp.jit import kernel
from streamgsp.numerics.small import dot
from streamgsp.repair.markers.donors import DONORS
from streamgsp.repair.markers.space import (
    Axes,
    Point,
    carried_axes,
    distance,
    moved,
    point,
    to_local,
)

EXAMPLES = 64
TETHERS = 3
FEATURES = 3 * DONORS
LEAST_SPREAD_MM = 20.0
"""Keeps the noise of a body at rest from being learned as movement."""
CURVED, LOOSE = 0.2, 0.0005
"""Weights of the curved term and of each term in time, beside 1 for the linear one."""
LOOSE_PER_SLACK, NOISE = 0.013, 1.5
WOBBLE_S, DRIFT_S = 0.15, 0.7
DOUBT = 0.01
GAIN_POWER = 1.7
"""How steeply a donor's weight falls once it is slacker than the third best."""

MODEL_FIELDS = [
    ("count", "i8"),
    ("donors", "i8", DONORS),
    ("slack", "f8", DONORS),
    ("turning", "i8"),  # whether the donors give axes
    ("reach", "f8", (TETHERS, 2)),  # the least and greatest distance from the best donors
    ("gains", "f8", DONORS),
    ("size", "i8"),  # the number of examples
    ("rows", "i8", EXAMPLES),
    ("stamps", "f8", EXAMPLES),
    ("examples", "f8", (EXAMPLES, FEATURES)),
    ("norms", "f8", EXAMPLES),
    ("centre", "f8", FEATURES),
    ("spread", "f8"),  # the features' total variance
    ("loose", "f8"),  # the share of variance that the donors cannot explain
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
    spread: bool,
    model: Record,
) -> None:
    """Learn from at most `size` of the rows, which are newest first and show all donors.

    Unless they are `spread` over all the rows, the examples are the newest.
    """
    third = model.slack[min(2, model.count - 1)]
    for k in range(model.count):
        model.gains[k] = min(1.0, third / model.slack[k]) ** GAIN_POWER
    n = model.size = min(size, len(rows))
    _choose_examples(frame, poses, rows, spread, model)
    examples, centre, targets = model.examples, model.centre, model.targets
    for i in range(n):
        pose = poses[model.rows[i]]
        origin, axes = _describe(pose, model, examples[i])
        targets[0, i], targets[1, i], targets[2, i] = to_local(point(pose, marker), origin, axes)
        model.stamps[i] = stamps[model.rows[i]]
    for k in range(min(model.count, TETHERS)):
        least, most = np.inf, 0.0
        for row in model.rows[:n]:
            length = distance(point(poses[row], marker), point(poses[row], model.donors[k]))
            least, most = min(least, length), max(most, length)
        model.reach[k, 0], model.reach[k, 1] = least - model.slack[k], most + model.slack[k]
    for f in range(FEATURES):
        centre[f] = _centre(examples[:n, f])
    model.spread = LEAST_SPREAD_MM**2
    for i in range(n):
        model.norms[i] = dot(examples[i], examples[i])
        model.spread += model.norms[i] / n
    model.loose = LOOSE + LOOSE_PER_SLACK * third**2 / model.spread
    for i in range(n):
        row = model.factor[i]
        left = _whitened_covariances(examples[i], model.stamps[i], i, model, row)
        row[i] = 1 / np.sqrt(left + model.loose * NOISE)
    model.variance = 0.0
    for axis in range(3):
        model.mean[axis] = _centre(targets[axis, :n])
        _whiten(model.factor, targets[axis], n)
        model.variance += dot(targets[axis, :n], targets[axis]) / n


@kernel
def predict(frame: Floats, now: float, model: Record) -> tuple[Point, float, Point, Axes]:
    """The marker's place in the donors' axes, its mean square error, and those axes."""
    origin, axes = _describe(frame, model, model.query)
    for f in range(FEATURES):
        model.query[f] -= model.centre[f]
    n, column = model.size, model.column
    left = _whitened_covariances(model.query, now, n, model, column)
    place = (
        model.mean[0] + dot(column[:n], model.targets[0]),
        model.mean[1] + dot(column[:n], model.targets[1]),
        model.mean[2] + dot(column[:n], model.targets[2]),
    )
    # A regression can run wild outside its examples, but a body keeps its lengths.
    tension = 0.0
    for k in range(min(model.count, TETHERS) - 1, -1, -1):
        donor = to_local(point(frame, model.donors[k]), origin, axes)
        length = distance(place, donor)
        allowed = min(max(length, model.reach[k, 0]), model.reach[k, 1])
        place = moved(donor, allowed / length, moved(place, -1.0, donor))
        tension += (allowed - length) ** 2
    # A few alike examples prove little, so a prior counts as one more.
    variance = model.variance + DOUBT * model.spread / n
    return place, (left + model.loose * NOISE) * variance + tension / 4, origin, axes


@kernel
def _choose_examples(
    frame: Floats, poses: Floats, rows: Integers, spread: bool, model: Record
) -> None:
    """The newest rows, and from each stretch of the others the one most like this frame."""
    newest = (model.size + 7) // 8 if len(rows) > model.size and spread else model.size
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
            if apart < least - 1e-6:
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
    norm, scale = dot(features, features), 1 / model.spread
    for j in range(n):
        shared = dot(features, model.examples[j])
        apart = max(norm + model.norms[j] - 2 * shared, 0.0) * scale
        column[j] = 1 + shared * scale + CURVED / (1 + apart / 2)
        lag = abs(stamp - model.stamps[j])
        column[j] += model.loose / (1 + lag / DRIFT_S)
        lag /= WOBBLE_S
        if lag < 16:
            column[j] += model.loose * (1 + lag) * np.exp(-lag)
    _whiten(model.factor, column, n)
    return max(1 + norm * scale + CURVED + 2 * model.loose - dot(column[:n], column), 0.0)


@kernel
def _whiten(factor: Floats, values: Floats, n: int) -> None:
    for i in range(n):
        values[i] = (values[i] - dot(values[:i], factor[i])) * factor[i, i]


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
