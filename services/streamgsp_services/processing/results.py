"""Publishes a stream's results, and encodes only what someone has subscribed to."""

from collections import defaultdict
from contextlib import suppress
from select import select

from streamgsp.io.wire import narrow, topic_frame
from streamgsp.io.zmtp import Publisher
from streamgsp.stages.base import Block
from streamgsp.stages.context import Message


class Results:
    def __init__(self, stream: str, topics: dict[str, tuple[str, ...]]) -> None:
        self._stream, self._topics = stream, topics
        self._publisher: Publisher | None = None
        self._wanted: list[tuple[str, bytes, tuple[str, ...]]] = []
        self._sequence: defaultdict[str, int] = defaultdict(int)
        self.port = 0
        self.dropped = 0
        self.readable: list[int] = []
        self.writable: list[int] = []
        """The sockets to wait on, until `receive` or `flush` has work."""

    def connect(self, port: int) -> None:
        self._disconnect()
        with suppress(OSError):  # the supervisor will name the port again
            self._publisher, self.port = Publisher(port), port
            self.readable = [self._publisher.socket.fileno()]
            # Those who already wait for this stream should get its first sample.
            while self.readable and select(self.readable, [], [], 0.05)[0]:
                self.receive()

    def _disconnect(self) -> None:
        if self._publisher:
            self._publisher.socket.close()
        self._publisher, self.port = None, 0
        self._wanted, self.readable, self.writable = [], [], []

    def receive(self) -> None:
        if not self._publisher:
            return
        try:
            self._publisher.receive()
        except OSError:
            self._disconnect()
            return
        frames = {topic: topic_frame(self._stream, topic) for topic in self._topics}
        self._wanted = [
            (topic, frame, self._topics[topic])
            for topic, frame in frames.items()
            if self._publisher.wants(frame)
        ]

    def add_block(self, block: Block, clock_offset: float) -> None:
        message = {
            "stream": self._stream,
            "index": block.index,
            "time": block.times.item(-1) + clock_offset,
            "model": block.model,
            "segment": block.segment,
        }
        arrays = {}
        for topic, frame, names in self._wanted:
            fields = message.copy()
            for name in names:
                if name not in arrays:
                    arrays[name] = narrow(getattr(block, name))
                fields[name] = arrays[name]
            self._add(topic, frame, fields)

    def add(self, message: Message) -> None:
        frame = topic_frame(self._stream, message["topic"])
        if self._publisher and self._publisher.wants(frame):
            self._add(message["topic"], frame, message)

    def _add(self, topic: str, frame: bytes, message: Message) -> None:
        assert self._publisher
        message["topic"] = topic
        message["seq"] = seq = self._sequence[topic]
        self._sequence[topic] = seq + 1
        if not self._publisher.add(frame, message):
            self.dropped += 1

    def flush(self) -> None:
        if (publisher := self._publisher) and publisher.backlog:
            try:
                publisher.flush()
            except OSError:
                self._disconnect()
                return
            self.writable = self.readable if publisher.backlog else []
