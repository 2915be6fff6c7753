"""Localized linear interpolation of whole recordings.

The objective is that of Mazarguil, Oudre and Vayatis, "Non-smooth interpolation of graph
signals" (Signal Processing 196, 2022). Over A, b and the missing entries of Y, minimise

    ‖Y − AY − b1ᵀ‖² / n + μ Σ δᵢⱼ² aᵢⱼ²,  with aᵢᵢ = 0 and δ the geodesic distance.

Both solvers alternate between the model and the missing entries. Their steps were derived for
this project, and may differ from the authors' own.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.errors import InputError, suggest
from streamgsp.graph.laplacians import laplacian_of
from streamgsp.jit import kernel
from streamgsp.numerics.gaussian import Conditional

_DAMPING = 0.5
_ROUNDING = 1e-6
_TRAVEL_VARIANCE = 1e4
_TRAVEL_ROUNDS = 20


class Weighted(Protocol):
    weights: Floats


def _minimise(rows: Floats, hidden: Flags, mean: Floats, residual: Floats) -> None:
    """Give the hidden entries the values that fit the model best."""
    rows -= mean
    Conditional(residual.T @ residual).fill(rows, hidden)
    rows += mean


def _relax(rows: Floats, hidden: Flags, mean: Floats, residual: Floats) -> None:
    """Move the hidden entries part of the way to their prediction."""
    room = np.empty(len(mean), np.int64), np.empty(len(mean))
    _relax_rows(rows, hidden, residual, residual @ mean, *room)


@kernel
def _relax_rows(
    rows: Floats, hidden: Flags, residual: Floats, bias: Floats, members: Integers, errors: Floats
) -> None:
    width = rows.shape[1]
    for t in range(len(rows)):
        count = 0
        for i in range(width):
            members[count] = i
            count += hidden[t, i]
        for a in range(count):
            i = members[a]
            error = -bias[i]
            for j in range(width):
                error += residual[i, j] * rows[t, j]
            errors[a] = error
        for a in range(count):
            rows[t, members[a]] -= _DAMPING * errors[a]


class Solver(NamedTuple):
    step: Callable[[Floats, Flags, Floats, Floats], None]
    rounds: int
    mu: float


SOLVERS = {
    "relaxed": Solver(_relax, rounds=100, mu=1e-3),
    # Exact steps bend the missing values towards the model, unless it is held back more.
    "closed_form": Solver(_minimise, rounds=15, mu=0.1),
}


def interpolate(
    samples: ArrayLike,
    graph: Weighted | ArrayLike,
    method: str = "relaxed",
    *,
    mu: float | None = None,
    lengths: ArrayLike | None = None,
) -> Floats:
    """Fill the gaps of a recording, each sensor from those near it on a graph. Not causal.

    Parameters
    ----------
    samples : array, shape (n, sensors) or (n, markers, 3)
        NaN and infinity are missing. A marker that lacks a coordinate is missing as a whole.
    graph : Graph, or its weights
    method : "relaxed" or "closed_form"
    mu : float
        How strongly distant sensors are discouraged, for data scaled to unit variance.
        The default is 0.001 for "relaxed" and 0.1 for "closed_form".
    lengths : array, shape (sensors, sensors)
        The length of each edge, in any unit. The default is 1/√weight.

    Returns
    -------
    ndarray, shaped like `samples`
        Measured values are unchanged. Each connected part of the graph is filled on its own,
        and stays NaN wherever none of its sensors is measured. A sensor that is never measured
        is filled harmonically. If the objective ever rises above its first value, the solver
        has diverged, and its harmonic start is returned. Markers move and turn with the
        coordinate system.

    Examples
    --------
    >>> ramp = np.arange(20.0)
    >>> samples = np.c_[ramp, 100 - 2 * ramp]
    >>> samples[5, 1] = np.nan
    >>> interpolate(samples, [[0, 1], [1, 0]])[5].round(1)
    array([ 5., 90.])
    """
    if method not in SOLVERS:
        raise InputError(f"There is no interpolation {method!r}. {suggest(method, SOLVERS)}")
    solver = SOLVERS[method] if mu is None else SOLVERS[method]._replace(mu=mu)
    if not 0 < solver.mu < np.inf:
        raise InputError(f"`mu` is {mu}. Give a finite number above 0, such as 0.001.")
    filled = _numbers(samples, "samples")
    if filled.ndim < 2 or filled.shape[2:] not in {(), (3,)}:
        raise InputError(
            f"The samples have the shape {filled.shape}. Give (n, sensors) or (n, markers, 3)."
        )
    values = np.atleast_3d(filled)  # a view, so that markers and electrodes share one path
    hidden = ~np.isfinite(values).all(axis=2)
    values[hidden] = np.nan
    weights = _edges(getattr(graph, "weights", graph), "weights", values.shape[1])
    distances = _geodesics(weights, lengths)

    count, parts = connected_components(csr_array(weights))
    for part in range(count):
        nodes = np.flatnonzero(parts == part)
        times = np.flatnonzero(~hidden[:, nodes].all(axis=1))
        among, block = np.ix_(nodes, nodes), np.ix_(times, nodes)
        if hidden[block].any():
            estimate = _estimate(values[block], weights[among], distances[among], solver)
            values[block] = np.where(hidden[block][..., None], estimate, values[block])
    return filled


def _estimate(values: Floats, weights: Floats, distances: Floats, solver: Solver) -> Floats:
    """Fill (n, sensors, axes) values on a connected graph. Every row holds a measurement."""
    n, _, axes = values.shape
    hidden = np.isnan(values[..., 0])
    seen = ~hidden.all(axis=0)
    peak = np.nanmax(np.abs(values)) or 1.0  # so that no square overflows
    values = values / peak
    baseline = _baseline(values[:, seen])
    values[:, seen] -= baseline
    scale = np.sqrt(np.nanmean(values[:, seen] ** 2)) or 1.0
    start = _harmonic(values / scale, hidden, weights)[:, seen]

    rows = start.reshape(n, -1).copy()
    objectives = alternate(rows, hidden[:, seen], distances[np.ix_(seen, seen)], solver)
    first = next(objectives)
    sound = all(objective <= first + _ROUNDING for objective in objectives)
    values[:, seen] = baseline + scale * (rows.reshape(n, -1, axes) if sound else start)
    return peak * _harmonic(values, np.tile(~seen, (n, 1)), weights)


def alternate(rows: Floats, hidden: Flags, distances: Floats, solver: Solver) -> Iterator[float]:
    """Improve (n, sensors × axes) rows in place. Gives the objective before and after each step."""
    n, sensors = hidden.shape
    axes = rows.shape[1] // sensors
    hidden = hidden.repeat(axes, axis=1)
    penalties = solver.mu * distances.repeat(axes, axis=1) ** 2
    # As though the body also travelled far: only weights that carry a marker along can fit that.
    travel = _TRAVEL_VARIANCE * np.tile(np.eye(axes), (sensors, sensors)) if axes > 1 else 0
    for done in range(solver.rounds + 1):
        mean = np.full(n, 1 / n) @ rows
        residual, objective = _fit(rows.T @ rows / n - np.outer(mean, mean) + travel, penalties)
        yield objective
        if done < solver.rounds:
            solver.step(rows, hidden, mean, residual)


def _fit(covariance: Floats, penalties: Floats) -> tuple[Floats, float]:
    """The best I − A, and the objective there. No axis of a marker may predict another."""
    sensors, width = penalties.shape
    axes = width // sensors
    residual, objective = np.eye(width), 0.0
    for sensor, penalty in enumerate(penalties):
        own = slice(sensor * axes, (sensor + 1) * axes)
        system = covariance + np.diag(penalty + 1e-10)  # copies of a sensor stay solvable
        system[own] = system[:, own] = 0
        system[own, own] = np.eye(axes)
        targets = covariance[:, own].copy()
        targets[own] = 0
        coefficients = np.linalg.solve(system, targets)
        residual[own] -= coefficients.T
        objective += np.trace(covariance[own, own]) - np.vdot(coefficients, targets)
    return residual, objective


def _baseline(values: Floats) -> Floats:
    """Each sensor's mean, and for markers the path of the body as well."""
    if values.shape[2] == 1:
        return np.nanmean(values, axis=0)
    # The plain mean of the visible markers would leap whenever one of them vanishes.
    offsets = np.zeros(values.shape[1:])
    for _ in range(_TRAVEL_ROUNDS):
        path = np.nanmean(values - offsets, axis=1, keepdims=True)
        offsets = np.nanmean(values - path, axis=0)
    return path + offsets


