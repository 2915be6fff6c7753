"""How well and how fast each learner finds a known graph: `graph_learning.py`."""

import os

from blas import ONE_THREAD

os.environ.update(ONE_THREAD)

from functools import partial

import numpy as np

from random_graphs import FAMILIES, best_f1, f1, likeness, synthetic
from streamgsp import Graph
from streamgsp.learning import LEARNERS
from tables import table, verdict
from timing import best_times

GRAPHS = 20
LEAST_F1 = {"geometric": 0.92, "random": 0.85}
MOST_MS = 10


def scores(method: str, family: str) -> np.ndarray:
    """F1 at the best threshold, F1 once thinned, and the correlation of the weights."""
    rng, found = np.random.default_rng(0), []
    for _ in range(GRAPHS):
        true, signals = synthetic(family, rng)
        graph = Graph.learn(signals, method)
        thin = graph.thinned().weights
        found.append([best_f1(graph.weights, true), f1(thin, true), likeness(graph.weights, true)])
    return np.mean(found, axis=0)


def milliseconds(method: str) -> list[float]:
    """From samples to a decomposed graph of 32 nodes, on three graphs of each family."""
    rng = np.random.default_rng(0)
    draws = [synthetic(family, rng, 32)[1] for family in FAMILIES for _ in range(3)]
    return list(1e3 * best_times(*(partial(Graph.learn, x, method) for x in draws)))


def main() -> None:
    results = {m: ({f: scores(m, f) for f in FAMILIES}, milliseconds(m)) for m in LEARNERS}
    rows = [
        [method, *(" / ".join(f"{v:.3f}" for v in s) for s in found.values()), f"{np.mean(ms):.2f}"]
        for method, (found, ms) in results.items()
    ]
    print(f"Means over {GRAPHS} graphs: F1 at the best threshold / F1 thinned / r of weights\n")
    print(table(["Method", *FAMILIES.values(), "ms at 32 nodes"], rows), end="\n\n")
    found, ms = results["fgl3sr"]
    for family, least in LEAST_F1.items():
        print(f"fgl3sr, {FAMILIES[family]}, F1 ≥ {least}: {verdict(least, found[family][0])}")
    print(f"fgl3sr, slowest graph {max(ms):.1f} ms ≤ {MOST_MS} ms: {verdict(max(ms), MOST_MS)}")


if __name__ == "__main__":
    main()
