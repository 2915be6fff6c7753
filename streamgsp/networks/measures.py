"""What a multilayer network, or its modules, say of each node."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from streamgsp.arrays import Flags, Floats
from streamgsp.errors import InputError
from streamgsp.networks.modularity import find_modules
from streamgsp.networks.multilayer import Multilayer
from streamgsp.networks.nulls import permuted_links

PRECISION = 1e-12


class Roles(NamedTuple):
    core: Flags
    periphery: Flags
    flexibility: Floats
    limits: Floats
    """The 2.5th and 97.5th percentiles of flexibility under the null."""


def flexibility(labels: ArrayLike, axis: int = 0) -> Floats:
    """The share of steps along an axis at which a node changes module.

    The labels must come from one optimisation. A negative one is unknown, and its steps do not
    count.

    >>> flexibility([[0, 0, 0], [0, 1, -1], [0, 1, 1]])
    array([0. , 0.5, nan])
    """
    steps = np.moveaxis(np.asarray(labels), axis, 0)
    known = (steps[1:] >= 0) & (steps[:-1] >= 0)
    with np.errstate(invalid="ignore"):
        return np.sum(known & (steps[1:] != steps[:-1]), axis=0) / known.sum(axis=0)


def allegiance(labels: ArrayLike) -> Floats:
    """(nodes, nodes) the share of layers and runs in which two nodes share a module.

    Negative labels do not count.

    >>> allegiance([[0, 0], [0, 1]])
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    rows = np.reshape(labels, (-1, np.shape(labels)[-1]))
    known = rows >= 0
    together = [np.sum((rows == own[:, None]) & known, axis=0) for own in rows.T]
    with np.errstate(invalid="ignore"):
        return together / (known.T @ (1.0 * known))


def participation(network: Multilayer) -> Floats:
    """M/(M − 1) (1 − Σₛ (kᵢₛ / Σᵣ kᵢᵣ)²): 1 if a node's strength is even over the M layers.

    It is 0 for a node with edges in one layer, or in none.
    """
    if (m := network.n_layers) < 2:
        raise InputError("Participation is a spread over layers, and there is one. Give several.")
    strengths = network.strengths().reshape(m, -1)
    total = strengths.sum(axis=0)
    shares = strengths / np.where(total > 0, total, 1)
    return m / (m - 1) * (1 - np.sum(shares**2, axis=0)) * (total > 0)


def pagerank(network: Multilayer, damping: float = 0.85) -> Floats:
    """(nodes,) PageRank on the supra-adjacency, summed over each node's copies."""
    if not 0 < damping < 1:
        raise InputError(f"`damping` is {damping}. Give a value between 0 and 1.")
    adjacency = network.supra_adjacency()
    leaving = adjacency.sum(axis=1)
    step = adjacency.T @ scipy.sparse.diags_array(damping / np.where(leaving > 0, leaving, 1))
    ranks = np.full(len(leaving), 1 / len(leaving))
    for _ in range(int(np.log(PRECISION) / np.log(damping)) + 1):
        ranks = step @ ranks
        ranks += (1 - ranks.sum()) / len(ranks)  # the jumps, also those from dead ends
    return ranks.reshape(network.n_layers, -1).sum(axis=0)


def core_periphery(
    network: Multilayer,
    aspect: str = "time",
    resolution: float = 1.0,
    runs: int = 20,
    seed: int = 0,
) -> Roles:
    """The nodes that are less, and more, flexible than with links between random nodes."""
    axis, rng = network.axis(aspect), np.random.default_rng(seed)
    if network.shape[axis] < 2 or not network.between.nnz:
        raise InputError(f"Flexibility needs linked layers along {aspect}. Use `chained`.")

    def of_nodes(layers: Multilayer, runs: int) -> Floats:
        found = find_modules(layers, resolution, runs, int(rng.integers(2**32))).runs
        return flexibility(found, 1 + axis).reshape(-1, network.n_nodes).mean(axis=0)

    observed = of_nodes(network, runs)
    null = [of_nodes(permuted_links(network, rng), 1) for _ in range(runs)]
    limits = np.percentile(null, [2.5, 97.5])
    return Roles(observed < limits[0], observed > limits[1], observed, limits)
