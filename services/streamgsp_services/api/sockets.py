"""One WebSocket client's connection."""

import asyncio
from contextlib import suppress

from fastapi import HTTPException, WebSocket, WebSocketDisconnect

from streamgsp.errors import suggest
from streamgsp.io.wire import is_topic
from streamgsp_services.api.backend import Backend
from streamgsp_services.api.relay import Client, Relay, encode

SEND_TIMEOUT_S = 30.0
POLICY_VIOLATION = 1008
MAX_REASON_BYTES = 123


async def serve_client(
    socket: WebSocket, name: str, topics: set[str], encoding: str, backend: Backend, relay: Relay
) -> None:
    known = None
    with suppress(HTTPException):  # a client may wait for a stream that is yet to come
        known = (await backend.stream(name)).get("topics")
    await socket.accept()
    if reason := _refusal(topics, known, encoding):
        shortened = reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore")
        return await socket.close(POLICY_VIOLATION, shortened)

    client = Client(binary=encoding == "msgpack")
    with relay.attached(client, name, topics):
        sender = asyncio.create_task(
            _send_all(socket, client, name if known and "graph" in topics else None, backend)
        )
        listener = asyncio.create_task(_until_closed(socket))
        try:
            await asyncio.wait([sender, listener], return_when=asyncio.FIRST_COMPLETED)
        finally:
            sender.cancel()
            listener.cancel()


def _refusal(topics: set[str], known: list[str] | None, encoding: str) -> str | None:
    if encoding not in ("json", "msgpack"):
        return f"There is no format {encoding!r}. Choose json or msgpack."
    for topic in sorted(topics):
        if not is_topic(topic) or (known and topic not in known):
            return f"There is no topic {topic!r}. {suggest(topic, known) if known else ''}"
    return "Name from 1 to 32 topics." if not 1 <= len(topics) <= 32 else None


async def _send_all(
    socket: WebSocket, client: Client, graph_of: str | None, backend: Backend
) -> None:
    with suppress(WebSocketDisconnect, TimeoutError, RuntimeError):
        if graph_of:  # a newcomer needs the graph that is in force
            with suppress(HTTPException):
                graph = await backend.ask_worker(graph_of, "graph")
                await _send(socket, encode(graph | {"topic": "graph", "seq": -1}, client.binary))
        while True:
            await _send(socket, await client.get())


async def _send(socket: WebSocket, encoded: bytes | str) -> None:
    async with asyncio.timeout(SEND_TIMEOUT_S):
        await (
            socket.send_text(encoded) if isinstance(encoded, str) else socket.send_bytes(encoded)
        )


async def _until_closed(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
