"""Keeps the graph learned from the stream's own recent past."""

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.commands import Command, Freeze, Relearn
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.signals import as_rows
from streamgsp.graph.weights import normalised, with_weak_ties
from streamgsp.learning import learn_weights
from streamgsp.learning.moments import Moments, centred
from streamgsp.numerics.small import among
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.stages.history import FIT_EVERY_S, LOUDEST_EEG_ROW, History, trusted

MOST_FOR_FGL3SR = 160
"""Sensors. A fit then takes seconds, and with twice as many it would block the slow lane."""


def learn_graph(
    window: Values,
    moments: Values,
    keep: float,
    method: str,
    weights: Floats,
    basis: Floats,
    anchored: Flags,
    void: Flags,
) -> Values:
    """Add a window to the moments, and learn from them the successor of the given graph."""
    samples = trusted(**window)
    is_eeg = samples.ndim == 2
    rows = as_rows(centred(samples if is_eeg else np.diff(samples, axis=0)))
    rows[:, void] = np.nan
    updated = (
        Moments(**moments)
        .without(void)
        .updated(
            rows,
            fewest=max(2, len(rows) // 8),
            keep=keep,
            cap=LOUDEST_EEG_ROW if is_eeg else np.inf,
        )
    )
    result: Values = {"moments": updated._asdict()}
    seen = updated.seen
    among_seen = among(seen)
    if seen.sum() < min(2, len(seen)):
        return result
    if (learned := learn_weights(updated.covariance[among_seen], method)) is None:
        return result
    # A sensor that was never seen keeps its edges from geometry.
    weights = normalised(weights) * (anchored[:, None] & anchored)
    weights[among_seen] = learned
    weights, anchored = with_weak_ties(weights)
    graph, predecessors = Graph(weights).following(basis)
    return result | {
        "graph": {"weights": graph.weights, "eigenvalues": graph.eigenvalues, "basis": graph.basis},
        "anchored": anchored,
        "predecessors": predecessors,
    }


class GraphLearning(Stage):
    """Reads `signal` and `faults`, before repair and in the recorded reference."""

    fit = staticmethod(learn_graph)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        n = len(context.stream.sensors)
        if context.config.graph.method == "fgl3sr" and n > MOST_FOR_FGL3SR:
            raise InputError(
                f"graph.method fgl3sr keeps up with {MOST_FOR_FGL3SR} sensors at most, but stream "
                f"{context.stream.name!r} has {n}. Use log_degree, or choose `channels`."
            )
        self._history = History(context, (n,) if context.stream.kind == "eeg" else (n, 3))
        self.period = self._history.period
        self._forget()

    def _forget(self) -> None:
        self._moments = Moments.empty(len(self.context.stream.sensors))._asdict()
        self._history.clear()

    def process(self, block: Block) -> None:
        if not self.context.frozen:
            self._history.add(block.index, block.signal, block.faults)

    def interrupt(self) -> None:
        self._history.interrupt()

    def apply(self, command: Command) -> None:
        match command:
            case Freeze(frozen=frozen) if frozen != self.context.frozen:
                self.context.frozen = frozen
                self._history.clear()
            case Relearn():
                self.context.frozen = False
                self._forget()

    def ask(self) -> Values | None:
        if (window := self._history.take()) is None:
            return None
        context = self.context
        weights, anchored = context.unlearned
        return {
            "window": window,
            "moments": self._moments,
            "keep": float(np.exp(-FIT_EVERY_S / context.config.graph.memory)),
            "method": context.config.graph.method,
            "weights": weights,
            "basis": context.graph.basis,
            "anchored": anchored,
            "void": context.never_healthy.copy(),
        }

    def land(self, result: Values) -> None:
        if not self._history.is_awaited:
            return
        self._moments = result["moments"]
        if "graph" in result:
            graph = Graph.decomposed(**result["graph"], labels=self.context.stream.sensors)
            self.context.set_graph(graph, result["anchored"], "learned", result["predecessors"])

    def memory(self) -> Values:
        return self._moments

    def recall(self, memory: Values) -> None:
        self._moments = memory
