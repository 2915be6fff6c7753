"""What can be used of a window with holes."""

import numpy as np

from streamgsp.arrays import Flags, Integers


def complete_part(measured: Flags) -> tuple[Integers, Integers]:
    """The numbers of rows and columns without a hole: the most columns that leave half of the rows.

    A covariance that is pieced together from different rows could be indefinite.
    """
    by_coverage = np.argsort(-measured.sum(axis=0), stable=True)
    complete = np.logical_and.accumulate(measured[:, by_coverage], axis=1)
    columns = np.sort(by_coverage[2 * complete.sum(axis=0) >= len(measured)])
    return np.flatnonzero(measured[:, columns].all(axis=1)), columns
