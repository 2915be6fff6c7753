"""EEG: from the sender's columns to microvolts, filtered causally in time."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.config import EegConfig
from streamgsp.errors import InputError
from streamgsp.numerics.temporal import CausalFilter
from streamgsp.stages.base import Block, Stage
from streamgsp.stages.context import Context
from streamgsp.stream import Stream

NOTCH_QUALITY = 20


class BandPass(Stage):
    """Reads `raw`. Writes `signal`, and `faults` where a channel is missing or settling."""

    kinds = ("eeg",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._filter = design(context.config.eeg, context.stream)

    def interrupt(self) -> None:
        self._filter.restart()

    def process(self, block: Block) -> None:
        block.signal, block.faults, block.faulty = self._filter.process(block.raw)


def design(config: EegConfig, stream: Stream) -> CausalFilter:
    return CausalFilter(sections(config, stream), stream.columns[:, 0], stream.scales, stream.rate)


def sections(config: EegConfig, stream: Stream) -> Floats:
    """The band-pass and the notch."""
    from scipy.signal import butter, iirnotch

    def require_below_nyquist(hz: float, key: str) -> None:
        if hz >= stream.rate / 2:
            raise InputError(
                f"{key} reaches {hz:g} Hz, but stream {stream.name!r} is sampled at "
                f"{stream.rate:g} Hz. Set it below the Nyquist rate of {stream.rate / 2:g} Hz, "
                "or sample faster."
            )

    parts = [np.empty((0, 6))]
    if config.band:
        low, high = config.band
        require_below_nyquist(high, "eeg.band")
        edges, kind = ([low, high], "bandpass") if low else (high, "lowpass")
        parts.append(butter(4, edges, kind, fs=stream.rate, output="sos"))
    if config.notch:
        require_below_nyquist(config.notch, "eeg.notch")
        parts.append(np.concatenate(iirnotch(config.notch, NOTCH_QUALITY, fs=stream.rate)))
    return np.vstack(parts)
