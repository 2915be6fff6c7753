"""A running covariance from rows with holes in them, by expectation-maximisation.

A hole enters with its conditional mean *and* its conditional covariance. An absent sensor thus
keeps its regression on the others, never passes for measured, and the matrix stays positive.
"""

from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.numerics.gaussian import Conditional
from streamgsp.numerics.small import among, median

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
        times what it did, and no row counts for more energy than `cap` typical rows: louder
        ones are scaled down in place.
        """
        energy, holes = np.vecdot(rows, rows), None
        seen, present = self.seen | (len(rows) >= fewest), rows.shape[1]
        if not seen.all() or np.isnan(energy.sum()):
            seen = self.seen | (np.sum(~np.isnan(rows), axis=0) >= fewest)
            # An empty row says nothing, and must not wear down what is known.
            rows = rows[:, seen]
            rows = np.ascontiguousarray(rows[~np.isnan(rows).all(axis=1)])
            missing = np.isnan(rows)
            rows[missing], present = 0, rows.shape[1] - missing.sum(axis=1)
            energy, holes = np.vecdot(rows, rows), missing if missing.any() else None
        if not rows.size:
            return self
        energy /= present
        usual = self.covariance.trace() / max(np.count_nonzero(self.seen), 1)
        if not energy.max() > SILENT * usual:
            return self
        limit, weights = cap * min(median(energy), usual or np.inf), np.ones(len(rows))
        if limit > 0:
            loud = np.flatnonzero(energy > limit)
            weights[loud] = limit / energy[loud]
            rows[loud] *= np.sqrt(weights[loud, None])

        among_seen = among(seen)
        past, known = self.covariance[among_seen], self.seen[seen]
        share = len(rows) / (keep * self.weight + len(rows))
        if known.all():
            batch = (1 - share) * past + share * _expected(rows, holes, weights, past)
        else:
            batch = past + np.diag(~known * energy.mean())
            for _ in range(1 if holes is None else 15):
                batch = _expected(rows, holes, weights, batch)
                if known.any():  # the past still knows what this batch does not show
                    batch = (1 - share) * _extended(past, known, batch) + share * batch
        covariance = np.zeros(self.covariance.shape)
        covariance[among_seen] = batch
        return Moments(covariance, seen, keep * self.weight + len(rows))


def precision_of(covariance: Floats, ridge: float = RIDGE) -> Floats:
    ridged = covariance.copy()
    ridged.flat[:: len(ridged) + 1] += ridge * (
        covariance.diagonal() + 1e-3 * covariance.trace() / len(ridged)
    )
    return np.linalg.inv(ridged)


def centred(samples: Floats) -> Floats:
    """Each column less the mean of its finite values. The others become NaN."""
    if np.isfinite(sums := np.einsum("i...->...", samples)).all():
        return samples - sums / len(samples)
    finite = np.isfinite(samples)
    means = np.where(finite, samples, 0).sum(axis=0) / np.maximum(finite.sum(axis=0), 1)
    return np.where(finite, samples - means, np.nan)


def _expected(rows: Floats, holes: Flags | None, weights: Floats, model: Floats) -> Floats:
    """The weighted rows' covariance, with holes as the model expects them. Fills those in."""
    if holes is None:
        return rows.T @ rows / len(rows)
    conditional = Conditional(precision_of(model))
    conditional.fill(rows, holes)
    return (rows.T @ rows + conditional.uncertainty(holes, weights)) / len(rows)


def _extended(past: Floats, known: Flags, recent: Floats) -> Floats:
    """The past as it would have been, had the new variables then followed the known as now."""
    among_known = np.ix_(known, known)
    regression = recent[:, known] @ precision_of(recent[among_known])
    regression[known] = np.eye(known.sum())
    return recent + regression @ (past[among_known] - recent[among_known]) @ regression.T
