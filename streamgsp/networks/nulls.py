"""Null models: each keeps some of a network, and leaves the rest to chance."""

from dataclasses import replace

import numpy as np
import scipy
from numpy.typing import ArrayLike

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.errors import InputError
from streamgsp.jit import kernel
from streamgsp.networks.multilayer import Multilayer, Sparse

type Seed = int | np.random.Generator

TRIES_PER_EDGE = 20


def rewired(network: Multilayer, seed: Seed = 0) -> Multilayer:
    """Each layer's edges trade ends. Degrees, in and out, and the set of weights stay."""
    rng = np.random.default_rng(seed)
    layers = [_rewired(layer, rng) for layer in network.layers()]
    return replace(network, within=scipy.sparse.block_diag(layers, "csr"))


def shuffled_layers(network: Multilayer, aspect: str, seed: Seed = 0) -> Multilayer:
    """The layers change places along an aspect, and the links stay where they are."""
    order = np.random.default_rng(seed).permutation(network.vertices(), network.axis(aspect))
    return replace(network, within=network.within[order.ravel()][:, order.ravel()])


def permuted_links(network: Multilayer, seed: Seed = 0) -> Multilayer:
    """The links between two layers end at random nodes, with one permutation for each pair."""
    n, links = network.n_nodes, scipy.sparse.triu(network.between, format="coo")
    layer, node = np.divmod(links.col.astype(np.int64), n)
    pairs, pair = np.unique(layer * network.n_layers + links.row // n, return_inverse=True)
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(n), (len(pairs), 1)), axis=1)
    ends = links.row, layer * n + orders[pair, node]
    moved = scipy.sparse.csr_array((links.data, ends), shape=links.shape)
    return replace(network, between=moved + moved.T)


def phase_randomised(samples: ArrayLike, seed: Seed = 0, together: bool = False) -> Floats:
    """(n, sensors) samples with the same spectra, and no coupling.

    With `together`, all sensors turn alike: coupling stays, and its changes over time go. Use
    that to judge flexibility, since windows that overlap are alike by themselves.
    """
    values = np.asarray(samples, float)
    if values.ndim != 2 or not np.isfinite(values).all():
        raise InputError("Phases need (n, sensors) samples without NaN. Take a whole stretch.")
    spectra = np.fft.rfft(values, axis=0)
    turns = np.random.default_rng(seed).random((len(spectra), 1 if together else values.shape[1]))
    turns[[0] if len(values) % 2 else [0, -1]] = 0  # these must stay real
    return np.fft.irfft(spectra * np.exp(2j * np.pi * turns), len(values), axis=0)


def _rewired(layer: Sparse, rng: np.random.Generator) -> Sparse:
    symmetric = not (layer != layer.T).nnz
    edges = scipy.sparse.triu(layer, format="coo") if symmetric else layer.tocoo()
    ends = np.array(edges.coords, np.int64)
    tries = rng.integers(
        [edges.nnz, edges.nnz, 1 + symmetric], size=(TRIES_PER_EDGE * edges.nnz, 3)
    )
    _trade(ends, layer.astype(bool).toarray(), tries, symmetric)
    traded = scipy.sparse.csr_array((edges.data, tuple(ends)), shape=layer.shape)
    return traded + traded.T if symmetric else traded


@kernel
def _trade(ends: Integers, present: Flags, tries: Integers, symmetric: bool) -> None:
    """a→b and c→d become a→d and c→b, unless that makes a loop or doubles an edge."""
    for k in range(len(tries)):
        one, other, flip = tries[k, 0], tries[k, 1], tries[k, 2]
        a, b, c, d = ends[0, one], ends[1, one], ends[flip, other], ends[1 - flip, other]
        if a == d or c == b or present[a, d] or present[c, b]:
            continue
        ends[1, one], ends[1 - flip, other] = d, b
        present[a, b] = present[c, d] = False
        present[a, d] = present[c, b] = True
        if symmetric:
            present[b, a] = present[d, c] = False
            present[d, a] = present[b, c] = True
