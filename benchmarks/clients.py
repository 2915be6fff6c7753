"""Clients that know only the documented wire format, and keep all that they receive."""

import json
import threading
from contextlib import ExitStack, contextmanager, suppress
from itertools import pairwise

import msgspec
import numpy as np
import zmq
from websockets import ConnectionClosed
from websockets.sync.client import connect

from rig import PATIENCE_S, until

FIELDS = {
    "signal": ("signal", "status"),
    "gft": ("gft", "coverage"),
    "smoothness": ("smoothness", "coverage"),
    "filtered": ("filtered", "coverage"),
}


def decode(payload):
    if isinstance(payload, str):
        message = json.loads(payload)
        for name in message.keys() & {"weights", "basis", *FIELDS.get(message["topic"], ())}:
            message[name] = np.array(message[name], float)
        return message
    return {
        name: np.frombuffer(value["data"], value["dtype"]).reshape(value["shape"])
        if isinstance(value, dict) and "dtype" in value
        else value
        for name, value in msgspec.msgpack.decode(payload).items()
    }


class Inbox:
    def __init__(self):
        self.payloads, self._messages = [], []

    def of(self, topic):
        self._messages += map(decode, self.payloads[len(self._messages) :])
        return [message for message in self._messages if message["topic"] == topic]

    def events(self, kind):
        return [message for message in self.of("events") if message["event"] == kind]

    def end(self, topic="gft"):
        """The index after the last sample received."""
        return max((m["index"] + len(m[topic]) for m in self.of(topic)[-1:]), default=0)


@contextmanager
def zmq_client(service, stream, *topics):
    inbox, closing = Inbox(), threading.Event()

    def receive():
        while not closing.is_set():
            if socket.poll(50):
                inbox.payloads.append(socket.recv_multipart()[1])

    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.linger = socket.rcvhwm = 0
        for prefix in [f"{stream}/{topic}/" for topic in topics] or [f"{stream}/"]:
            socket.subscribe(prefix)
        with socket.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED) as monitor:
            socket.connect(service.zmq)
            assert monitor.poll(1000 * PATIENCE_S)
            socket.disable_monitor()
        receiver = threading.Thread(target=receive)
        receiver.start()
        try:
            yield inbox
        finally:
            closing.set()
            receiver.join()


def websocket(service, path, **options):
    address = f"ws://127.0.0.1:{service.port}/ws/{path}"
    return connect(address, **{"max_size": None, "proxy": None, "close_timeout": 0.2} | options)


@contextmanager
def websocket_client(service, path):
    inbox = Inbox()

    def receive():
        with suppress(ConnectionClosed):
            for payload in socket:
                inbox.payloads.append(payload)

    with websocket(service, path, max_queue=None) as socket:
        threading.Thread(target=receive, daemon=True).start()
        yield inbox


@contextmanager
def every_client(service, stream):
    """One of each sort. Open them before the stream exists, and they miss nothing."""
    with ExitStack() as stack:
        yield [
            stack.enter_context(zmq_client(service, stream)),
            stack.enter_context(websocket_client(service, f"{stream}?format=json")),
            stack.enter_context(websocket_client(service, f"{stream}?format=msgpack")),
        ]


def assert_same(received, expected):
    """To 1e-4 of each value, or of the sample's largest where rounding has drowned it."""
    assert received.shape == expected.shape
    largest = np.abs(np.nan_to_num(expected)).reshape(len(expected), -1).max(axis=1)
    floor = 1e-6 * largest.reshape(-1, *[1] * (expected.ndim - 1)) + 1e-9
    assert np.isclose(received, expected, rtol=1e-4, atol=floor, equal_nan=True).all()


def assert_received(inbox, offline):
    """The client got each sample of the offline run once, and each of its graphs."""
    count = len(offline.model)
    gaps = [message["index"] for message in offline.messages if message.get("event") == "gap"]
    for topic, names in FIELDS.items():
        until(lambda topic=topic: inbox.end(topic) >= count)
        messages = inbox.of(topic)
        edges = np.cumsum([0, *(len(message[topic]) for message in messages)])
        assert [message["index"] for message in messages] == edges[:-1].tolist()
        assert all(after["seq"] == before["seq"] + 1 for before, after in pairwise(messages))
        assert set(gaps) <= set(edges), "a message spans a gap"
        models = np.repeat([message["model"] for message in messages], np.diff(edges))
        assert (models[:count] == offline.model).all(), "a message spans a change of model"
        for name in names:
            received = np.concatenate([message[name] for message in messages])
            assert_same(received[:count], getattr(offline, name))
    graphs = {message["model"]: message for message in inbox.of("graph")}
    for expected in (message for message in offline.messages if message["topic"] == "graph"):
        graph = graphs[expected["model"]]
        assert all(graph[key] == expected[key] for key in ("index", "origin", "filter"))
        assert_same(graph["weights"], expected["weights"])
        assert_same(graph["basis"], expected["basis"])
