"""Reads a service's results over ZeroMQ."""

import time
from pathlib import Path
from typing import Any, Self

import zmq

from streamgsp.errors import InputError
from streamgsp.io.keys import read_key_pair, read_public_key
from streamgsp.io.wire import topic_frame, unpack


def subscribe(
    address: str = "tcp://127.0.0.1:5556",
    stream: str | None = None,
    topic: str | list[str] | None = None,
    *,
    timeout: float | None = None,
    keys: str | Path | None = None,
) -> Subscription:
    """Iterate over messages, as dicts with NumPy arrays. By default, over all of them.

    The service may start later, or restart. With a `timeout`, that many seconds of silence
    raise TimeoutError. `keys` is a folder with `server.key` and `client.key_secret`.
    """
    topics = [topic] if isinstance(topic, str) else topic
    return Subscription(address, stream, topics, timeout, Path(keys).expanduser() if keys else None)


class Subscription:
    def __init__(
        self,
        address: str,
        stream: str | None,
        topics: list[str] | None,
        timeout: float | None,
        keys: Path | None,
    ) -> None:
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.SUB)
        self._socket.set(zmq.LINGER, 0)
        self._socket.set(zmq.IPV6, "[" in address)
        _notice_dead_links(self._socket)
        if keys:
            public, secret = read_key_pair(keys / "client.key_secret")
            self._socket.set(zmq.CURVE_SERVERKEY, read_public_key(keys / "server.key"))
            self._socket.set(zmq.CURVE_PUBLICKEY, public)
            self._socket.set(zmq.CURVE_SECRETKEY, secret)
        self._timeout = timeout
        self._endings = tuple(topic_frame("", topic) for topic in topics or ()) or b""
        for prefix in [topic_frame(stream, t) for t in topics or [""]] if stream else [b""]:
            self._socket.subscribe(prefix)
        try:
            self._socket.connect(address)
        except zmq.ZMQError:
            self.close()
            raise InputError(f"{address!r} is no address. One is tcp://127.0.0.1:5556.") from None

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> dict[str, Any]:
        deadline = None if self._timeout is None else time.monotonic() + self._timeout
        while True:
            # Messages of other topics do not count, and must not put the deadline off.
            if deadline is not None:
                left_s = deadline - time.monotonic()
                if left_s < 0 or not self._socket.poll(round(1000 * left_s)):
                    raise TimeoutError(
                        "No message came. Check the names in /api/streams, and `keys`."
                    )
            topic, payload = self._socket.recv_multipart()
            if topic.endswith(self._endings):
                return unpack(payload)

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    __del__ = close


def _notice_dead_links(socket: zmq.Socket[bytes]) -> None:
    """A subscriber never sends, so it would wait for ever on a connection that has died.

    TCP's probes go on while the caller is slow to read, which ZeroMQ's heartbeats do not.
    """
    socket.tcp_keepalive = 1
    socket.tcp_keepalive_idle, socket.tcp_keepalive_intvl, socket.tcp_keepalive_cnt = 2, 1, 3
    socket.connect_timeout = 2000
