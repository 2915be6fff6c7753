"""Modules that span layers, by multilayer modularity."""

from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np
import scipy
from numpy.typing import ArrayLike

from streamgsp.arrays import Integers
from streamgsp.errors import InputError
from streamgsp.networks.leiden import Quality, improved, numbered
from streamgsp.networks.multilayer import Multilayer

PASSES = 6


@dataclass(frozen=True, eq=False)
class Modules:
    labels: Integers
    """(*aspects, nodes) the consensus. A label means the same module in every layer."""
    modularity: float
    runs: Integers
    """(runs, *aspects, nodes) the labels that each run found."""


def modularity(network: Multilayer, labels: ArrayLike, resolution: float = 1.0) -> float:
    """Q = Σ [(Aᵢⱼₛ − γ kᵢₛ kⱼₛ / 2mₛ) δₛᵣ + ωᵢₛⱼᵣ] δ(gᵢₛ, gⱼᵣ) / 2μ, on symmetrised layers.

    >>> two_pairs = np.kron(np.eye(2), [[0, 1], [1, 0]])
    >>> round(modularity(Multilayer.of([two_pairs]), [[0, 0, 1, 1]]), 6)
    0.5
    """
    if np.shape(labels) != network.shape:
        raise InputError(f"This network needs {network.shape} labels, not {np.shape(labels)}.")
    quality = _quality(network, resolution)
    return quality.of(numbered(np.ravel(labels)))


def find_modules(
    network: Multilayer,
    resolution: float = 1.0,
    runs: int = 10,
    seed: int = 0,
    start: Integers | None = None,
) -> Modules:
    """The consensus of seeded runs, whose modularity is at least that of the best of them.

    Vertices that every run puts together are fused, and the optimisation goes on among these
    cores. The first run begins from the labels `start`, if there are any.
    """
    if runs < 1:
        raise InputError(f"`runs` is {runs}. Ask for at least 1.")
    quality, rng = _quality(network, resolution), np.random.default_rng(seed)
    singles = np.arange(quality.vertices)
    starts = [singles if start is None else start.ravel(), *[singles] * (runs - 1)]
    found = [_optimised(quality, labels, network.shape, rng) for labels in starts]
    best = max(found, key=quality.of)
    if runs > 1:
        cores = np.unique(found, axis=1, return_inverse=True)[1].ravel()
        afresh = improved(quality, cores, rng, cores)
        best = max(afresh, improved(quality, best, rng, cores), key=quality.of)
        best = _optimised(quality, best, network.shape, rng)
    return Modules(
        numbered(best).reshape(network.shape),
        quality.of(best),
        np.reshape(found, (runs, *network.shape)),
    )


def _optimised(
    quality: Quality, labels: Integers, shape: tuple[int, ...], rng: np.random.Generator
) -> Integers:
    """Passes that take turns at moving vertices, and all that a module holds along an aspect."""
    vertices = np.arange(len(labels))
    layer, node = np.divmod(vertices, shape[-1])
    for blocks in islice(cycle([None, node, None, layer]), PASSES):
        labels = improved(quality, labels, rng, blocks)
    return labels


def _quality(network: Multilayer, resolution: float) -> Quality:
    if not 0 <= resolution < np.inf:
        raise InputError(f"`resolution` is {resolution}. Give 0 or more; 1 is usual.")
    adjacency = network.supra_adjacency()
    by_layer = network.strengths().reshape(-1, network.n_nodes) / network.mean_weight
    shares = by_layer * np.sqrt(resolution / by_layer.sum(axis=1, keepdims=True))
    rows = np.arange(shares.size + 1, dtype=np.int32)
    null = scipy.sparse.csr_array((shares.ravel(), rows[:-1] // network.n_nodes, rows))
    adjacency = (adjacency + adjacency.T) / (2 * network.mean_weight)
    return Quality.from_sparse(adjacency, null)
