"""The plain baseline among the learners."""

import numpy as np

from streamgsp.arrays import Floats


def correlation(covariance: Floats) -> Floats:
    """The positive correlations. A sensor that does not vary gets no edge."""
    variances = np.diag(covariance)
    spreads = np.sqrt(np.where(variances > 1e-12 * variances.max(), variances, np.inf))
    weights = np.maximum(covariance / np.outer(spreads, spreads), 0)
    np.fill_diagonal(weights, 0)
    return weights
