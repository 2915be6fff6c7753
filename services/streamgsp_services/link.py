"""How the processes talk: each has one connection to the supervisor, which passes messages on."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import zmq

from streamgsp.io.wire import pack, unpack

SUPERVISOR = b"supervisor"
SLOW_LANE = b"slow-lane"
API = b"api"
RECORDER = b"recorder"

type Note = dict[str, Any]
"""A message between processes. Its key `op` says what it is."""


def processing_address(stream: str) -> bytes:
    return b"processing:" + sha256(stream.encode()).hexdigest().encode()


def connect[S: zmq.Socket[Any]](socket: S, hub: str, address: bytes) -> S:
    """`hub` ends in a secret, without which other users of this machine are not listened to."""
    endpoint, secret = hub.split("#")
    socket.identity, socket.linger = secret.encode() + address, 500
    socket.connect(endpoint)
    return socket


class Link:
    def __init__(self, hub: str, address: bytes) -> None:
        self._socket: zmq.Socket[bytes] = connect(
            zmq.Context.instance().socket(zmq.DEALER), hub, address
        )
        self.descriptor: int = self._socket.fileno()
        """For `select`. It signals only changes, so `drain` must follow every `send`."""

    def send(self, to: bytes, op: str, **fields: Any) -> None:
        self._socket.send_multipart([to, pack({"op": op, **fields})], copy=False)

    def receive(self) -> tuple[bytes, Note]:
        sender, payload = self._socket.recv_multipart()
        return sender, unpack(payload)

    def drain(self) -> Iterator[tuple[bytes, Note]]:
        while self._socket.poll(0):
            yield self.receive()