def _harmonic(values: Floats, hidden: Flags, weights: Floats) -> Floats:
    harmonic = Conditional.harmonic(laplacian_of(weights))
    planes = np.moveaxis(values, 2, 0).copy()
    for plane in planes:
        harmonic.fill(plane, np.ascontiguousarray(hidden))
    return np.moveaxis(planes, 0, 2)


def _geodesics(weights: Floats, lengths: ArrayLike | None) -> Floats:
    """Shortest paths, in units of the mean edge."""
    edges = weights > 0
    spans = np.zeros_like(weights)
    if lengths is None:
        spans[edges] = weights[edges] ** -0.5
    else:
        spans[edges] = _edges(lengths, "lengths", len(weights))[edges]
    if not spans[edges].all():
        raise InputError("An edge has the length 0. Give a length wherever there is a weight.")
    if edges.any():
        # Weighted, or the faint and therefore long edges of a learned graph would set the unit.
        spans /= np.average(spans, weights=weights)
    return shortest_path(csr_array(spans))


def _edges(given: ArrayLike | Weighted, name: str, sensors: int) -> Floats:
    matrix = _numbers(given, name)
    if matrix.shape != (sensors, sensors):
        raise InputError(
            f"The {name} have the shape {matrix.shape}, but the samples have {sensors} sensors. "
            "Give a row and a column for each, and put time first in the samples."
        )
    np.fill_diagonal(matrix, 0)
    sound = np.isfinite(matrix).all() and (matrix >= 0).all()
    if not (sound and np.allclose(matrix, matrix.T, rtol=0, atol=1e-5 * matrix.max(initial=0))):
        raise InputError(
            f"The {name} must be symmetric, finite and not negative. Use 0 where there is no edge."
        )
    return (matrix + matrix.T) / 2


def _numbers(given: object, name: str) -> Floats:
    try:
        return np.array(given, dtype=float)
    except TypeError, ValueError:
        raise InputError(f"The {name} are not an array of numbers. Give a dense one.") from None
