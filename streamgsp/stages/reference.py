"""EEG: another reference. It comes after repair, so that one bad electrode does not spread."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.weights import hjorth_weights
from streamgsp.layout import find_sensor
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.status import Status
from streamgsp.stream import Stream


class Reference(Stage):
    """Subtracts from `signal` a weighted mean of sensors: all, the named, or each one's nearest."""

    @classmethod
    def wanted(cls, context: Context) -> bool:
        return context.stream.kind == "eeg" and context.config.eeg.reference != "recorded"

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        reference, sensors = context.config.eeg.reference, context.stream.sensors
        self._named: list[int] = []
        weights: Floats = np.ones((len(sensors), 1))
        if reference == "laplacian":
            weights = _hjorth(context.stream)
        elif reference != "average":
            self._named = [find_sensor(name, sensors, "eeg.reference") for name in reference]
            weights[:, 0] = np.isin(np.arange(len(sensors)), self._named)
        self._weights = weights / weights.sum(axis=0)

    def process(self, block: Block) -> None:
        block.recorded_signal, block.recorded_status = block.signal, block.status
        if self._named and block.faulty:
            # A channel against an estimated reference is no measurement.
            worst = block.status[:, self._named].max(axis=1, keepdims=True)
            block.status = np.maximum(block.status, worst)
        if block.faulty:  # the reference's own error adds to an estimate's
            spread = np.nan_to_num(block.error_bound) ** 2 @ self._weights**2
            bound = np.sqrt(block.error_bound**2 + spread).astype(np.float32)
            block.error_bound = np.where(block.status == Status.MEASURED, 0, bound)
        if block.complete:
            block.signal = block.signal - block.signal @ self._weights
            return
        present = ~np.isnan(block.signal)
        share = present @ self._weights
        total = np.where(present, block.signal, 0) @ self._weights
        block.signal, block.status = (
            block.signal - total / np.where(share > 0, share, np.nan),
            block.status.copy(),
        )
        block.status[np.isnan(block.signal)] = Status.UNAVAILABLE
        unavailable = block.status == Status.UNAVAILABLE
        block.signal[unavailable] = block.error_bound[unavailable] = np.nan


def _hjorth(stream: Stream) -> Floats:
    weights = hjorth_weights(stream.positions)
    if alone := [s for s, row in zip(stream.sensors, weights, strict=True) if not row.any()]:
        raise InputError(
            f"eeg.reference is laplacian, but stream {stream.name!r} has no position or no "
            f"neighbour for {', '.join(alone[:8])}. Give it a `montage`, or leave these out "
            "of its `channels`."
        )
    return weights
