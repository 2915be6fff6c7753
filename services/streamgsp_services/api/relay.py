"""From ZeroMQ to WebSocket clients. Messages are joined, and encoded once for all of them."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import zmq
import zmq.asyncio

from streamgsp.io.wire import topic_frame, unpack
from streamgsp_services.api.connection import Connection, framed
from streamgsp_services.api.proxy import RESULTS

JOIN_S = 1 / 29
"""Leaves room under 30 messages a second for those cut at a gap or a model change."""
AT_ONCE = ("events", "feedback")

type Message = dict[str, Any]


@dataclass
class _Topic:
    clients: set[Connection] = field(default_factory=set)
    seq: int = 0


class Relay:
    def __init__(self) -> None:
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
        self._joined = context.socket(zmq.SUB)
        self._prompt = zmq.asyncio.Context.shadow(context).socket(zmq.SUB)
        for socket in (self._joined, self._prompt):
            socket.rcvhwm = 20_000
            socket.connect(RESULTS)
        self._topics: dict[bytes, _Topic] = {}
        self._wanted = asyncio.Event()
        self.clients = 0

    @contextmanager
    def attached(self, client: Connection, stream: str, topics: set[str]) -> Iterator[None]:
        sockets = {
            topic_frame(stream, topic): self._prompt if topic in AT_ONCE else self._joined
            for topic in topics
        }
        for frame, socket in sockets.items():
            socket.subscribe(frame)  # libzmq counts them
            self._topics.setdefault(frame, _Topic()).clients.add(client)
        self.clients += 1
        self._wanted.set()
        try:
            yield
        finally:
            self.clients -= 1
            for frame, socket in sockets.items():
                socket.unsubscribe(frame)
                self._topics[frame].clients.remove(client)
                if not self._topics[frame].clients:
                    del self._topics[frame]

    async def run(self) -> None:
        await asyncio.gather(self._pass_at_once(), self._pass_joined())

    async def _pass_at_once(self) -> None:
        while True:
            frame, payload = await self._prompt.recv_multipart()
            self._send(frame, unpack(payload))
            await asyncio.sleep(0)  # `recv` does not yield while messages are ready

    async def _pass_joined(self) -> None:
        while await self._wanted.wait():
            await asyncio.sleep(JOIN_S)
            waiting: dict[bytes, list[Message]] = {}
            for _ in range(20_000):
                if not self._joined.get(zmq.EVENTS):
                    break
                frame, payload = self._joined.recv(), self._joined.recv()
                waiting.setdefault(frame, []).append(unpack(payload))
            # A graph goes before the results that are computed on it.
            for frame in sorted(waiting, key=lambda frame: not frame.endswith(b"/graph/")):
                for message in join(waiting[frame]):
                    self._send(frame, message)
            if not self._topics:
                self._wanted.clear()

    def _send(self, frame: bytes, message: Message) -> None:
        if topic := self._topics.get(frame):
            message["seq"], topic.seq = topic.seq, topic.seq + 1
            formats = {client.binary for client in topic.clients}
            frames = {binary: framed(message, binary) for binary in formats}
            for client in topic.clients:
                client.post(frames[client.binary])


def join(messages: list[Message]) -> Iterator[Message]:
    """Merge per-sample messages that follow one another in one segment, on one model."""
    run: list[Message] = []
    for message in messages:
        if run and not _continues(run[-1], message):
            yield _merged(run)
            run = []
        run.append(message)
    if run:
        yield _merged(run)


def _continues(before: Message, after: Message) -> bool:
    return (
        "segment" in after
        and (after["segment"], after["model"]) == (before["segment"], before["model"])
        and after["index"] == before["index"] + len(before[before["topic"]])
    )


def _merged(run: list[Message]) -> Message:
    arrays = {
        name: np.concatenate([message[name] for message in run])
        for name, value in run[0].items()
        if isinstance(value, np.ndarray)
    }
    return run[0] | arrays | {"time": run[-1]["time"]}
