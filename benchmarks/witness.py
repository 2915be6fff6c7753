"""The client in namespaces.py: a JSON line for each message, from ZeroMQ and from a WebSocket."""

import json
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from websockets import WebSocketException
from websockets.sync.client import connect

from streamgsp.client import subscribe
from streamgsp.io.keys import read_token

TOPICS = ["smoothness", "events"]


def _note(way: str, message: dict) -> None:
    count = len(message.pop("smoothness", ()))
    message.pop("coverage", None)
    sys.stdout.write(json.dumps(message | {"way": way, "count": count, "at": time.time()}) + "\n")
    sys.stdout.flush()


def _websocket(address: str, stream: str, keys: Path) -> None:
    url = f"ws://{address}:8000/ws/{stream}?topics={','.join(TOPICS)}"
    protocols = ["streamgsp", f"bearer.{read_token(keys)}"]
    while True:
        with (
            suppress(OSError, WebSocketException),
            connect(url, subprotocols=protocols, proxy=None) as socket,
        ):
            for text in socket:
                _note("WebSocket", json.loads(text))
        time.sleep(0.5)


def main(address: str, stream: str, keys: str) -> None:
    threading.Thread(target=_websocket, args=(address, stream, Path(keys)), daemon=True).start()
    with suppress(KeyboardInterrupt):
        for message in subscribe(f"tcp://{address}:5556", stream, TOPICS, keys=keys):
            _note("ZeroMQ", message)


if __name__ == "__main__":
    main(*sys.argv[1:])
