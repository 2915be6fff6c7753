"""Slow work, and when its results take effect.

A fit asked for at index k lands one second later, whether it ran inline or in another
process. One that is not back by then lands where it arrives, and the journal says so.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamgsp.errors import InputError
from streamgsp.pipeline.journal import Entry, Journal
from streamgsp.stages import STAGES
from streamgsp.stages.base import Stage, Values
from streamgsp.stages.context import Context

LANDS_AFTER_S = 1.0
_NEVER = 2**62

type SlowLane = Callable[[str, int, Values], None]
"""Takes a stage's name, the index of asking and the arguments. Answers by `Fits.deliver`."""


def run_fit(name: str, arguments: Values) -> Values:
    [stage] = (stage for stage in STAGES if stage.__name__ == name)
    try:
        return stage.fit(**arguments)
    except (np.linalg.LinAlgError, InputError) as error:
        return {"failed": str(error)}


@dataclass
class _Pending:
    stage: Stage
    asked: int
    due: int
    result: Values | None = None
    late: bool = False


class Fits:
    def __init__(self, context: Context, journal: Journal, slow_lane: SlowLane | None) -> None:
        self._context, self._journal, self._slow_lane = context, journal, slow_lane
        self._pending: dict[str, _Pending] = {}

    def ask(self, stage: Stage) -> None:
        if (arguments := stage.ask()) is None:
            return
        name, index = type(stage).__name__, self._context.index
        if name in self._pending:
            self._context.event("window_skipped", stage=name, cause="the last fit is not back")
            return
        self._pending[name] = _Pending(stage, index, index + self._context.samples(LANDS_AFTER_S))
        if self._slow_lane:
            self._slow_lane(name, index, arguments)
        else:
            self.deliver(name, index, run_fit(name, arguments))

    def deliver(self, name: str, asked: int, result: Values) -> None:
        if (fit := self._pending.get(name)) and fit.asked == asked:
            fit.result = result

    def replay(self, entry: Entry) -> None:
        """Be as late as the journalled run was."""
        if fit := self._pending.get(entry["stage"]):
            if entry["entry"] == "late":
                self._journal.record(self._context.index, "late", stage=entry["stage"])
            fit.due = _NEVER if entry["entry"] == "late" else self._context.index

    def land(self) -> None:
        """Apply the results that are due."""
        index = self._context.index
        for name, fit in list(self._pending.items()):
            if index < fit.due:
                continue
            if fit.result is None:
                if not fit.late:
                    self._journal.record(index, "late", stage=name)
                fit.late = True
                continue
            del self._pending[name]
            self._journal.record(index, "fit", stage=name, asked=fit.asked)
            if "failed" in fit.result:
                self._context.event("fit_failed", stage=name, cause=fit.result["failed"])
                fit.stage.abandon()
            else:
                fit.stage.land(fit.result)

    def hurry(self, stage: Stage) -> None:
        """Land the stage's inline fit, and one more on the rest of its input."""
        for _ in range(2):
            if fit := self._pending.get(type(stage).__name__):
                fit.due = self._context.index
                self.land()
            self.ask(stage)

    def next_due(self) -> int:
        index = self._context.index
        return min((fit.due for fit in self._pending.values() if fit.due > index), default=_NEVER)
