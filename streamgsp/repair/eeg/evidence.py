"""What a window shows of each electrode, beside its neighbours. Nothing is decided here."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Floats, Integers
from streamgsp.jit import kernel
from streamgsp.numerics.gaussian import regress
from streamgsp.numerics.small import dot
from streamgsp.repair.eeg.model import Model
from streamgsp.repair.eeg.window import ENERGY, ONE_BACK, PEAK, SLOW, TICKS, TWO_BACK, Window

PREDICTORS = 10
AROUND = 6
RIDGE = 0.003
"""As a share of the variance. It keeps a flaw from being amplified into other residuals."""

SIGNS = np.dtype(
    [
        ("present", np.bool_),  # it has been there for the whole window
        ("witness", np.bool_),  # and has no verdict, so others can be measured against it
        ("neighbours", np.int64),
        ("expected", np.float64),  # the residual's variance under the model; 0 with no model
        ("predictable", np.float64),  # the share of its variance that the model explains
        ("power", np.float64),  # whitened
        ("slow_power", np.float64),
        ("roughness", np.float64),  # the power of its raw steps
        ("unexplained", np.float64),  # the residual's share of the power
        ("surprise", np.float64),  # the residual's power, in units of `expected`
    ],
    align=True,
)


class Evidence(NamedTuple):
    signs: NDArray[np.void]
    neighbours: Integers
    """(sensors, PREDICTORS) the nearest witnesses."""
    weights: Floats
    residuals: Floats
    factor: Floats

    @classmethod
    def of(cls, window: Window) -> Evidence:
        n = len(window.sensors)
        return cls(
            np.zeros(n, SIGNS),
            np.full((n, PREDICTORS), -1),
            np.zeros((n, PREDICTORS)),
            np.zeros_like(window.whitened),
            np.zeros((PREDICTORS, PREDICTORS + 1)),
        )


@kernel
def gather(evidence: Evidence, window: Window, model: Model, changed: bool) -> None:
    """`changed` says that the witnesses or the model are not those of the last call."""
    signs, rows = evidence.signs, window.whitened.shape[1]
    for i in range(len(signs)):
        sign, x, residual = signs[i], window.whitened[i], evidence.residuals[i]
        if not sign["present"]:
            continue
        if changed:
            _choose(evidence, model, i)
        sign["power"] = dot(x, x) / rows + 1e-100
        sign["slow_power"] = _total(window, SLOW, i) / rows
        sign["roughness"] = _total(window, ENERGY, i) / (TICKS * window.tick)
        sign["unexplained"] = sign["surprise"] = 0
        if sign["expected"]:
            for t in range(rows):
                residual[t] = x[t]
            for a in range(0, PREDICTORS, 5):
                _subtract_five(
                    window.whitened, evidence.neighbours[i, a:], evidence.weights[i, a:], residual
                )
            left = dot(residual, residual) / rows
            sign["unexplained"], sign["surprise"] = left / sign["power"], left / sign["expected"]


@kernel
def _subtract_five(rows: Floats, chosen: Integers, w: Floats, residual: Floats) -> None:
    """Rows are so short that starting a loop for each would cost more than its work."""
    a, b, c, d, e = (
        rows[chosen[0]],
        rows[chosen[1]],
        rows[chosen[2]],
        rows[chosen[3]],
        rows[chosen[4]],
    )
    wa, wb, wc, wd, we = w[0], w[1], w[2], w[3], w[4]
    for t in range(len(residual)):
        residual[t] -= wa * a[t] + wb * b[t] + wc * c[t] + wd * d[t] + we * e[t]


@kernel
def _choose(evidence: Evidence, model: Model, i: int) -> None:
    sign, chosen = evidence.signs[i], evidence.neighbours[i]
    count, changed, modelled = 0, False, model.learned and model.known[i]
    for j in model.order[i]:
        if count == PREDICTORS:
            break
        if evidence.signs[j]["witness"] and (model.known[j] or not modelled):
            changed |= chosen[count] != j
            chosen[count] = j
            count += 1
    if changed or count != sign["neighbours"]:
        sign["neighbours"], sign["expected"], sign["predictable"] = count, 0, 0
        if modelled and count >= 3:
            for a in range(PREDICTORS):  # the spare places weigh nothing
                evidence.weights[i, a] = (
                    RIDGE * model.covariance[chosen[a], chosen[a]] * (a < count)
                )
            left = regress(
                model.covariance, i, chosen[:count], evidence.weights[i], evidence.factor
            )
            sign["expected"], sign["predictable"] = left, 1 - left / model.covariance[i, i]


@kernel
def unrest(evidence: Evidence, i: int) -> float:
    """The second largest surprise around a sensor, once its own residual is taken out of theirs.

    A bad contact leaves the others as they were. Muscle and brain do not.
    """
    largest = second = 0.0
    own = evidence.residuals[i]
    for j in evidence.neighbours[i, : min(AROUND, evidence.signs[i]["neighbours"])]:
        other = evidence.signs[j]
        surprise = other["surprise"]
        for a in range(other["neighbours"] if other["expected"] else 0):
            if evidence.neighbours[j, a] == i:
                weight = evidence.weights[j, a]
                taken = weight * (2 * dot(evidence.residuals[j], own) + weight * dot(own, own))
                surprise += taken / len(own) / other["expected"]
        largest, second = max(largest, surprise), max(second, min(largest, surprise))
    return second


@kernel
def excitement(evidence: Evidence, model: Model, i: int) -> float:
    """How many times their usual power the witnesses around a sensor have, typically."""
    around = evidence.neighbours[i, : min(AROUND, evidence.signs[i]["neighbours"])]
    logarithms = 0.0
    for j in around:
        logarithms += np.log(evidence.signs[j]["power"] / model.covariance[j, j])
    return np.exp(logarithms / len(around))


@kernel
def likeness(evidence: Evidence, window: Window, i: int) -> float:
    """The best correlation with one of the four nearest witnesses: is there a field?"""
    best, signs = 0.0, evidence.signs
    for j in evidence.neighbours[i, : min(4, signs[i]["neighbours"])]:
        shared = dot(window.whitened[i], window.whitened[j]) / window.whitened.shape[1]
        best = max(best, shared / np.sqrt(signs[i]["power"] * signs[j]["power"]))
    return best


@kernel
def loudness(evidence: Evidence, i: int) -> float:
    """Its power over that of the loudest witness around it, in the slow or the whitened signal."""
    signs, power, slow_power = evidence.signs, 1e-100, 1e-100
    for j in evidence.neighbours[i, : min(AROUND, signs[i]["neighbours"])]:
        power, slow_power = max(power, signs[j]["power"]), max(slow_power, signs[j]["slow_power"])
    return max(signs[i]["power"] / power, signs[i]["slow_power"] / slow_power)


@kernel
def rhythm(window: Window, i: int, newest: int) -> float:
    """How nearly it is an oscillation of 4 to 20 Hz: its negative correlation half a cycle on."""
    x, best = window.whitened[i], 0.0
    rows = len(x)
    for lag in range(max(2, rows // 16), rows // 3):
        shared = energy = 1e-100
        for age in range(rows - lag):
            a, b = x[(newest - age) % rows], x[(newest - age - lag) % rows]
            shared, energy = shared - 2 * a * b, energy + a * a + b * b
        best = max(best, shared / energy)
    return best


@kernel
def texture(window: Window, i: int, mains: Floats) -> tuple[float, float, float]:
    """Of the raw steps: their smoothness, the share that mains explains, and that of the largest.

    `mains` holds 2 cos ω for each frequency, with which a sine predicts itself exactly.
    """
    energy = _total(window, ENERGY, i) + 1e-100
    one, two = _total(window, ONE_BACK, i) / energy, _total(window, TWO_BACK, i) / energy
    hum = peak = 0.0
    for c in mains:
        hum = max(hum, 1 - abs(one - c / 2) / (1 - c / 2 + 0.01) - abs(two - (c * c / 2 - 1)))
    for tick in range(TICKS):
        peak = max(peak, window.sums[tick, PEAK, i] / energy)
    return one, hum, peak


@kernel
def _total(window: Window, kind: int, i: int) -> float:
    total = 0.0
    for tick in range(TICKS):
        total += window.sums[tick, kind, i]
    return total
