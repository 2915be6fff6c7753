"""Further transforms of each sample, on the graph in force."""

from collections.abc import Callable
from functools import partial

from streamgsp.arrays import Floats
from streamgsp.graph import Graph, slepians, wavelets
from streamgsp.graph.signals import apply, from_rows
from streamgsp.layout import find_sensor
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context

type Function = Callable[[Floats], Floats]


class PerSample(Stage):
    """Reads `rows`. Its topic and its field bear the name of its section."""

    def __init_subclass__(cls, section: str) -> None:
        cls.section, cls.topics = section, {section: (section, "coverage")}

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._is_eeg = context.stream.kind == "eeg"
        self._graph, self._function = context.graph, self.on(context.graph)

    def on(self, graph: Graph) -> Function:
        raise NotImplementedError

    def process(self, block: Block) -> None:
        if (graph := self.context.graph) is not self._graph:
            self._graph, self._function = graph, self.on(graph)
        signals = block.rows if self._is_eeg else from_rows(block.rows, block.velocity)
        setattr(block, str(self.section), self._function(signals))


class Bandlimited(PerSample, section="bandlimited"):
    def on(self, graph: Graph) -> Function:
        modes = min(self.settings.modes, len(graph))
        return partial(graph.bandlimited, modes=modes, keep=self.settings.keep)


class NodeSmoothness(PerSample, section="node_smoothness"):
    def on(self, graph: Graph) -> Function:
        return graph.node_smoothness


class Wavelets(PerSample, section="wavelets"):
    def on(self, graph: Graph) -> Function:
        return wavelets.Wavelets(graph, self.settings.bands, self.settings.spacing).transform


class Slepians(PerSample, section="slepians"):
    def on(self, graph: Graph) -> Function:
        sensors, modes = self.context.stream.sensors, min(self.settings.modes, len(graph))
        region = {find_sensor(name, sensors, "slepians.region") for name in self.settings.region}
        # A repeated eigenvalue may widen the band, but a topic keeps its shape.
        return partial(apply, slepians.slepians(graph, sorted(region), modes).vectors.T[:modes])
