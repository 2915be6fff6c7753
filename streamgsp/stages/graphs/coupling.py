"""The topic `coupling`."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.coupling import Null, coupling, median_split, surrogate_test
from streamgsp.graph.laplacians import Kind
from streamgsp.graph.sampling import fill_harmonically
from streamgsp.stages.analysis import SignalAnalysis, each_window
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context
from streamgsp.stages.first_graph import matched


def _of_window(
    rows: Floats, weights: Floats, kind: Kind, modes: int | None, draws: int, null: Null
) -> Values:
    graph, signals = Graph(weights, laplacian=kind), rows.reshape(len(rows), len(weights), -1)
    present = np.isfinite(signals).all(axis=2)
    known = 2 * present.sum(axis=0) >= len(rows)
    names = ["aligned", "liberal", "decoupling", *["p"] * (draws > 0)]
    values = np.full((len(names), len(graph)), np.nan)
    if known.sum() > 1:
        signals = fill_harmonically(graph, signals[present[:, known].any(axis=1)])
        signals = np.nan_to_num(signals)  # a component with no measured sensor
        signals -= signals.mean(axis=0)
        signals -= signals.mean(axis=1, keepdims=True)  # or the constant mode holds half
        if signals.any():
            modes = modes or median_split(graph, signals)
            values[:3] = coupling(graph, signals, modes)
            if draws:
                test = surrogate_test(graph, signals, modes, draws=draws, null=null)
                values[3] = test.decoupling.p
    return dict(zip(names, np.where(known, values, np.nan), strict=True)) | {"modes": modes}


class Coupling(SignalAnalysis):
    """Never on the learned graph: activity follows that by construction."""

    section = "coupling"
    reports = ("coupling",)
    fit = each_window(_of_window)

    def __init__(self, context: Context) -> None:
        config, sensors = context.config.coupling, context.stream.sensors
        assert config
        super().__init__(context, config.window, config.step)
        if (config.modes or 1) >= len(sensors):
            raise InputError(
                f"coupling needs more sensors than aligned modes, but stream "
                f"{context.stream.name!r} has {len(sensors)}. Lower coupling.modes."
            )
        self._own: Graph | None = None
        if config.file:
            saved = Graph.load(config.file, config.content)
            self._own = matched(saved, sensors, f"coupling.file: {config.file}")
            self._own.require_orthonormal("the decoupling index")

    def arguments(self) -> Values:
        return {
            "weights": self._own.weights if self._own else self.context.unlearned[0],
            "kind": self._own.kind if self._own else "combinatorial",
            "modes": self.settings.modes,
            "draws": self.settings.draws,
            "null": self.settings.surrogates,
        }
