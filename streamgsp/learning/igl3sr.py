"""IGL-3SR: the objective of FGL-3SR, with the basis, too, held to give no negative weight.

A logarithmic barrier keeps every step strictly feasible. The schedule is this project's own.
"""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.learning.fgl3sr import MAX_EIGENVALUE, principal_modes

STAGES = 9
SWEEPS = 30
"""In each stage, after which the barrier weighs a third."""
NEWTON_STEPS = 3
TURNS = 5


def igl3sr(covariance: Floats, alpha: float = 0.1, beta: float = 1.0) -> Floats:
    """Minimise ‖Y − UH‖² + α Σ λᵢ‖hᵢ‖² + β Σ ‖hᵢ‖ − Σ log(wᵢⱼ) / t, for a growing t."""
    n = len(covariance)
    modes, _ = principal_modes(covariance, alpha, beta)
    eigenvalues, step = np.full(n - 1, n / (n - 1)), 1.0
    pairs = np.triu_indices(n, 1)
    for t in 3.0 ** np.arange(STAGES) / alpha:
        for _ in range(SWEEPS):
            pulls = covariance @ modes
            norms = np.sqrt(np.maximum(np.vecdot(modes.T, pulls.T), 1e-30))
            gains = np.maximum(1 - beta / (2 * norms), 0) / (1 + alpha * eigenvalues)
            cost, rows = t * alpha * (gains * norms) ** 2, modes[pairs[0]] * modes[pairs[1]]
            before = eigenvalues, modes
            eigenvalues = _newton(eigenvalues, cost, rows)
            modes, step = _descend(modes, eigenvalues, pulls * gains, t, step)
            if max(np.abs(eigenvalues - before[0]).max(), np.abs(modes - before[1]).max()) < 1e-7:
                break
    weights = np.triu(-modes * eigenvalues @ modes.T, 1)
    return weights + weights.T


def _newton(eigenvalues: Floats, cost: Floats, rows: Floats) -> Floats:
    """Damped steps on cost·λ and the barrier, which keep Σλ and never leave its domain."""
    m = len(eigenvalues)
    system = np.ones((m + 1, m + 1))
    system[m, m] = 0
    for _ in range(NEWTON_STEPS):
        scaled, ceiling = rows / (rows @ eigenvalues)[:, None], 1 / (MAX_EIGENVALUE - eigenvalues)
        gradient = cost - scaled.sum(axis=0) + ceiling
        system[:m, :m] = hessian = scaled.T @ scaled + np.diag(ceiling**2)
        move = np.linalg.solve(system, np.append(-gradient, 0))[:m]
        decrement = np.sqrt(np.maximum(move @ hessian @ move, 0))
        eigenvalues = eigenvalues + move / (1 + decrement)
        if decrement < 1e-4:
            break
    return eigenvalues


def _descend(
    modes: Floats, eigenvalues: Floats, pulls: Floats, t: float, step: float
) -> tuple[Floats, float]:
    """Turn the modes downhill on −2 tr(Uᵀ pulls) and the barrier. Also gives the last step size."""
    identity = np.eye(len(eigenvalues))

    def evaluate(modes: Floats) -> tuple[float, Floats]:
        weights = -modes * eigenvalues @ modes.T
        weights.flat[:: len(weights) + 1] = 1
        barrier = -np.log(weights).sum() / 2 if weights.min() > 0 else np.inf
        return barrier / t - 2 * np.vdot(modes, pulls), weights

    value, weights = evaluate(modes)
    for _ in range(TURNS):
        push = 1 / weights
        push.flat[:: len(push) + 1] = 0
        gradient = modes.T @ (push @ modes * (eigenvalues / t) - 2 * pulls)
        skew = (gradient - gradient.T) / 2
        slope, size = np.vdot(skew, skew), 2 * step
        while size * slope > 1e-13:  # a smaller gain would drown in rounding
            turned = modes @ np.linalg.solve(identity + size / 2 * skew, identity - size / 2 * skew)
            lower, turned_weights = evaluate(turned)
            if lower <= value - size * slope / 2:
                modes, value, weights, step = turned, lower, turned_weights, size
                break
            size /= 2
        else:
            break
    return modes, step
