"""The switchboard: passes messages between the children, and holds fits until they are done."""

from secrets import token_hex
from typing import Any

import msgspec
import zmq

from streamgsp.io.wire import pack, unpack
from streamgsp_services.link import SLOW_LANE, SUPERVISOR, Note


class _Fit(msgspec.Struct):
    stage: str


class Hub:
    def __init__(self) -> None:
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.ROUTER)
        self._socket.set(zmq.LINGER, 0)
        self._socket.set(zmq.ROUTER_HANDOVER, 1)  # a restarted child takes over its address
        port: int = self._socket.bind_to_random_port("tcp://127.0.0.1")
        secret = token_hex(16)
        self.address, self._secret = f"tcp://127.0.0.1:{port}#{secret}", secret.encode()
        self._fits: dict[tuple[bytes, str], zmq.Frame] = {}

    def send(self, to: bytes, op: str, **fields: Any) -> None:
        self._socket.send_multipart([self._secret + to, SUPERVISOR, pack({"op": op, **fields})])

    def receive(self, timeout_s: float) -> tuple[bytes, Note] | None:
        """Handle one message, and return it if it is for the supervisor."""
        if not self._socket.poll(max(0, round(1000 * timeout_s))):
            return None
        frames = self._socket.recv_multipart(copy=False)
        if len(frames) != 3 or not frames[0].bytes.startswith(self._secret):
            return None
        sender, to, payload = frames[0].bytes[len(self._secret) :], frames[1].bytes, frames[2]
        if to == SUPERVISOR:
            return sender, unpack(payload.bytes)
        if to == SLOW_LANE:
            self._fits[sender, _stage(payload)] = payload
        elif sender == SLOW_LANE:
            self._fits.pop((to, _stage(payload)), None)
        self._socket.send_multipart([self._secret + to, sender, payload], copy=False)
        return None

    def resend_fits(self) -> None:
        """Fits are pure, so a new slow lane simply does what the last one left."""
        for (worker, _), payload in self._fits.items():
            self._socket.send_multipart([self._secret + SLOW_LANE, worker, payload], copy=False)

    def close(self) -> None:
        self._socket.close()


def _stage(payload: zmq.Frame) -> str:
    return msgspec.msgpack.decode(payload.buffer, type=_Fit).stage
