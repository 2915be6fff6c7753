"""FGL-3SR: the graph on which signals are smooth and have a sparse spectrum.

From Oudre, "Graph signal processing for the study of multivariate physiological signals".
"""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.jit import kernel
from streamgsp.numerics.small import dot

MAX_EIGENVALUE = 2.5
"""Without a bound, a bridged pair takes all the weight. Clean fits stay below it."""


def fgl3sr(covariance: Floats, alpha: float = 0.1, beta: float = 1.0) -> Floats:
    """Minimise ‖Y − UH‖² + α Σ λᵢ‖hᵢ‖² + β Σ ‖hᵢ‖ over the basis U, λ and the codes H.

    The scheme alternates among the three. Its basis step is an orthogonal iteration towards
    the covariance's eigenvectors, so we start there, and U then stays as it is.
    """
    n = len(covariance)
    modes, norms = principal_modes(covariance, alpha, beta)
    shrunk = np.maximum(norms - beta / 2, 0)
    i, j = np.triu_indices(n, 1)
    off_diagonal = modes[i] * modes[j]  # times λ, this is the Laplacian's upper triangle

    eigenvalues = np.full(n - 1, n / (n - 1))
    for _ in range(10):
        energy = (shrunk / (1 + alpha * eigenvalues)) ** 2
        previous, eigenvalues = eigenvalues, smoothest_spectrum(energy, off_diagonal)
        if np.abs(eigenvalues - previous).max() < 1e-4:
            break
    weights = np.zeros((n, n))
    weights[i, j] = -off_diagonal @ eigenvalues
    weights[weights < 1e-7 * weights.max()] = 0
    return weights + weights.T


def principal_modes(covariance: Floats, alpha: float, beta: float) -> tuple[Floats, Floats]:
    """The covariance's eigenvectors beside the constant one, and the signals' norm in each."""
    if not (0 < alpha < np.inf and beta >= 0):
        raise InputError(f"`alpha` is {alpha} and `beta` {beta}. Give alpha > 0 and beta ≥ 0.")
    complement = np.linalg.qr(np.ones((len(covariance), 1)), mode="complete")[0][:, 1:]
    variances, rotation = np.linalg.eigh(complement.T @ covariance @ complement)
    norms = np.sqrt(np.maximum(variances, 1e-30))
    if beta >= 2 * norms[-1]:
        raise InputError(
            f"`beta` is {beta}, which drops every mode. Stay below {2 * norms[-1]:.3g}."
        )
    return complement @ rotation, norms


def smoothest_spectrum(energy: Floats, off_diagonal: Floats) -> Floats:
    """Minimise energy·λ such that no weight is negative, λ ≤ MAX_EIGENVALUE and Σλ = N.

    Mehrotra's interior-point method, from the complete graph, which is always feasible. The
    problem is small and dense, and general solvers are several times slower on it.
    """
    from scipy.linalg.lapack import dgetrf, dgetrs  # one factorisation serves both steps

    m = len(energy)
    rows = np.vstack([off_diagonal * (m + 1), np.eye(m)])
    limits = np.r_[np.zeros(len(off_diagonal)), np.full(m, MAX_EIGENVALUE)]
    cost = energy / energy.max()
    eigenvalues = np.full(m, (m + 1) / m)
    slack = limits - rows @ eigenvalues
    prices = 1 / (len(rows) * slack)
    system = np.ones((m + 1, m + 1))  # its border keeps the sum
    system[m, m] = 0
    pull, (d_slack, d_prices, target) = np.zeros(m + 1), np.empty((3, len(rows)))
    state = rows, slack, prices, target, d_slack, d_prices

    for _ in range(100):
        if (gap := slack @ prices) < 1e-8:
            break
        scaled = rows * np.sqrt(prices / slack)[:, None]
        system[:m, :m] = scaled.T @ scaled
        *factors, singular = dgetrf(system)
        if singular:
            raise np.linalg.LinAlgError("The spectrum's Newton system is singular")
        pull[:m], target[:] = -cost, 0
        _, _, reached = _follow(dgetrs(*factors, pull)[0], *state)
        target[:] = (reached / gap) ** 3 * gap / len(rows) - d_slack * d_prices
        pull[:m] -= (target / slack) @ rows
        primal, dual, _ = _follow(move := dgetrs(*factors, pull)[0], *state)
        eigenvalues += primal * move[:m]
        slack += primal * d_slack
        prices += dual * d_prices
    return eigenvalues


@kernel
def _follow(
    move: Floats,
    rows: Floats,
    slack: Floats,
    prices: Floats,
    target: Floats,
    d_slack: Floats,
    d_prices: Floats,
) -> tuple[float, float, float]:
    """Fill in what a move of λ does. Returns the primal and dual step, and the gap after them."""
    primal = dual = 1.0
    for k in range(len(rows)):
        d_slack[k] = -dot(rows[k], move)
        d_prices[k] = (target[k] - prices[k] * d_slack[k]) / slack[k] - prices[k]
        if -d_slack[k] * primal > 0.99 * slack[k]:
            primal = -0.99 * slack[k] / d_slack[k]
        if -d_prices[k] * dual > 0.99 * prices[k]:
            dual = -0.99 * prices[k] / d_prices[k]
    gap = 0.0
    for k in range(len(rows)):
        gap += (slack[k] + primal * d_slack[k]) * (prices[k] + dual * d_prices[k])
    return primal, dual, gap
