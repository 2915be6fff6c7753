"""The API's way to the supervisor and the workers."""

import asyncio
from itertools import count
from secrets import randbits
from typing import Any

import zmq
import zmq.asyncio
from fastapi import HTTPException

from streamgsp.errors import suggest
from streamgsp.io.wire import pack, unpack
from streamgsp_services.link import API, SUPERVISOR, Note, connect, processing_address

ANSWER_S = 3.0


class Backend:
    def __init__(self, hub: str) -> None:
        context = zmq.asyncio.Context.shadow(zmq.Context.instance())
        self._socket = connect(context.socket(zmq.DEALER), hub, API)
        self._ids = count(randbits(48))  # replies to a predecessor must not match
        self._waiting: dict[int, asyncio.Future[Note]] = {}

    async def run(self) -> None:
        while True:
            sender, payload = await self._socket.recv_multipart()
            note = unpack(payload)
            if note["op"] == "ping":
                await self.tell(sender, "pong")
            elif (future := self._waiting.get(note["id"])) and not future.done():
                future.set_result(note)

    async def tell(self, to: bytes, op: str, **fields: Any) -> None:
        await self._socket.send_multipart([to, pack({"op": op, **fields})])

    async def ask(self, to: bytes, op: str, **fields: Any) -> Any:
        request = next(self._ids)
        self._waiting[request] = asyncio.get_running_loop().create_future()
        try:
            await self.tell(to, op, id=request, **fields)
            reply = await asyncio.wait_for(self._waiting[request], ANSWER_S)
        except UnicodeEncodeError:  # JSON can spell half a surrogate pair
            raise HTTPException(422, "The text is not valid Unicode. Send it as UTF-8.") from None
        except TimeoutError:
            raise HTTPException(503, "No answer yet: it is starting. See /health.") from None
        finally:
            del self._waiting[request]
        if "error" in reply:
            raise HTTPException(422, reply["error"])
        return reply["result"]

    async def overview(self) -> Note:
        return await self.ask(SUPERVISOR, "overview")

    async def stream(self, name: str) -> Note:
        streams = (await self.overview())["streams"]
        if stream := next((stream for stream in streams if stream["name"] == name), None):
            return stream
        names = (stream["name"] for stream in streams)
        raise HTTPException(404, f"There is no stream {name!r}. {suggest(name, names)}")

    async def ask_worker(self, name: str, op: str, **fields: Any) -> Any:
        stream = await self.stream(name)
        if stream["state"] in ("listed", "refused"):
            raise HTTPException(409, f"Stream {name!r} is not processed. {stream['reason']}")
        return await self.ask(processing_address(name), op, **fields)
