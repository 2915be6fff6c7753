"""Feedback for stimulus programs, over LSL and OSC, and how old its samples are by then."""

from contextlib import suppress

import numpy as np

from streamgsp.config.feedback import FeedbackConfig
from streamgsp.description import Channel, Description
from streamgsp.io import lsl
from streamgsp.pipeline.journal import Entry
from streamgsp.stages.base import Block
from streamgsp.stream import Stream

FIELDS = ("value", "reward", "valid", "block")
OSC_ADDRESS = "/streamgsp/feedback"
DELAY_EVERY_S = 10


class FeedbackOutlets:
    def __init__(self, stream: Stream, config: FeedbackConfig) -> None:
        self._outlet = self._osc = None
        if config.lsl:
            channels = tuple(map(Channel, FIELDS))
            name = f"{stream.name}-feedback"
            self._outlet = lsl.Outlet(Description(name, "Feedback", stream.rate, channels), 10)
        if config.osc:
            from pythonosc.udp_client import SimpleUDPClient

            host, _, port = config.osc.rpartition(":")
            self._osc = SimpleUDPClient(host, int(port))
        self._ages: list[float] = []
        self._every, self._due = round(DELAY_EVERY_S * stream.rate), 0

    def send(self, block: Block, clock_offset: float) -> None:
        if self._outlet:
            rows = np.empty((len(block.times), len(FIELDS)), np.float32)
            for column, name in enumerate(FIELDS):
                rows[:, column] = getattr(block, name)
            self._outlet.push(rows, (block.times + clock_offset).tolist())
        if self._osc:
            flags = int(block.reward[-1]), int(block.valid[-1]), block.block
            with suppress(OSError):  # the stimulus program may not be listening yet
                self._osc.send_message(OSC_ADDRESS, [block.value.item(-1), *flags, block.phase])
        self._ages.append(lsl.clock() - block.times.item(-1) - clock_offset)

    def delay(self, index: int) -> Entry | None:
        """Now and then, an entry for the journal: from a sample's stamp to its feedback."""
        self._due = self._due or index + self._every
        if index < self._due or not self._ages:
            return None
        ages, self._ages, self._due = sorted(self._ages), [], index + self._every
        p50, p99 = ages[len(ages) // 2], ages[len(ages) * 99 // 100]
        return {"index": index, "entry": "delay", "p50": p50, "p99": p99}
