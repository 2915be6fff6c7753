"""Nested modules by decaying diffusion.

The source is an abstract without formulas, so this is a reconstruction. See docs/networks.md.
"""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import cophenet, cut_tree, linkage
from scipy.spatial.distance import pdist

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.networks.leiden import numbered
from streamgsp.networks.multilayer import edges_of

DECAYS = (0.5, 0.7, 0.9)
MOST_LEVELS = 5
STABLE = 0.4
"""A level lasts at least this share as long as the most lasting one."""
APART = 1.3
"""Levels differ by at least this factor in their number of modules."""


def diffusion(weights: Any, decay: float = 0.7) -> Floats:
    """F = (1 − q) Σ qˡ⁻¹ Pˡ: where a walk from each node ends, if it goes on with chance q.

    A node with no way out stays where it is.

    >>> diffusion([[0, 1], [1, 0]], 0.5).round(3)
    array([[0.333, 0.667],
           [0.667, 0.333]])
    """
    if not 0 <= decay < 1:
        raise InputError(f"`decay` is {decay}. Give a chance from 0 to below 1.")
    steps = edges_of(getattr(weights, "weights", weights), "The graph").toarray()
    steps += np.diag(~steps.any(axis=1))
    steps /= steps.sum(axis=1, keepdims=True)
    return np.linalg.solve(np.eye(len(steps)) - decay * steps, (1 - decay) * steps)


def hierarchical_modules(graph: Any) -> list[Integers]:
    """The labels at each stable level, coarse to fine, of a `Graph` or of directed weights.

    Nodes are alike if walks from them end alike. Each decay gives a tree of groupings. Ties are
    the share of heights at which two nodes are grouped, and weak ties are removed in turn. A level
    is stable if it outlasts a wide range of ties. Fewer than four nodes have no level.
    """
    walks = [diffusion(graph, decay) for decay in DECAYS]
    if (n := len(walks[0])) < 4:
        return []
    trees = (linkage(pdist(walk, "cosine").clip(0), "average") for walk in walks)
    apart = np.mean([cophenet(tree) / (tree[-1, 2] or 1) for tree in trees], axis=0)
    consensus = linkage(apart, "average")
    lasting = -np.diff(consensus[::-1, 2])[: n // 2 - 1]  # of 2, 3, … modules
    counts: list[int] = []
    for count in np.argsort(-lasting, stable=True) + 2:
        is_stable = lasting[count - 2] > max(STABLE * lasting.max(), 1e-9)
        if is_stable and all(max(count, other) >= APART * min(count, other) for other in counts):
            counts.append(count)
    chosen = sorted(counts[:MOST_LEVELS])
    return [numbered(cut_tree(consensus, count)[:, 0]) for count in chosen]
