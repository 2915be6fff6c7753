"""Counts and logs a stream's events, and checks its declared rate against its stamps."""

import logging
from collections import Counter

from streamgsp.stages.base import Block
from streamgsp.stages.context import Message

log = logging.getLogger(__name__)

MEASURE_S = 3.0
RATE_TOLERANCE = 0.05


class Tally:
    def __init__(self, stream: str) -> None:
        self._stream = stream
        self._counts: Counter[str] = Counter()
        self._anchor: Block | None = None
        self._stamped_rate: float | None = None
        self.notes: list[str] = []

    def count(self, message: Message) -> None:
        self._counts[message.get("event", "")] += 1
        match message:
            case {"event": "gap", "seconds": seconds, "cause": cause}:
                self._counts["samples_lost"] += message["samples"]
                log.warning("%s: a gap of %.3f s (%s)", self._stream, seconds, cause)
            case {"event": "sensor", "sensor": sensor, "reason": reason}:
                log.info("%s: sensor %s is %s", self._stream, sensor, reason or "measured again")
            case {"event": "alarm", "state": state, "text": text}:
                log.warning("%s: alarm %s: %s", self._stream, state, text)
            case {"event": "disturbed", "active": True}:
                log.warning("%s: disturbed, in too many sensors to judge them", self._stream)
            case {"event": "rate" | "profile" | "clock", "reason": str(reason)}:
                self.notes.append(reason)
                log.warning("%s: %s", self._stream, reason)

    def check_rate(self, latest: Block, rate: float) -> Message | None:
        """An event, the first time that a segment's stamps contradict the rate."""
        if not self._anchor or self._anchor.segment != latest.segment:
            self._anchor = latest
        seconds = latest.times.item(-1) - self._anchor.times.item(-1)
        if not seconds > MEASURE_S:
            return None
        samples = latest.index + len(latest.times) - self._anchor.index - len(self._anchor.times)
        self._stamped_rate = stamped = samples / seconds
        if abs(stamped / rate - 1) < RATE_TOLERANCE or self._counts["rate"]:
            return None
        reason = (
            f"It is taken as {rate:g} Hz, but its stamps run at {stamped:.4g} Hz, so frequencies "
            "and velocities are off by that ratio. Set `rate` for this stream."
        )
        return {"event": "rate", "declared": rate, "measured": stamped, "reason": reason}

    def describe(self) -> Message:
        return {
            "stamped_rate": self._stamped_rate,
            "gaps": self._counts["gap"],
            "samples_lost": self._counts["samples_lost"],
            "windows_skipped": self._counts["window_skipped"],
        }
