"""The topic `gradients`."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph import gradients
from streamgsp.graph.signals import as_rows
from streamgsp.learning import contrasts
from streamgsp.numerics.coverage import complete_part
from streamgsp.stages.analysis import SignalAnalysis, each_window
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context


def _of_window(rows: Floats, sensors: int, method: str, count: int) -> Values:
    signals = as_rows(rows.reshape(len(rows), sensors, -1).astype(float))
    maps, eigenvalues = np.full((sensors, count), np.nan), np.full(count, np.nan)
    complete, used = complete_part(np.isfinite(signals))
    if len(used) > count:
        covariance = contrasts(np.cov(signals[np.ix_(complete, used)], rowvar=False))
        if np.diag(covariance).min() > 0:
            embed = getattr(gradients, method)
            maps[used], eigenvalues = embed(gradients.normalised_angles(covariance), count)
    return {"gradients": maps, "eigenvalues": eigenvalues}


class Gradients(SignalAnalysis):
    """Each window is aligned to the case's first, since a chain of alignments would drift."""

    section = "gradients"
    reports = ("gradients",)
    fit = each_window(_of_window)

    def __init__(self, context: Context) -> None:
        config = context.config.gradients
        assert config
        if config.count >= (sensors := len(context.stream.sensors)):
            raise InputError(
                f"gradients.count is {config.count}, but stream {context.stream.name!r} has "
                f"{sensors} sensors. Ask for fewer gradients than sensors."
            )
        super().__init__(context, config.window, config.step)
        self._reference: Floats | None = None

    def arguments(self) -> Values:
        sensors = len(self.context.stream.sensors)
        return {"sensors": sensors, "method": self.settings.method, "count": self.settings.count}

    def report(self, result: Values, index: int, time: float, since: int) -> None:
        if self._reference is not None:
            result["gradients"] = gradients.align(result["gradients"], self._reference)
        elif np.isfinite(result["eigenvalues"]).all():
            self._reference = result["gradients"]
        super().report(result, index, time, since)

    def memory(self) -> Values:
        return {"reference": self._reference}

    def recall(self, memory: Values) -> None:
        shape = len(self.context.stream.sensors), self.settings.count
        self._reference = memory["reference"] if np.shape(memory["reference"]) == shape else None
