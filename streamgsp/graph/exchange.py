"""Weights to and from the graphs of NetworkX and PyGSP. streamgsp installs neither."""

from importlib import import_module
from typing import Any

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.laplacians import Kind

_PYGSP_NAMES: dict[Kind, str] = {"combinatorial": "combinatorial", "normalised": "normalized"}


def from_networkx(graph: Any, weight: str) -> tuple[Floats, list[str] | None]:
    """The weights, and labels unless the nodes are 0, 1, 2, ..., which then give the order."""
    numbered = set(graph) == set(range(len(graph)))
    nodes = sorted(graph) if numbered else list(graph)
    weights = _library("networkx").to_numpy_array(graph, nodes, weight=weight)
    return weights, None if numbered else [str(node) for node in nodes]


def to_networkx(weights: Floats, labels: tuple[str, ...] | None) -> Any:
    return _library("networkx").from_numpy_array(weights, nodelist=labels)


def from_pygsp(graph: Any) -> tuple[Any, Kind]:
    return graph.W, next(kind for kind, name in _PYGSP_NAMES.items() if name == graph.lap_type)


def to_pygsp(weights: Floats, kind: Kind) -> Any:
    if kind not in _PYGSP_NAMES:
        raise InputError("PyGSP has no random-walk Laplacian. Use `graph.with_laplacian` first.")
    return _library("pygsp").graphs.Graph(np.array(weights), lap_type=_PYGSP_NAMES[kind])


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise InputError(f"This conversion needs {name}. Run `pip install {name}`.") from None
