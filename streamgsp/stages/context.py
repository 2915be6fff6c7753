"""What the stages of one pipeline share: the stream, the settings and the current graph."""

from typing import Any, Literal

import numpy as np

from streamgsp.arrays import Flags, Integers
from streamgsp.config import Config, FilterConfig
from streamgsp.graph import Graph
from streamgsp.layout import find_sensor
from streamgsp.stages.first_graph import first_graph
from streamgsp.stream import Stream

type Message = dict[str, Any]
type Origin = Literal["geometry", "edges", "file", "learned"]

BLOCK_VALUES = 2**15
"""Longer input is cut into blocks of about this many values, which stay in the cache."""


class Context:
    graph: Graph
    origin: Origin
    anchored: Flags
    """The sensors whose edges rest on something: a position, a listed edge or their data."""

    def __init__(self, stream: Stream, config: Config) -> None:
        self.stream, self.config = stream, config
        self.longest_block = max(64, BLOCK_VALUES // len(stream.channels))
        self.index = 0
        """Of the next sample; during a block, of its first."""
        self.model = 0
        self.filter = config.filter
        self.frozen = config.graph.frozen
        self.graph, self.anchored, self.origin = first_graph(stream, config.graph)
        self.unlearned = self.graph.weights, self.anchored
        """The weights and anchored sensors of the last graph that was not learned."""
        self.vouched = np.zeros(len(stream.sensors), bool)
        """The sensors that are marked good. It changes in place."""
        self.never_healthy = np.zeros(len(stream.sensors), bool)
        """Sensors found bad since their first sample. What was learned of them is void."""
        self.suppressed = False
        """Whether all channels have fallen together, as under deep anesthesia."""
        self.reference = stream.reference
        """The sensor that is declared to be the recorded reference, and is therefore flat."""
        if stream.kind == "eeg" and (name := config.eeg.recorded_reference) is not None:
            key = "eeg.recorded_reference"
            self.reference = stream.sensors[find_sensor(name, stream.sensors, key)]
        self.outbox: list[Message] = []
        self.unannounced = True
        """Whether the model has changed since the last `graph` message."""
        self._predecessors = self._identity()

    def samples(self, seconds: float) -> int:
        return max(1, round(seconds * self.stream.rate))

    def emit(self, topic: str, index: int, **fields: Any) -> None:
        self.outbox.append({"stream": self.stream.name, "topic": topic, "index": index, **fields})

    def event(self, name: str, index: int | None = None, **fields: Any) -> None:
        self.emit("events", self.index if index is None else index, event=name, **fields)

    def set_graph(
        self, graph: Graph, anchored: Flags, origin: Origin, predecessors: Integers
    ) -> None:
        self._next_model()
        self.graph, self.anchored, self.origin = graph, anchored, origin
        if origin != "learned":
            self.unlearned = graph.weights, anchored
        self._predecessors = self._predecessors[predecessors]

    def set_filter(self, graph_filter: FilterConfig) -> None:
        self._next_model()
        self.filter = graph_filter

    def _next_model(self) -> None:
        if not self.unannounced:  # changes at one index make one model
            self.model += 1
            self.unannounced = True
            self._predecessors = self._identity()

    def _identity(self) -> Integers:
        return np.arange(len(self.graph))

    def describe_model(self) -> Message:
        """The fields of a `graph` message."""
        return {
            "model": self.model,
            "origin": self.origin,
            "sensors": list(self.stream.sensors),
            "weights": self.graph.weights,
            "eigenvalues": self.graph.eigenvalues,
            "basis": self.graph.basis,
            "predecessors": self._predecessors,
            "filter": {"kind": self.filter.kind, **self.filter.parameters},
        }

    def memory(self) -> dict[str, Any]:
        return self.describe_model() | {
            "anchored": self.anchored,
            "frozen": self.frozen,
            "unannounced": self.unannounced,
            "unlearned": dict(zip(("weights", "anchored"), self.unlearned, strict=True)),
        }

    def recall(self, memory: dict[str, Any]) -> None:
        """Continue from `memory`, as a new model."""
        self._predecessors = self._identity()
        self.graph = Graph.decomposed(
            memory["weights"], memory["eigenvalues"], memory["basis"], self.stream.sensors
        )
        self.anchored, self.origin = memory["anchored"], memory["origin"]
        self.unlearned = memory["unlearned"]["weights"], memory["unlearned"]["anchored"]
        self.filter, self.frozen = FilterConfig(**memory["filter"]), memory["frozen"]
        self.model, self.unannounced = memory["model"], memory["unannounced"]
        self._next_model()
