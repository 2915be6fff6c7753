"""EEG: estimates of the electrodes that have a fault."""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Flags, Floats
from streamgsp.commands import Command, Relearn
from streamgsp.jit import kernel
from streamgsp.repair.eeg.estimate import DENSE_CAP, Estimator
from streamgsp.repair.eeg.features import Features, Levels
from streamgsp.repair.eeg.model import (
    graph_model,
    learned,
    learned_model,
    nothing_learned,
    scalp_model,
    with_penalty,
)
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.stages.history import KEPT_PER_FIT, History, trusted
from streamgsp.status import Status

LOUDEST_ROW = 2.5
"""In typical rows. Muscle and movement say little of how the quiet signal spreads."""
ENOUGH_LEFT = 0.4
"""With a smaller share of the electrodes measured, none is estimated."""


def learn_repair(window: Values, moments: Values, void: Flags) -> Values:
    return with_penalty(learned(moments, trusted(**window), void, KEPT_PER_FIT, LOUDEST_ROW))


class EegRepair(Stage):
    """Reads `faults`. Overwrites `signal` there, and writes `status` and `error_bound`."""

    kinds = ("eeg",)
    fit = staticmethod(learn_repair)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        stream, config = context.stream, context.config
        self._n = n = len(stream.sensors)
        self._learns = config.repair.method == "learned"
        self._depth = Features.count if self._learns and n <= DENSE_CAP else 1
        self._history = History(context, (n, self._depth))
        self._features = Features(n, self._history.stride) if self._depth > 1 else None
        high_passed = config.eeg.band and config.eeg.band[0]
        self._levels = None if high_passed else Levels(n, stream.rate)
        self.period = self._history.period if self._learns else 0
        self._graph = context.graph
        if self._learns and np.isfinite(stream.positions).any():
            self._geometry = scalp_model(stream.positions)
        else:
            self._geometry = graph_model(context.graph.laplacian, context.anchored)
        self._forget()

    def _forget(self) -> None:
        self._history.clear()
        self.recall(with_penalty(nothing_learned(self._n, self._depth)))

    def process(self, block: Block) -> None:
        signal, faults = block.signal, block.faults
        block.status = np.zeros(faults.shape, np.uint8)
        block.error_bound = np.zeros(faults.shape, np.float32)
        block.complete = True
        levels = self._levels.of(signal, faults) if self._levels else None
        rows, unusable = signal if levels is None else signal - levels, faults
        if self._features:
            rows, unusable = self._features.of(block.index, rows, faults)
        if self._learns:
            self._history.add(block.index, rows, unusable)
        elif self._graph is not self.context.graph:
            self._graph = self.context.graph
            self._geometry = graph_model(self._graph.laplacian, self.context.anchored)
            self.recall(self._learned)
        if not block.faulty:
            return
        if self._from_data:
            self._from_data.fill(rows, unusable, faults, signal, block.error_bound)
        if self._from_geometry:
            values = np.ascontiguousarray(rows[:, :: self._depth]) if self._features else rows
            self._from_geometry.fill(values, faults, faults, signal, block.error_bound)
        if levels is not None:
            np.add(signal, levels, out=signal, where=faults > 0)
        block.complete = _settle(faults, signal, block.error_bound, block.status)

    def interrupt(self) -> None:
        if self._features:
            self._features.restart()

    def apply(self, command: Command) -> None:
        if isinstance(command, Relearn):
            self._forget()

    def ask(self) -> Values | None:
        if (window := self._history.take()) is None:
            return None
        void = self.context.never_healthy.copy()
        return {"window": window, "moments": self._learned["moments"], "void": void}

    def land(self, result: Values) -> None:
        if self._history.is_awaited:
            self.recall(result)

    def memory(self) -> Values:
        return self._learned

    def recall(self, memory: Values) -> None:
        self._learned, rate = memory, self.context.stream.rate
        model = learned_model(memory)
        taught = model.known & ~self.context.never_healthy
        estimators = Estimator(model, taught, rate), Estimator(self._geometry, ~taught, rate)
        self._from_data, self._from_geometry = (e if e.targets.any() else None for e in estimators)
        self._repairable = taught | self._geometry.known

    def describe_sensors(self) -> dict[str, list[str | None]]:
        unknown = "Its neighbours are not known yet, so it cannot be repaired."
        return {"note": [None if able else unknown for able in self._repairable]}


@kernel
def _settle(faults: Codes, signal: Floats, bound: NDArray[np.float32], status: Codes) -> bool:
    """An estimate stands if there is one, and enough is measured. Returns whether all do."""
    n, complete = faults.shape[1], True
    for t in range(len(faults)):
        faulty = estimated = 0
        for i in range(n):
            status[t, i] = faults[t, i] > 0  # which is REPAIRED
            faulty += faults[t, i] > 0
            estimated += bound[t, i] > 0
        enough = n - faulty >= ENOUGH_LEFT * n
        for i in range(0 if enough and estimated == faulty else n):
            if faults[t, i] and not (enough and bound[t, i] > 0):
                status[t, i], signal[t, i], bound[t, i] = Status.UNAVAILABLE, np.nan, np.nan
                complete = False
    return complete
