"""The topic `classifier`."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from streamgsp.arrays import Floats, Integers
from streamgsp.errors import InputError
from streamgsp.layout import find_sensor
from streamgsp.stages.analysis import SignalAnalysis, each_window
from streamgsp.stages.base import Values
from streamgsp.stages.context import Context
from streamgsp.stages.networks.connectivity import usable_bands

if TYPE_CHECKING:
    from streamgsp.networks import Classifier

LEAST_COVERAGE = 0.5


@lru_cache(maxsize=8)
def _loaded(file: str, content: str) -> Classifier:
    from streamgsp.networks import Classifier

    return Classifier.load(file, content)


def _of_window(rows: Floats, rate: float, columns: Integers, file: str, content: str) -> Values:
    from streamgsp.networks import connectivity

    model = _loaded(file, content)
    [matrix] = connectivity(rows[:, columns], rate, {"": model.recipe.band}, model.recipe.method)
    coverage = float(np.isfinite(matrix).mean())
    chances = model.probabilities(matrix) * (1 if coverage >= LEAST_COVERAGE else np.nan)
    return {"classes": model.classes, "probabilities": chances, "coverage": coverage}


class Classification(SignalAnalysis):
    kinds = ("eeg",)
    section = "classifier"
    reports = ("classifier",)
    fit = each_window(_of_window)

    def __init__(self, context: Context) -> None:
        config = context.config.classifier
        assert config
        model = _loaded(config.file, config.content)
        super().__init__(context, model.recipe.window, config.step)
        key = f"classifier.file: {config.file} was trained on other channels"
        self._columns = [find_sensor(name, context.stream.sensors, key) for name in model.channels]
        usable_bands(
            {"of the model": model.recipe.band}, model.recipe.window, context, "classifier"
        )
        ours = context.config.eeg.model_dump(mode="json")
        for name, theirs in (model.recipe.eeg or {}).items():
            if ours.get(name) != theirs:
                raise InputError(
                    f"classifier.file: {config.file} was trained with eeg.{name} set to {theirs}. "
                    "Set the same for this stream."
                )

    def arguments(self) -> Values:
        return {
            "rate": self.rate,
            "columns": np.array(self._columns),
            "file": self.settings.file,
            "content": self.settings.content,
        }
