"""The topic `hierarchy`."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.graph import Graph
from streamgsp.stages.base import Stage, Values
from streamgsp.stages.context import Context


def _levels(weights: Floats, model: int) -> Values:
    from streamgsp.networks import hierarchical_modules

    levels = np.array(hierarchical_modules(weights), np.int64).reshape(-1, len(weights))
    return {"levels": levels, "graph": model}


class Hierarchy(Stage):
    """The nested modules of each new graph."""

    section = "hierarchy"
    reports = ("hierarchy",)
    fit = staticmethod(_levels)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.period = context.samples(1)
        self._seen: Graph | None = None
        self._is_asked = False

    def ask(self) -> Values | None:
        if self._is_asked or self.context.graph is self._seen:
            return None
        self._seen, self._is_asked = self.context.graph, True
        return {"weights": self._seen.weights, "model": self.context.model}

    def land(self, result: Values) -> None:
        self._is_asked = False
        self.context.emit("hierarchy", self.context.index, **result)

    def abandon(self) -> None:
        self._is_asked = False
