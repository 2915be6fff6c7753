"""The log-degree model of Kalofolias, "How to learn a graph from smooth signals"."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.graph.checks import checked_count
from streamgsp.graph.weights import NEIGHBOURS
from streamgsp.jit import kernel
from streamgsp.numerics.small import median


def log_degree(covariance: Floats, neighbours: int = NEIGHBOURS) -> Floats:
    """Minimise 2θ Σ zᵢⱼwᵢⱼ − Σ log dᵢ + Σ wᵢⱼ² over w ≥ 0, where zᵢⱼ = E(xᵢ − xⱼ)².

    Newton's method runs on the dual, which has one variable a node, and ends in a few steps.
    """
    neighbours = checked_count(neighbours, "neighbours", least=2)
    variances = np.diag(covariance)
    distances = np.maximum(variances[:, None] + variances - 2 * covariance, 0)
    np.fill_diagonal(distances, np.inf)
    # Past this, a node's few faint edges would drown in rounding.
    costs = np.minimum(sparsity(distances, neighbours) * distances, 1e5)
    np.fill_diagonal(costs, np.inf)

    weights, hessian = np.empty((2, *costs.shape))
    v, gradient = 1 + costs.min(axis=1), np.empty(len(costs))
    terms = costs, weights, gradient, hessian
    value = _dual(v, *terms)
    for _ in range(200):
        step = np.linalg.solve(hessian, gradient)
        if (gain := gradient @ step) < 1e-11:
            _dual(v - step, *terms)
            break
        size, before = 1.0, value
        while (value := _dual(v - size * step, *terms)) > before - 1e-4 * size * gain:
            if size < 1e-12:
                break
            size /= 2
        v = v - size * step
    return weights


@kernel
def _dual(v: Floats, costs: Floats, weights: Floats, gradient: Floats, hessian: Floats) -> float:
    """Its value at v. Fills in the weights there, and its derivatives."""
    value = 0.0
    for i in range(len(v)):
        degree = edges = 0.0
        for j in range(len(v)):
            weight = weights[i, j] = max((v[i] + v[j]) / 2 - costs[i, j], 0.0)
            edge = hessian[i, j] = 0.5 if weight > 0 else 0.0
            value, degree, edges = value + weight**2 / 2, degree + weight, edges + edge
        value -= np.log(v[i]) if v[i] > 0 else -np.inf
        gradient[i], hessian[i, i] = degree - 1 / v[i], edges + 1 / v[i] ** 2
    return value


def sparsity(distances: Floats, neighbours: int) -> float:
    """The θ that leaves each node about this many edges. The diagonal must be infinite."""
    ranked = np.sort(distances, axis=1)[:, :-1]
    k = min(neighbours, len(ranked) - 2)
    if k < 2:
        return 1 / ranked.mean()
    nearest_sum = ranked[:, :k].sum(axis=1, keepdims=True)
    around_k = ranked[:, k - 1 : k + 1]
    spread = k * around_k**2 - nearest_sum * around_k
    # A few tied nodes, such as identical channels, must not set θ for all the others.
    floor = 1e-2 * median(spread) + 1e-9 * ranked.mean() ** 2
    return float(np.sqrt(np.mean(np.maximum(spread, floor) ** -0.5, axis=0).prod()))
