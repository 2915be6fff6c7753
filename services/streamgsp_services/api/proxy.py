"""The ZeroMQ port. No result passes through Python on its way there."""

import threading
from pathlib import Path

import zmq
from zmq.auth.thread import ThreadAuthenticator

from streamgsp.config.server import ServerConfig
from streamgsp.io.keys import AUTHORIZED, read_key_pair, read_public_key

RESULTS = "inproc://results"


def start_proxy(server: ServerConfig) -> tuple[int, int]:
    """Returns the ports for subscribers and for workers."""
    context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
    workers, subscribers = context.socket(zmq.XSUB), context.socket(zmq.XPUB)
    subscribers.maxmsgsize = 2**12  # they send nothing but subscriptions
    subscribers.tcp_keepalive, subscribers.tcp_keepalive_idle = 1, 30
    subscribers.ipv6 = ":" in server.host
    if server.keys:
        _require_keys(subscribers, Path(server.keys))
    subscribers.bind(f"tcp://{server.authority(server.zmq_port)}")
    port = int(subscribers.getsockopt_string(zmq.LAST_ENDPOINT).rpartition(":")[2])
    subscribers.bind(RESULTS)
    results_port = workers.bind_to_random_port("tcp://127.0.0.1")
    threading.Thread(target=zmq.proxy, args=(workers, subscribers), daemon=True).start()
    return port, results_port


def _require_keys(socket: zmq.Socket[bytes], folder: Path) -> None:
    socket.curve_publickey, socket.curve_secretkey = read_key_pair(folder / "server.key_secret")
    socket.curve_server = True
    authorized = {read_public_key(path): True for path in (folder / AUTHORIZED).glob("*.key")}
    # Without an authenticator libzmq admits any key, so it starts first and never stops.
    authenticator = ThreadAuthenticator(socket.context)
    authenticator.certs["*"] = authorized
    authenticator.start()
