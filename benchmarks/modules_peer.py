"""leidenalg on a `Multilayer`, in two ways. It is GPL, so only tests and benchmarks import it."""

import igraph
import leidenalg
import numpy as np
from scipy import sparse

from streamgsp.networks.multilayer import Multilayer


def _graph(weights) -> igraph.Graph:
    upper = sparse.triu(weights, 1, "coo")
    edges = np.column_stack([upper.row, upper.col])
    return igraph.Graph(weights.shape[0], edges, edge_attrs={"weight": upper.data.tolist()})


def multiplex(network: Multilayer):
    """As its manual advises: a partition for each layer, over all vertices. Returns the solver."""
    layer = np.arange(network.within.shape[0]) // network.n_nodes
    layers = [
        _graph(sparse.diags_array((layer == s) * 1.0) @ network.within)
        for s in range(network.n_layers)
    ]
    links = _graph(network.between)

    def solve(seed: int) -> np.ndarray:
        parts = [leidenalg.RBConfigurationVertexPartition(g, weights="weight") for g in layers]
        parts.append(leidenalg.CPMVertexPartition(links, weights="weight", resolution_parameter=0))
        optimiser = leidenalg.Optimiser()
        optimiser.set_rng_seed(seed)
        optimiser.optimise_partition_multiplex(parts)
        return np.reshape(parts[0].membership, network.shape)

    return solve


def signed(network: Multilayer):
    """The same objective as one graph with the null term in its weights, which is far quicker."""
    blocks = [layer.toarray() for layer in network.layers()]
    blocks = [a - np.outer(a.sum(0), a.sum(0)) / a.sum() for a in blocks]
    graph = _graph(sparse.block_diag(list(map(sparse.coo_array, blocks))) + network.between)

    def solve(seed: int) -> np.ndarray:
        found = leidenalg.find_partition(
            graph, leidenalg.CPMVertexPartition, weights="weight", resolution_parameter=0, seed=seed
        )
        return np.reshape(found.membership, network.shape)

    return solve
