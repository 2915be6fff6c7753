"""A WebSocket that takes ready-made frames, and never makes its sender wait.

Through ASGI, each message to each client costs a task switch, a framing and a system call.
Here a message is framed once, and a client gets all that is due to it in one write.
"""

import asyncio
from collections import deque
from typing import Any

from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.frames import Frame, Opcode

from streamgsp.io.wire import pack, pack_json

QUEUE_BYTES = 2**22
STALLED_S = 30.0


def framed(message: dict[str, Any], binary: bool) -> bytes:
    opcode, encode = (Opcode.BINARY, pack) if binary else (Opcode.TEXT, pack_json)
    return Frame(opcode, encode(message)).serialize(mask=False)


class Connection(WebSocketsSansIOProtocol):
    """A route finds it as `socket.state.connection`. A slow client loses its oldest frames."""

    binary = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._frames: deque[bytes] = deque()
        self._bytes = 0
        self._released = self._due = False
        self._patience: asyncio.TimerHandle | None = None

    async def run_asgi(self) -> None:
        self.scope["state"]["connection"] = self
        self.transport.set_write_buffer_limits(high=1, low=0)  # any remainder counts as a stall
        await super().run_asgi()

    def release(self, first: bytes = b"") -> None:
        """Begin to send, with `first` ahead of what was posted so far."""
        self._frames.appendleft(first)
        self._bytes += len(first)
        self._released = True
        self._flush()

    def post(self, frame: bytes) -> None:
        self._frames.append(frame)
        self._bytes += len(frame)
        if not self._due:
            self._due = True
            self.loop.call_soon(self._flush)

    def _flush(self) -> None:
        self._due = False
        closing = self.close_sent or self.transport.is_closing()
        if self._released and self.writable.is_set() and not closing:
            self.transport.write(b"".join(self._frames))
            self._frames.clear()
            self._bytes = 0
        while self._bytes > QUEUE_BYTES and len(self._frames) > 1:
            self._bytes -= len(self._frames.popleft())

    def pause_writing(self) -> None:
        super().pause_writing()
        # `close` would wait for ever to hand over what is buffered.
        self._patience = self.loop.call_later(STALLED_S, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._patience:
            self._patience.cancel()
        self.loop.call_soon(self._flush)

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        if self._patience:
            self._patience.cancel()
