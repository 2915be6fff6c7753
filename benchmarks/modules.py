"""Multilayer modularity beside leidenalg, in one run: `modules.py`."""

import os

from blas import ONE_THREAD

os.environ.update(ONE_THREAD)

from time import perf_counter

import numpy as np

from modules_peer import multiplex, signed
from planted import changing
from streamgsp.networks import find_modules, modularity
from tables import table

SIZES = ((32, 5, 6), (32, 5, 60), (32, 5, 600))
SEEDS = 3


def scored(network, solve, seeds: int) -> str:
    """The mean modularity and the median time of single runs."""
    results = []
    for seed in range(seeds):
        start, labels = perf_counter(), solve(seed)
        results.append((perf_counter() - start, modularity(network, labels)))
    times, qualities = np.transpose(results)
    return f"{qualities.mean():.4f} in {np.median(times):.2f} s"


def main() -> None:
    find_modules(changing(8, 2, 2)[0])
    rows = []
    for size in SIZES:
        network = changing(*size)[0]

        def ours(seed: int, network=network) -> np.ndarray:
            return find_modules(network, runs=1, seed=seed).labels

        seeds = SEEDS if size in SIZES[:2] else 1
        # A partition for each layer makes time and memory grow with the square of the layers.
        by_manual = scored(network, multiplex(network), 1) if size == SIZES[0] else "not run"
        figures = scored(network, ours, seeds), scored(network, signed(network), seeds), by_manual
        rows.append([" × ".join(map(str, size)), *figures])
    header = [
        "Nodes × bands × windows",
        "streamgsp",
        "leidenalg, one graph",
        "leidenalg, multiplex",
    ]
    print(table(header, rows))


if __name__ == "__main__":
    main()
