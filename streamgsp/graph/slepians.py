"""Slepians: the bandlimited signals that are most concentrated in a region."""

from typing import Any, NamedTuple

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.graph.checks import checked_nodes
from streamgsp.graph.fourier import settle_repeats, with_positive_peaks
from streamgsp.graph.graph import Graph


class Slepians(NamedTuple):
    vectors: Floats
    """(nodes, modes): orthonormal, and also orthogonal within the region."""
    concentrations: Floats
    """The share of each one's energy that lies in the region, descending."""


def slepians(graph: Graph, region: Any, modes: int) -> Slepians:
    """Turn the lowest modes U by the eigenvectors of U[region]ᵀ U[region].

    `region` is a list of labels or of numbers, or a mask.

    >>> path = Graph([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> slepians(path, [0], modes=2).concentrations.round(3)
    array([0.833, 0.   ])
    """
    graph.require_orthonormal("a Slepian basis")
    band = graph.band(modes)
    inside = band[checked_nodes(region, graph.labels, len(graph))]
    concentrations, rotation = np.linalg.eigh(inside.T @ inside)
    vectors = band @ rotation
    settle_repeats(concentrations, vectors)
    return Slepians(with_positive_peaks(vectors[:, ::-1]), concentrations[::-1].clip(0, 1))
