"""Markers: the first graph, from the distances in the first frames."""

import numpy as np

from streamgsp.graph import Graph
from streamgsp.graph.weights import nearest_neighbours, with_weak_ties
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Fault

LOOK_EVERY_S = 0.25


class MarkerGeometry(Stage):
    """Reads `signal`. Draws the graph anew whenever a frame shows more markers than any before."""

    kinds = ("markers",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.period = context.samples(LOOK_EVERY_S)

    def process(self, block: Block) -> None:
        context = self.context
        if block.index % self.period or context.origin != "geometry":
            return
        visible = block.faults[0] == Fault.NONE
        placed = context.anchored.sum()
        if visible.sum() <= max(placed, 1) or (context.frozen and placed):
            return
        positions = np.where(visible[:, None], block.signal[0], np.nan)
        weights, anchored = with_weak_ties(nearest_neighbours(positions))
        graph, predecessors = Graph(weights, context.stream.sensors), np.arange(len(weights))
        if block.index:
            graph, predecessors = graph.following(context.graph.basis)
        context.set_graph(graph, anchored, "geometry", predecessors)
