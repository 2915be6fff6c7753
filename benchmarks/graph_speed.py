"""The graph methods beside PyGSP and BrainSpace, in one run: `graph_speed.py`.

Each peer gets the fastest of its exact settings, its own layout of arrays, and a decomposition
made beforehand. Results are compared before anything is timed.
"""

import os

from blas import ONE_THREAD

os.environ.update(ONE_THREAD)

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pygsp
import scipy.linalg
from brainspace.gradient import embedding, kernels

from reference import require_agreement
from streamgsp import Graph
from streamgsp.graph import gradients
from streamgsp.graph.sampling import fill_harmonically
from streamgsp.graph.sparse import SparseGraph
from streamgsp.graph.wavelets import Wavelets
from streamgsp.graph.weights import nearest_neighbours, normalised
from tables import table
from timing import best_times

NODES = (32, 360)
LENGTHS = (32, 15360)
GRADIENTS = 10
TARGET = 2.0
MATCH = 0.9
"""Of the peer's speed, where both sides spend their time in one and the same library call."""

type Call = Callable[[], np.ndarray]


class Race(NamedTuple):
    task: str
    ours: Call
    theirs: list[Call]
    error: Callable[[np.ndarray, np.ndarray], float]
    shared_call: Call | None = None


def transposed(ours: np.ndarray, theirs: np.ndarray) -> float:
    return np.abs(ours - theirs.T).max() / np.abs(ours).max()


def up_to_sign(ours: np.ndarray, theirs: np.ndarray) -> float:
    return transposed(np.abs(ours), np.abs(theirs))


def first_columns(ours: np.ndarray, theirs: np.ndarray) -> float:
    return 1 - abs(np.corrcoef(ours[:, 0], theirs[:, 0])[0, 1])


def decomposed(weights: object) -> pygsp.graphs.Graph:
    graph = pygsp.graphs.Graph(weights)
    graph.compute_fourier_basis()
    return graph


def on_the_graph(graph: Graph) -> Iterator[Race]:
    weights, sparse = graph.weights, graph.to_sparse()
    yield Race(
        "Graph and basis",
        lambda: Graph(weights).eigenvalues,
        [lambda: decomposed(weights).e, lambda: decomposed(sparse).e],
        transposed,
        lambda: scipy.linalg.eigh(graph.laplacian, driver="evd", check_finite=False),
    )
    kernel = graph.filter(np.eye(len(graph)), "tikhonov", tau=5)
    similar = gradients.normalised_angles(kernel)
    keep = 0.25
    yield Race(
        "Affinity",
        lambda: gradients.affinity(kernel, keep),
        [lambda: kernels.compute_affinity(kernel, "normalized_angle", 1 - keep)],
        transposed,
    )
    yield Race(
        "Laplacian eigenmaps",
        lambda: gradients.laplacian_eigenmaps(similar, GRADIENTS).maps,
        [lambda: embedding.laplacian_eigenmaps(similar, GRADIENTS, random_state=0)[0]],
        first_columns,
    )
    yield Race(
        "Diffusion map",
        lambda: gradients.diffusion_map(similar, GRADIENTS).maps,
        [lambda: embedding.diffusion_mapping(similar, GRADIENTS, random_state=0)[0]],
        first_columns,
    )


def on_signals(graph: Graph, length: int) -> Iterator[Race]:
    peer = decomposed(graph.weights)
    x = np.random.default_rng(1).normal(size=(length, len(graph)))
    y = np.ascontiguousarray(x.T)
    heat, bank = pygsp.filters.Heat(peer, scale=peer.lmax), pygsp.filters.Itersine(peer, 6)
    wavelets, undecomposed = Wavelets(graph, 6, "even"), SparseGraph(graph.weights)
    yield Race(
        "Fourier transform",
        lambda: graph.gft(x),
        [lambda: peer.gft(y)],
        up_to_sign,
        lambda: x @ graph.basis,
    )
    yield Race(
        "Smoothness",
        lambda: graph.smoothness(x),
        # `dirichlet_energy` forms every product of two samples. Its Laplacian alone is faster.
        [lambda: np.einsum("it,it->t", y, peer.L @ y)],
        transposed,
    )
    yield Race(
        "Heat filter",
        lambda: graph.filter(x, "heat"),
        [lambda: heat.filter(y, method="exact")],
        transposed,
    )
    yield Race(
        "Six wavelet bands",
        lambda: wavelets.transform(x),
        [lambda: bank.filter(y, method="exact")],
        lambda ours, theirs: transposed(ours, theirs.swapaxes(1, 2)),
    )
    yield Race(
        "Chebyshev filter, order 30",
        lambda: undecomposed.filter(x, "heat"),
        [lambda: heat.filter(y, method="chebyshev")],
        transposed,
    )
    known = np.arange(len(graph)) % 8 > 0
    holed = np.where(known, x, np.nan)
    yield Race(
        "Harmonic filling",
        lambda: fill_harmonically(graph, holed),
        [lambda: pygsp.learning.regression_tikhonov(peer, y, known, tau=0)],
        transposed,
    )


def run(race: Race, nodes: int, length: int | None = None) -> list[str]:
    for theirs in race.theirs:
        require_agreement(race.task, race.error(race.ours(), theirs()))
    shared = [race.shared_call] if race.shared_call else []
    ms = 1e3 * best_times(race.ours, *race.theirs, *shared, seconds=0.4)
    ours, peer = ms[0], ms[1 : 1 + len(race.theirs)].min()
    outcome = "met" if peer / ours >= TARGET else "missed"
    if outcome == "missed" and shared and peer / ours >= MATCH and ms[-1] > peer / TARGET:
        outcome = f"matched: the shared call takes {ms[-1]:.3g}"
    sizes = [str(nodes), str(length or "")]
    return [race.task, *sizes, f"{ours:.3g}", f"{peer:.3g}", f"{peer / ours:.1f}", outcome]


def main() -> None:
    rows = []
    for nodes in NODES:
        places = np.random.default_rng(0).normal(size=(nodes, 3))
        graph = Graph(normalised(nearest_neighbours(places)))
        rows += [run(race, nodes) for race in on_the_graph(graph)]
        rows += [run(race, nodes, n) for n in LENGTHS for race in on_signals(graph, n)]
    print(table(["Task", "Nodes", "Samples", "Ours, ms", "Peer, ms", "Ratio", "Twice"], rows))


if __name__ == "__main__":
    main()
