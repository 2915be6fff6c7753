"""Nested modules by decaying diffusion.

The source is an abstract without formulas, so this is a reconstruction. See docs/networks.md.
"""

from typing import Any

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.networks.leiden import numbered
from streamgsp.networks.multilayer import edges_of

DECAYS = (0.7, 0.8, 0.9)
MOST_LEVELS = 5
WEAK = 0.6
"""A share of the median strength."""
STABLE = 1.25
"""A level lasts while the cost of joining grows by this factor. Random graphs reach 1.16."""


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

    Nodes are alike if walks from them end alike, at several decays, along the arcs and against
    them. Ward's method joins them into a tree, of which the cuts that last longest are levels. A
    graph without structure has none.
    """
    weights = edges_of(getattr(graph, "weights", graph), "The graph")
    ways = [weights, weights.T] if (weights != weights.T).nnz else [weights]
    walks = [np.mean([diffusion(way, decay) for way in ways], axis=0) for decay in DECAYS]
    effects = np.hstack([walk / np.linalg.norm(walk, axis=1, keepdims=True) for walk in walks])
    if (n := len(effects)) < 4:
        return []
    tree = linkage(effects, "ward")
    costs = tree[::-1, 2][: n // 2] + 1e-9
    lasting = costs[:-1] / costs[1:]  # of 2, 3, … modules
    longest = np.argsort(-lasting, stable=True)[:MOST_LEVELS]
    levels, parents = [], np.zeros(n, np.int64)
    for count in np.sort(longest[lasting[longest] > STABLE]) + 2:
        levels.append(
            parents := _settled(cut_tree(tree, count)[:, 0], parents, weights + weights.T)
        )
    return levels


def _settled(labels: Integers, parents: Integers, weights: Any) -> Integers:
    """A tree never revisits a join, so a node may yet move to where most of its edges go.

    It stays within its parent, which keeps the levels nested. Weak nodes do not move: their
    few edges say less than their walks.
    """
    members = np.eye(labels.max() + 1)[labels]
    homes = np.argmax(members.T @ np.eye(parents.max() + 1)[parents], axis=1)
    ties = np.where(homes == parents[:, None], weights @ members, -1)
    strengths = weights.sum(axis=1)
    moves = ties.max(axis=1) > ties[np.arange(len(ties)), labels]
    moves &= strengths > WEAK * np.median(strengths)
    return numbered(np.where(moves, ties.argmax(axis=1), labels))
