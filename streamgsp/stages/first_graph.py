"""The graph that a pipeline starts on, before anything is learned."""

from typing import Literal

from streamgsp.arrays import Flags
from streamgsp.config import GraphConfig
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.weights import from_edges, nearest_neighbours, with_weak_ties
from streamgsp.layout import find_sensor, plug_in_gait_edges
from streamgsp.stream import Stream


def first_graph(
    stream: Stream, config: GraphConfig
) -> tuple[Graph, Flags, Literal["geometry", "edges", "file"]]:
    """The graph, the sensors that it knows something of, and where it came from."""
    if config.file:
        graph = matched(Graph.load(config.file), stream.sensors, f"graph.file: {config.file}")
        graph = graph.with_laplacian("combinatorial")
        return graph, graph.weights.any(axis=1), "file"
    if edges := _listed_edges(stream, config):
        weights = from_edges(edges, len(stream.sensors))
    else:
        weights = nearest_neighbours(stream.positions)
    weights, anchored = with_weak_ties(weights)
    return Graph(weights, stream.sensors), anchored, "edges" if edges else "geometry"


def _listed_edges(stream: Stream, config: GraphConfig) -> list[tuple[int, int]]:
    if isinstance(config.edges, str):
        return plug_in_gait_edges(stream.sensors) if stream.kind == "markers" else []
    return [
        (
            find_sensor(a, stream.sensors, "graph.edges"),
            find_sensor(b, stream.sensors, "graph.edges"),
        )
        for a, b in config.edges or ()
    ]


def matched(graph: Graph, sensors: tuple[str, ...], source: str) -> Graph:
    """Its nodes are matched to the sensors by label, and spare ones are dropped."""
    if graph.labels is None:
        nodes = list(range(len(graph)))
    else:
        key = f"{source} was made for other sensors"
        nodes = [find_sensor(sensor, graph.labels, key) for sensor in sensors]
    if len(set(nodes)) != len(sensors):
        raise InputError(
            f"{source} has {len(set(nodes))} nodes for the stream's {len(sensors)} "
            "sensors. Learn a graph from a recording with the same channels."
        )
    return graph.select(nodes, sensors)
