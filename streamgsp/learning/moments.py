"""A running covariance from rows with holes in them, by expectation-maximisation.

A hole enters with its conditional mean *and* its conditional covariance. An absent sensor thus
keeps its regression on the others, never passes for measured, and the matrix stays positive.
"""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.numerics.gaussian import Conditional

RIDGE = 1e-6
"""Added to each variance, as a share of it: referenced or cleaned recordings lack rank."""
SILENT = 1e-6
"""A batch with less than this share of the usual energy is a lost signal."""


class Moments(NamedTuple):
    covariance: Floats
    """Zero in the rows and columns of variables that are not yet seen."""
    seen: Flags
    weight: float
    """How many rows it stands for."""

    @classmethod
    def empty(cls, n_variables: int) -> Moments:
        return cls(np.zeros((n_variables, n_variables)), np.zeros(n_variables, bool), 0.0)

    def without(self, variables: Flags) -> Moments:
        """As though these had never been seen."""
        if not (self.seen & variables).any():
            return self
        seen = self.seen & ~variables
        return Moments(self.covariance * np.outer(seen, seen), seen, self.weight)

    def updated(
        self, rows: Floats, *, fewest: int, keep: float = 1.0, cap: float = np.inf
    ) -> Moments:
        """Take in zero-mean rows, in which NaN is a hole.

        A variable is seen once a batch holds `fewest` values of it. The past counts `keep`
        times what it did, and no row counts for more energy than `cap` typical rows.
        """
        holes = holes_in(rows)
        seen = self.seen | (len(rows) - (0 if holes is None else holes.sum(axis=0)) >= fewest)
        if holes is not None or not seen.all():
            # An empty row says nothing, and must not wear down what is known.
            rows = rows[:, seen]
            rows = np.ascontiguousarray(rows[~np.isnan(rows).all(axis=1)])
            holes = holes_in(rows)
        if not rows.size:
            return self
        present = rows.shape[1]
        if holes is not None:
            rows[holes], present = 0, present - holes.sum(axis=1)
        energy = np.vecdot(rows, rows) / present
        usual = np.diag(self.covariance)[self.seen].mean() if self.seen.any() else 0
        if not (energy > SILENT * usual).any():
            return self
        typical = min(np.median(energy), usual or np.inf)
        weights = np.ones(len(rows))
        if typical > 0 and cap < np.inf:
            weights = cap * typical / np.maximum(energy, cap * typical)

        among_seen = np.ix_(seen, seen)
        past, known = self.covariance[among_seen], self.seen[seen]
        share = len(rows) / (keep * self.weight + len(rows))
        if known.all():
            batch = _expected(rows, holes, weights, past)
        else:
            batch = past + np.diag(~known * energy.mean())
            for _ in range(1 if holes is None else 15):
                batch = _expected(rows, holes, weights, batch)
                if known.any():  # the past still knows what this batch does not show
                    batch = (1 - share) * _extended(past, known, batch) + share * batch
            share = 1.0
        covariance = np.zeros_like(self.covariance)
        covariance[among_seen] = (1 - share) * past + share * batch
        return Moments(covariance, seen, keep * self.weight + len(rows))


def holes_in(rows: Floats) -> Flags | None:
    """None if there are none, as is usual, so that clean rows cost one pass."""
    return holes if (holes := np.isnan(rows)).any() else None


def precision_of(covariance: Floats, ridge: float = RIDGE) -> Floats:
    variances = np.diag(covariance)
    return np.linalg.inv(covariance + np.diag(ridge * (variances + 1e-3 * variances.mean())))


def centred(samples: Floats) -> Floats:
    """Each column less the mean of its finite values. The others become NaN."""
    finite = np.isfinite(samples)
    if finite.all():
        return samples - np.einsum("i...->...", samples) / len(samples)
    means = np.where(finite, samples, 0).sum(axis=0) / np.maximum(finite.sum(axis=0), 1)
    return np.where(finite, samples - means, np.nan)


def _expected(rows: Floats, holes: Flags | None, weights: Floats, model: Floats) -> Floats:
    """The rows' covariance, with holes as the model expects them. Fills them in place."""
    unknown: Floats | float = 0.0
    if holes is not None:
        conditional = Conditional(precision_of(model))
        conditional.fill(rows, holes)
        unknown = conditional.uncertainty(holes, weights)
    weighted = rows * np.sqrt(weights)[:, None]
    return (weighted.T @ weighted + unknown) / len(rows)


def _extended(past: Floats, known: Flags, recent: Floats) -> Floats:
    """The past as it would have been, had the new variables then followed the known as now."""
    among_known = np.ix_(known, known)
    regression = recent[:, known] @ precision_of(recent[among_known])
    regression[known] = np.eye(known.sum())
    return recent + regression @ (past[among_known] - recent[among_known]) @ regression.T
