"""Patterns among three nodes, across layers."""

from collections import Counter
from itertools import permutations

import numpy as np

from streamgsp.errors import InputError
from streamgsp.networks.multilayer import Multilayer
from streamgsp.networks.nulls import Seed, rewired

type Motif = tuple[int, ...]
"""For the arcs a→b, b→a, a→c, c→a, b→c and c→b: the layers that hold it, as bits from the lowest.

The nodes are in the order that makes the tuple largest.
"""

MOST_LAYERS = 10
"""So that a motif fits in one 64-bit integer."""
_ARCS = ((0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1))


def motif_counts(network: Multilayer) -> Counter[Motif]:
    """How many connected triples show each motif. Weights are ignored.

    >>> chain = [[0, 1, 0], [0, 0, 1], [0, 0, 0]]
    >>> motif_counts(Multilayer.of([chain, chain]))
    Counter({(3, 0, 0, 3, 0, 0): 1})
    """
    if network.n_layers > MOST_LAYERS:
        raise InputError(
            f"Motifs are counted on up to {MOST_LAYERS} layers, and there are {network.n_layers}. "
            "Use `select` first."
        )
    codes = np.zeros((network.n_nodes,) * 2, np.int64)
    for bit, layer in enumerate(network.layers()):
        codes[layer.nonzero()] |= 1 << bit
    tied, digits = (codes | codes.T) > 0, (2**network.n_layers,) * len(_ARCS)
    counts: Counter[int] = Counter()
    for centre, row in enumerate(tied):
        around = np.flatnonzero(row)
        b, c = around[np.array(np.triu_indices(len(around), 1))]
        once = ~tied[b, c] | (centre < b)  # a triangle counts at its first node
        keys = [
            np.ravel_multi_index([codes[nodes[i], nodes[j]] for i, j in _ARCS], digits)
            for nodes in permutations((centre, b[once], c[once]))
        ]
        counts.update(np.max(keys, axis=0).tolist())
    return Counter({tuple(map(int, np.unravel_index(k, digits))): n for k, n in counts.items()})


def motif_scores(network: Multilayer, nulls: int = 20, seed: Seed = 0) -> dict[Motif, float]:
    """The z-score of each motif's count among rewired networks, highest first.

    It is infinite where the nulls all agree and the network differs.
    """
    if nulls < 2:
        raise InputError(f"`nulls` is {nulls}. A z-score needs at least 2.")
    rng, observed = np.random.default_rng(seed), motif_counts(network)
    by_chance = [motif_counts(rewired(network, rng)) for _ in range(nulls)]
    scores = {}
    for motif in sum(by_chance, observed):
        counts = np.array([null[motif] for null in by_chance])
        excess = observed[motif] - counts.mean()
        with np.errstate(divide="ignore"):
            scores[motif] = float(excess and excess / counts.std(ddof=1))
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
