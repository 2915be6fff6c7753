"""The topics `without_ecg` and `ecg`."""

import re
from typing import ClassVar

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.ecg import fit_ecg
from streamgsp.layout import find_sensor
from streamgsp.numerics.temporal import CausalFilter
from streamgsp.stages.analysis import Analysis, each_window, measured
from streamgsp.stages.bandpass import sections
from streamgsp.stages.base import Block, Values
from streamgsp.stages.context import Context

FEWEST_S = 4


def _of_window(rows: Floats, heart: Floats, weights: Floats, max_lag: int, rate: float) -> Values:
    usable = np.isfinite(heart) & np.isfinite(rows).any(axis=1)
    if usable.sum() < FEWEST_S * rate or not np.ptp(heart[usable]):
        return {"mode": None, "regression": None}
    removal, regression = fit_ecg(Graph(weights), rows, heart, max_lag)
    return {"mode": removal._asdict(), "regression": regression._asdict()}


class EcgRemoval(Analysis):
    """Both removals are fitted and reported, and one is applied. `signal` stays as it is."""

    kinds = ("eeg",)
    section = "ecg"
    topics: ClassVar = {"without_ecg": ("without_ecg", "status")}
    reports = ("ecg",)
    fit = each_window(_of_window)

    def __init__(self, context: Context) -> None:
        stream, config = context.stream, context.config.ecg
        assert config
        super().__init__(context, config.window, config.step, len(stream.sensors))
        named = (name for name in stream.channels if re.search("E[CK]G", name.upper()))
        column = find_sensor(config.channel or next(named, "ECG"), stream.channels, "ecg.channel")
        if column in stream.columns:
            raise InputError(
                f"ecg.channel: {stream.channels[column]} is taken for an electrode on the head. "
                "Leave it out of the stream's `channels`."
            )
        filters = sections(context.config.eeg, stream)
        self._filter = CausalFilter(filters, np.array([column]), np.ones(1), stream.rate)
        self._heart = np.full(len(self._ring), np.nan)
        self._pattern, self._lag = np.zeros(len(stream.sensors)), 0

    def process(self, block: Block) -> None:
        heart, faults, _ = self._filter.process(block.raw)
        heart = np.where(faults, np.nan, heart)[:, 0]
        places = block.index + np.arange(len(heart))
        earlier = self._heart.take(places[: self._lag] - self._lag, mode="wrap")
        self._heart.put(places, heart, mode="wrap")
        self.keep(block, measured(block, is_eeg=True))
        if self.settings.method == "mode":
            amount = block.rows @ self._pattern
        else:
            amount = np.concatenate([earlier, heart])[: len(heart)]
            amount[np.isnan(amount)] = 0
        block.without_ecg = block.signal - amount[:, None] * self._pattern

    def interrupt(self) -> None:
        super().interrupt()
        self._filter.restart()
        self._heart[:] = np.nan

    def arguments(self) -> Values:
        return {
            "heart": np.roll(self._heart, -self.context.index),
            "weights": self.context.graph.weights,
            "max_lag": round(self.settings.lag * self.rate),
            "rate": self.rate,
        }

    def report(self, result: Values, index: int, time: float, since: int) -> None:
        if fitted := result[self.settings.method]:
            self._pattern, self._lag = fitted["pattern"], fitted["lag"]
        super().report(result, index, time, since)

    def memory(self) -> Values:
        return {"visit": {"pattern": self._pattern, "lag": self._lag}}

    def recall(self, memory: Values) -> None:
        self._pattern, self._lag = memory["visit"]["pattern"], memory["visit"]["lag"]
