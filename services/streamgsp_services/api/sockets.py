"""One WebSocket client's connection."""

from contextlib import suppress

from fastapi import HTTPException, WebSocket

from streamgsp.errors import suggest
from streamgsp.io.wire import is_topic
from streamgsp_services.api.backend import Backend
from streamgsp_services.api.connection import Connection, framed
from streamgsp_services.api.relay import Relay

PROTOCOL = "streamgsp"
MAX_CLIENTS = 400
"""Python's selector loop takes 512 sockets on Windows."""
POLICY_VIOLATION, TRY_LATER = 1008, 1013
MAX_REASON_BYTES = 123


async def serve_client(
    socket: WebSocket, name: str, topics: set[str], encoding: str, backend: Backend, relay: Relay
) -> None:
    known = None
    with suppress(HTTPException):  # a client may wait for a stream that is yet to come
        known = (await backend.stream(name)).get("topics")
    await socket.accept(PROTOCOL if PROTOCOL in socket.scope["subprotocols"] else None)
    if reason := _refusal(topics, known, encoding):
        shortened = reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore")
        await socket.close(POLICY_VIOLATION, shortened)
    elif relay.clients >= MAX_CLIENTS:
        reason = f"The limit of {MAX_CLIENTS} WebSockets is reached. Close one, or use ZeroMQ."
        await socket.close(TRY_LATER, reason)
    else:
        client: Connection = socket.state.connection
        client.binary = encoding == "msgpack"
        with relay.attached(client, name, topics):
            wants_graph = known and "graph" in topics
            client.release(await _graph(name, client.binary, backend) if wants_graph else b"")
            while (await socket.receive())["type"] != "websocket.disconnect":
                pass


async def _graph(name: str, binary: bool, backend: Backend) -> bytes:
    """A newcomer needs the graph that is in force."""
    try:
        graph = await backend.ask_worker(name, "graph")
    except HTTPException:
        return b""
    return framed(graph | {"topic": "graph", "seq": -1}, binary)


def _refusal(topics: set[str], known: list[str] | None, encoding: str) -> str | None:
    if encoding not in ("json", "msgpack"):
        return f"There is no format {encoding!r}. Choose json or msgpack."
    for topic in sorted(topics):
        if not is_topic(topic) or (known and topic not in known):
            return f"There is no topic {topic!r}. {suggest(topic, known) if known else ''}"
    return "Name from 1 to 32 topics." if not 1 <= len(topics) <= 32 else None
