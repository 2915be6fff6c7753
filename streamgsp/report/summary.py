"""What a report needs of a stream's results: totals, and a row for each step of time."""

from collections import Counter

import numpy as np
from scipy.fft import rfft

from streamgsp.arrays import Floats
from streamgsp.config import Config
from streamgsp.graph import Graph
from streamgsp.graph.signals import over_axes
from streamgsp.rerun import Piece
from streamgsp.stages.context import Message
from streamgsp.status import Status
from streamgsp.stream import Stream

SEGMENT_S = 2
MOST_EVENTS = 200
FEWEST_STEPS = 100
ANESTHESIA = ("time", "spectral_edge", "median_frequency", "suppression_ratio", "entropy")


class Summary:
    graph: Graph
    """The last one."""
    graph_origin: str

    def __init__(self, stream: Stream, config: Config, length: float = np.inf) -> None:
        """A step is a second, and less if `length`, in samples, says that the take is short."""
        self.stream, self.config = stream, config
        self.start = np.nan
        """The time of the first sample."""
        self.statuses = np.zeros((len(Status), len(stream.sensors)), np.int64)
        self.reasons: Counter[tuple[str, str]] = Counter()
        """How often each sensor was found bad, and why."""
        self.events: list[Message] = []
        self.alarms: list[Message] = []
        """All of them, however many other events there are."""
        self.event_counts: Counter[str] = Counter()
        self.protocol: Message | None = None
        self.anesthesia: list[Floats] = []
        """For each second, the fields of `ANESTHESIA` and then the spectrum."""
        self.anesthesia_hz = np.zeros(0)
        self.places = stream.positions
        """For markers, the frame in which most were measured."""
        self._most_seen = 0
        self._second = max(1, round(stream.rate))
        self._step = max(1, int(min(self._second, length / FEWEST_STEPS)))
        self.step_s = self._step / stream.rate
        self._sums: list[Floats] = []
        self._left = np.empty((0, len(stream.sensors)))
        self._power = np.zeros((SEGMENT_S * self._second // 2 + 1, len(stream.sensors)))
        self._segments = np.zeros(len(stream.sensors))

    @property
    def samples(self) -> int:
        return int(self.statuses[:, 0].sum())

    def add(self, piece: Piece) -> None:
        out = piece.output
        if not self.samples:
            self.start = piece.times.item(0)
        self._add_steps(piece)
        self.statuses += [np.count_nonzero(out.status == status, axis=0) for status in Status]
        if self.stream.kind == "eeg":
            self._add_spectra(np.where(out.status, np.nan, out.signal))
        elif (seen := np.sum(out.status == Status.MEASURED, axis=1)).max() > self._most_seen:
            self._most_seen, self.places = seen.max(), out.signal[seen.argmax()].copy()
        for message in piece.messages:
            message = message | {"time": message["time"] - self.start}
            match message["topic"]:
                case "graph":
                    parts = (message[key] for key in ("weights", "eigenvalues", "basis", "sensors"))
                    self.graph, self.graph_origin = Graph.decomposed(*parts), message["origin"]
                case "protocol":
                    self.protocol = message
                case "anesthesia":
                    values = [message[key] for key in ANESTHESIA]
                    self.anesthesia.append(np.array([*values, *message["spectrum"]], float))
                    self.anesthesia_hz = message["frequencies"]
                case "events":
                    self._add_event(message)

    def _add_event(self, event: Message) -> None:
        if event["event"] == "sensor" and event["state"] == "bad":
            self.reasons[event["sensor"], event["reason"]] += 1
        if event["event"] == "alarm":
            self.alarms.append(event)
            return
        self.event_counts[event["event"]] += 1
        if event["event"] != "sensor" and len(self.events) < MOST_EVENTS:
            self.events.append(event)

    def _add_steps(self, piece: Piece) -> None:
        out, begun = piece.output, self.samples % self._step
        cuts = np.unique(np.arange(-begun, len(piece.times), self._step).clip(0))
        columns = np.ones(len(piece.times)), piece.times - self.start, out.smoothness
        parts = np.column_stack(columns), out.status != Status.MEASURED, over_axes(out.gft**2)
        sums = np.hstack([np.add.reduceat(part, cuts, dtype=float) for part in parts])
        if begun:
            self._sums[-1][-1] += sums[0]
        if len(sums := sums[begun > 0 :]):
            self._sums.append(sums)

    def steps(self) -> dict[str, Floats]:
        """Means over each step: `time`, `smoothness`, `unmeasured` and the modes' `power`."""
        sums = np.concatenate(self._sums)
        means, end = sums / sums[:, :1], 3 + len(self.stream.sensors)
        means[(means[:, 3:end] == 1).all(axis=1), 2] = np.nan  # nothing was measured
        parts = means[:, 1], means[:, 2], means[:, 3:end], means[:, end:]
        return dict(zip(("time", "smoothness", "unmeasured", "power"), parts, strict=True))

    def _add_spectra(self, measured: Floats) -> None:
        rows, length = np.concatenate([self._left, measured]), SEGMENT_S * self._second
        whole = len(rows) // length * length
        self._left, segments = rows[whole:].copy(), rows[:whole].reshape(-1, length, rows.shape[1])
        window = np.hanning(length)[:, None]
        coefficients = rfft((segments - segments.mean(axis=1, keepdims=True)) * window, axis=1)
        power = np.abs(coefficients) ** 2 * (2 / self.stream.rate / np.sum(window**2))
        self._power += np.nansum(power, axis=0)
        self._segments += np.isfinite(power[:, 0]).sum(axis=0)

    def spectra(self) -> tuple[Floats, Floats]:
        """Frequencies, and each electrode's power per hertz while it was measured, or NaN."""
        hz = np.fft.rfftfreq(SEGMENT_S * self._second, 1 / self.stream.rate)
        return hz, self._power / np.where(self._segments, self._segments, np.nan)
