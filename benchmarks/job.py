"""The peers' job: band-pass, fill two bad channels, then GFT, smoothness and a heat filter.

ezmsg's environment imports this too, so it needs only NumPy.
"""

from typing import NamedTuple

import numpy as np

BAND_HZ = (1, 40)
ORDER = 4
TAU = 1.0
NEIGHBOURS = 6


class Results(NamedTuple):
    """Each is time first."""

    gft: np.ndarray
    smoothness: np.ndarray
    filtered: np.ndarray


def nearest_neighbour_weights(positions: np.ndarray) -> np.ndarray:
    """Gaussian weights, scaled like streamgsp's own graphs so that eigenvalues average 1."""
    distances = np.linalg.norm(positions[:, None] - positions, axis=2)
    reach = np.sort(distances, axis=1)[:, [NEIGHBOURS]]
    near = (distances > 0) & (distances <= reach)
    weights = np.exp(-((distances / reach.mean()) ** 2)) * (near | near.T)
    return weights * len(weights) / weights.sum()


class Job:
    def __init__(self, positions: np.ndarray) -> None:
        self.weights = nearest_neighbour_weights(positions)
        degrees = self.weights.sum(axis=0)
        self.eigenvalues, self.basis = np.linalg.eigh(np.diag(degrees) - self.weights)
        self._heated_modes = np.exp(-TAU * self.eigenvalues)[:, None] * self.basis.T
        # They share no edge, so the harmonic fill of each is the mean of its neighbours.
        self.bad = [3, int(np.flatnonzero(self.weights[3] == 0)[-1])]
        self.fill = self.weights[:, self.bad] / degrees[self.bad]

    def repair(self, signal: np.ndarray) -> np.ndarray:
        repaired = signal.astype(np.float64)
        repaired[:, self.bad] = repaired @ self.fill
        return repaired

    def transform(self, repaired: np.ndarray) -> Results:
        gft = repaired @ self.basis
        return Results(gft, gft**2 @ self.eigenvalues, gft @ self._heated_modes)
