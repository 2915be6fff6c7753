"""Pictures of a graph, of a signal on it and of that signal's spectrum."""

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.signals import over_axes

MOST_LABELS = 64
MOST_EDGES = 2000
"""Of a denser graph only the strongest edges are drawn."""


def draw_graph(
    weights: Floats,
    labels: tuple[str, ...] | None,
    signal: ArrayLike | None,
    positions: ArrayLike | None,
    ax: Axes | None,
) -> Axes:
    n = len(weights)
    places = _layout(weights) if positions is None else np.asarray(positions, dtype=float)
    if places.ndim != 2 or len(places) != n or places.shape[1] < 2:
        raise InputError(f"The positions have the shape {places.shape}. Give ({n}, 2 or 3).")
    if signal is not None and np.shape(signal) != (n,):
        raise InputError(f"The signal has the shape {np.shape(signal)}. Give one sample, ({n},).")
    places, ax = places[:, :2], ax or pyplot.subplots(layout="constrained")[1]
    ends = np.argwhere(np.triu(weights))
    ends = ends[np.argsort(weights[*ends.T])[-MOST_EDGES:]]
    widths = 2.5 * weights[*ends.T] / (weights.max() or 1)
    ax.add_collection(LineCollection(list(places[ends]), linewidths=widths, colors="0.55"))
    dots = ax.scatter(places[:, 0], places[:, 1], s=min(90, 4000 / n), edgecolors="0.2", zorder=3)
    if signal is not None:
        dots.set_array(np.asarray(signal, dtype=float))
        dots.set_cmap(pyplot.get_cmap("coolwarm").with_extremes(bad="0.3"))
        ax.figure.colorbar(dots, ax=ax, shrink=0.7)
    if labels and n <= MOST_LABELS:
        for label, place in zip(labels, places, strict=True):
            ax.annotate(label, place, (5, 5), textcoords="offset points", size=7, parse_math=False)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def draw_spectrum(eigenvalues: Floats, coefficients: Floats | None, ax: Axes | None) -> Axes:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    if coefficients is None:
        ax.plot(eigenvalues, ".")
        ax.set(xlabel="Mode", ylabel="Eigenvalue λ")
        return ax
    energy = np.ma.masked_invalid(np.atleast_2d(over_axes(coefficients**2))).mean(axis=0)
    ax.stem(eigenvalues, energy, basefmt=" ")
    ax.set(xlabel="Eigenvalue λ", ylabel="Energy")
    return ax


def _layout(weights: Floats) -> Floats:
    """Classical scaling of the path lengths, which also sets components apart."""
    lengths = csr_array(weights)
    lengths.data **= -0.5
    paths = shortest_path(lengths)
    joined = np.isfinite(paths)
    squares = np.where(joined, paths, 1.5 * paths[joined].max() or 1) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(-squares / 2)
    places = (directions * np.sqrt(np.abs(spreads)))[:, ::-1]
    return np.pad(places, ((0, 0), (0, 1)))[:, :2]
