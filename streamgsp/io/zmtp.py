"""The publishing side of ZeroMQ's protocol (ZMTP 3.0), on a plain socket.

A libzmq socket hands each frame to a thread of its own, and waking that thread costs as much
as the whole fast lane. This sends all of a block's messages with one system call.
"""

import socket
import struct

from streamgsp.io.wire import pack_into

BACKLOG_BYTES = 2**25

_GREETING = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
_READY = b"\x05READY\x0bSocket-Type\x00\x00\x00\x03PUB"
_MORE, _LONG, _COMMAND = 1, 2, 4
_header = struct.Struct(">BQ")


class Publisher:
    """A connection to one XSUB socket on this machine. It never blocks.

    Call `receive` when the socket is readable, and `flush` when it is writable and there is a
    backlog. Both raise OSError once the other side has gone.
    """

    def __init__(self, port: int) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=2)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.sendall(_GREETING)
        # libzmq takes the handshake only in turn.
        for _ in _GREETING:
            self.socket.recv(1)
        self.socket.sendall(bytes([_COMMAND, len(_READY)]) + _READY)
        self.socket.setblocking(False)
        self.backlog = bytearray()
        self._inbox = bytearray()
        self._prefixes: set[bytes] = set()

    def wants(self, topic: bytes) -> bool:
        return any(topic.startswith(prefix) for prefix in self._prefixes)

    def add(self, topic: bytes, message: object) -> bool:
        """Queue a topic and a message, packed in place. False if it had to be dropped."""
        backlog = self.backlog
        if len(backlog) > BACKLOG_BYTES:
            return False
        backlog += _header.pack(_MORE | _LONG, len(topic)) + topic
        start = len(backlog)
        pack_into(message, backlog, start + _header.size)
        _header.pack_into(backlog, start, _LONG, len(backlog) - start - _header.size)
        return True

    def flush(self) -> None:
        try:
            del self.backlog[: self.socket.send(self.backlog)]
        except BlockingIOError:
            return

    def receive(self) -> None:
        """Take in subscriptions and their cancellations."""
        if not (received := self.socket.recv(2**16)):
            raise ConnectionResetError("the subscriber has gone")
        inbox = self._inbox
        inbox += received
        while inbox:
            start = 9 if inbox[0] & _LONG else 2
            stop = start + int.from_bytes(inbox[1:start])
            if len(inbox) < stop:
                return
            if not inbox[0] & _COMMAND:
                kind, prefix = inbox[start : start + 1], bytes(inbox[start + 1 : stop])
                if kind == b"\x01":
                    self._prefixes.add(prefix)
                elif kind == b"\x00":
                    self._prefixes.discard(prefix)
            del inbox[:stop]
