"""The base of stages that report on a sliding window, from the slow lane."""

from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Floats
from streamgsp.jit import kernel
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context

BACKLOG_BYTES = 2**25
"""Windows wait for a slow lane that is late, up to this much. Then the oldest is skipped."""
OVERSAMPLING = 5
"""Times the band's upper edge: the band-pass then lowers what could alias by 48 dB."""


def each_window(analyse: Callable[..., Values]) -> staticmethod[..., Values]:
    """The `fit` of an analysis, from its function of one window's `rows`."""

    def fit(windows: dict[str, Values]) -> Values:
        return {end: analyse(**arguments) for end, arguments in windows.items()}

    return staticmethod(fit)


class Analysis(Stage):
    """Every `step_s`, gives `fit` the last `window_s` of rows, and `report` its result.

    Rows are float32, and NaN wherever a sensor was not measured or no sample has come since the
    start or the last gap. One sample in `stride` is kept, so filter them first.
    """

    def __init__(
        self, context: Context, window_s: float, step_s: float, width: int, least_hz: float = np.inf
    ) -> None:
        """`width` is the number of values in a row. Thinning keeps a rate of `least_hz`."""
        super().__init__(context)
        self.period = context.samples(step_s)
        most = max(1, int(context.stream.rate / least_hz))
        self.stride = next(k for k in range(most, 0, -1) if self.period % k == 0)
        self.rate = context.stream.rate / self.stride
        length = max(1, round(window_s / step_s * (self.period // self.stride)))
        self._ring = np.full((length, width), np.nan, np.float32)
        self._waiting: deque[tuple[Values, Values]] = deque()
        self._asked: list[Values] = []
        self._latest: Block | None = None
        self._since = self._cut_at = 0

    def arguments(self) -> Values:
        """What the analysis needs beside `rows`."""
        return {}

    def report(self, result: Values, index: int, time: float, since: int) -> None:
        """Publish a window that ends at `index`. Samples have come unbroken from `since` on."""
        step_s = self.period / self.context.stream.rate
        self.context.emit(self.reports[0], index, time=time, step=step_s, **result)

    def keep(self, block: Block, rows: Floats) -> None:
        """Add the block's (n, width) rows. Each sensor has the same number of values in one."""
        if self._latest is None:
            self._since = block.index
        self._latest = block
        _keep(rows, block.faults, block.index, self.stride, self._ring)

    def interrupt(self) -> None:
        self._ring[:], self._latest = np.nan, None

    def ask(self) -> Values | None:
        index, latest = self.context.index, self._latest
        if latest and index % self.period == 0 and index > self._cut_at:
            self._cut_at = index
            rows = np.roll(self._ring, -(index // self.stride), axis=0)
            moment = {"index": index - 1, "time": latest.times.item(-1), "since": self._since}
            self._waiting.append((moment, {"rows": rows} | self.arguments()))
        if len(self._waiting) > max(2, BACKLOG_BYTES // self._ring.nbytes):
            self._waiting.popleft()
            cause = "the slow lane is behind"
            self.context.event("window_skipped", stage=type(self).__name__, cause=cause)
        if self._asked or not self._waiting:
            return None
        windows = {str(moment["index"]): arguments for moment, arguments in self._waiting}
        self._asked = [moment for moment, _ in self._waiting]
        self._waiting.clear()
        return {"windows": windows}

    def land(self, result: Values) -> None:
        asked, self._asked = self._asked, []
        for moment in asked:
            self.report(result[str(moment["index"])], **moment)

    def abandon(self) -> None:
        self._asked = []


class SignalAnalysis(Analysis):
    """Of what was measured of `signal`, or for markers of `velocity`."""

    def __init__(self, context: Context, window_s: float, step_s: float) -> None:
        self._is_eeg, band = context.stream.kind == "eeg", context.config.eeg.band
        least_hz = OVERSAMPLING * band[1] if self._is_eeg and band else np.inf
        super().__init__(context, window_s, step_s, context.stream.columns.size, least_hz)

    def process(self, block: Block) -> None:
        self.keep(block, measured(block, self._is_eeg))


def measured(block: Block, is_eeg: bool) -> Floats:
    """As rows for `keep`. An electrode against a repaired reference has no fault of its own."""
    if not is_eeg:
        return block.velocity.reshape(len(block.times), -1)
    return np.where(block.status, np.nan, block.signal) if block.faulty else block.signal


@kernel
def _keep(rows: Floats, faults: Codes, index: int, stride: int, ring: NDArray[np.float32]) -> None:
    each = rows.shape[1] // faults.shape[1]
    for t in range(stride - 1 - index % stride, len(rows), stride):
        slot = ring[(index + t) // stride % len(ring)]
        for i in range(faults.shape[1]):
            for j in range(i * each, (i + 1) * each):
                slot[j] = np.nan if faults[t, i] else rows[t, j]
