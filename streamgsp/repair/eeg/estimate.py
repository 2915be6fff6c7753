"""Causal localized linear interpolation: a failed electrode from its nearest working ones."""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Flags, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.numerics.gaussian import regress
from streamgsp.numerics.small import differs, dot
from streamgsp.repair.eeg.model import Model

DENSE_CAP = 72
"""Beyond this many electrodes, a few near ones say enough, and their past adds little."""
NEAREST, NEAREST_OF_DENSE, WITH_PAST = 64, 20, 12
BOUND_IN_SD = 1.72
"""A little above a Gaussian's 1.645, since a model fits its own past best."""
ACTIVITY_S = 0.5
ACTIVITY_PAIRS = 5
"""Of successive predictors. `_estimate` spells them out."""

_FIT = np.dtype(
    [
        ("sensors", np.int64),  # how many predictors
        ("stale", np.bool_),
        ("variance", np.float64),
        ("usual", np.float64),  # the predictors' activity, as the model expects it
        ("activity", np.float64),
        ("evidence", np.float64),
    ],
    align=True,
)


class Estimator:
    """Each regression is solved when its predictors change, and kept until they do again."""

    def __init__(self, model: Model, targets: Flags, rate: float) -> None:
        n = len(model.known)
        features = len(model.covariance) // n
        nearest = min(n - 1, NEAREST if n <= DENSE_CAP else NEAREST_OF_DENSE)
        most = nearest + (features - 1) * WITH_PAST
        self.targets = targets & model.known
        fits = np.zeros(n, _FIT)
        fits["stale"] = True
        self._arguments = (
            model.covariance,
            model.known,
            model.order,
            model.penalty,
            model.learned,
            np.flatnonzero(self.targets),
            nearest,
            1 / max(1, ACTIVITY_S * rate),
            np.zeros(n, np.uint8),
            fits,
            np.zeros((n, most), np.int64),
            np.zeros((n, n * features)),  # each target's weights, of which most may be zero
            np.zeros(most),
            np.zeros((most, most + 1)),
        )

    def fill(
        self,
        features: Floats,
        unusable: Codes,
        faults: Codes,
        signal: Floats,
        bound: NDArray[np.float32],
    ) -> None:
        """Write estimates and their bounds where a target has a fault and predictors are left."""
        _fill(features, unusable, faults, signal, bound, *self._arguments)


@kernel
def _choose(
    order: Integers, known: Flags, unusable: Codes, nearest: int, features: int, members: Integers
) -> tuple[int, bool]:
    """List the nearest usable sensors' values. Returns how many, and whether the list changed."""
    count, changed = 0, False
    for sensor in order:
        if count == nearest or not known[sensor]:
            break
        if not unusable[sensor]:
            changed |= members[count] != sensor * features
            members[count] = sensor * features
            count += 1
    return count, changed


@kernel
def _refit(
    covariance: Floats,
    target: int,
    features: int,
    penalty: float,
    fit: np.void,
    members: Integers,
    row: Floats,
    weights: Floats,
    factor: Floats,
) -> None:
    count = sensors = fit["sensors"]
    for rank in range(sensors):
        weights[rank] = penalty * (1 + rank / 3)
        for past in range(1, features if rank < WITH_PAST else 1):
            members[count], weights[count] = members[rank] + past, weights[rank]
            count += 1
    fit["variance"] = regress(covariance, target * features, members[:count], weights, factor)
    for k in range(len(row)):
        row[k] = 0
    for k in range(count):
        row[members[k]] = weights[k]
    fit["usual"] = covariance[members[0], members[0]] if sensors == 1 else 0.0
    for rank in range(min(sensors - 1, ACTIVITY_PAIRS)):
        a, b = members[rank], members[rank + 1]
        fit["usual"] += covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]


@kernel
def _fill(
    rows: Floats,
    unusable: Codes,
    faults: Codes,
    signal: Floats,
    bound: NDArray[np.float32],
    covariance: Floats,
    known: Flags,
    order: Integers,
    penalty: Floats,
    learned: bool,
    targets: Integers,
    nearest: int,
    fading: float,
    current: Codes,
    fits: NDArray[np.void],
    members: Integers,
    weights: Floats,
    room: Floats,
    factor: Floats,
) -> None:
    features, start = len(covariance) // len(known), 0
    for stop in range(1, len(rows) + 1):
        same = stop < len(rows) and not differs(unusable[stop], unusable[start])
        if same and not differs(faults[stop], faults[start]):
            continue
        if differs(unusable[start], current):
            for i in range(len(known)):
                current[i], fits[i]["stale"] = unusable[start, i], True
        for i in targets:
            if not faults[start, i]:
                continue
            fit, chosen = fits[i], members[i]
            if fit["stale"]:
                count, changed = _choose(order[i], known, current, nearest, features, chosen)
                changed |= count != fit["sensors"]
                fit["sensors"], fit["stale"] = count, False
                if changed and count:
                    _refit(
                        covariance, i, features, penalty[i], fit, chosen, weights[i], room, factor
                    )
                    if count == 1 and not learned:  # no scale but that one neighbour's own
                        fit["usual"] = fit["variance"]
            if fit["sensors"]:
                written = signal[start:stop, i], bound[start:stop, i]
                _estimate(rows[start:stop], weights[i], chosen, fit, fading, learned, *written)
        start = stop


@kernel
def _estimate(
    rows: Floats,
    weights: Floats,
    chosen: Integers,
    fit: np.void,
    fading: float,
    learned: bool,
    signal: Floats,
    bound: NDArray[np.float32],
) -> None:
    """One target, through rows in which its predictors stay the same."""
    mean, evidence, variance = fit["activity"], fit["evidence"], fit["variance"]
    unit, last = 1 / max(fit["usual"], 1e-100), fit["sensors"] - 1
    a, b, c = chosen[0], chosen[min(1, last)], chosen[min(2, last)]
    d, e, f = chosen[min(3, last)], chosen[min(4, last)], chosen[min(5, last)]
    for t in range(len(rows)):
        x = rows[t]
        # What the neighbours do not share grows and falls with what this sensor does not.
        activity = (x[a] - x[b]) ** 2 + (x[b] - x[c]) ** 2 + (x[c] - x[d]) ** 2
        activity += (x[d] - x[e]) ** 2 + (x[e] - x[f]) ** 2 if last else x[a] ** 2
        mean += fading * (activity * unit - mean)
        evidence += fading * (1 - evidence)
        scale = np.sqrt(mean + 1 - evidence) if learned else mean / evidence
        signal[t], bound[t] = dot(weights, x), max(BOUND_IN_SD * np.sqrt(variance * scale), 1e-6)
    fit["activity"], fit["evidence"] = mean, evidence
