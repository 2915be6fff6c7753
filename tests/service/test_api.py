"""REST, WebSockets and the Python client, on the demo."""

import json
import time

import numpy as np
import pytest
from websockets import ConnectionClosed, InvalidStatus

from clients import websocket, websocket_client, zmq_client
from rig import PATIENCE_S, until
from streamgsp import InputError, Status
from streamgsp.client import subscribe

NAME = "demo-eeg"


def test_health_names_every_process(demo):
    health = until(lambda: (reply := demo.http.get("/health")).is_success and reply.json())
    assert (health["status"], health["problems"]) == ("ok", [])
    roles = {process["role"] for process in health["processes"] if process["alive"]}
    assert roles == {"simulator", "acquisition", "processing", "slow_lane", "api"}


def test_metrics_count_samples(demo):
    counter = f'samples_total{{stream="{NAME}"}}'
    before = demo.metric(counter)
    assert until(lambda: demo.metric(counter) > before)
    assert demo.metric(f'samples_lost_total{{stream="{NAME}"}}') == 0


def test_openapi_describes_routes_and_commands(demo):
    schema = demo.http.get("/openapi.json").json()
    assert {"/health", "/api/streams", "/api/streams/{name}/commands"} <= schema["paths"].keys()
    assert {"SetFilter", "Mark", "Freeze", "Relearn"} <= schema["components"]["schemas"].keys()


def test_the_graph_comes_with_its_fourier_basis(demo):
    graph = demo.get(NAME, "graph")
    weights, eigenvalues, basis = (np.array(graph[k]) for k in ("weights", "eigenvalues", "basis"))
    laplacian = np.diag(weights.sum(axis=1)) - weights
    assert graph["sensors"] == demo.stream(NAME)["sensors"]
    np.testing.assert_allclose(basis * eigenvalues @ basis.T, laplacian, atol=1e-9)


def test_a_filter_applies_from_the_index_in_the_reply(demo):
    with zmq_client(demo, NAME) as inbox:
        until(inbox.end)
        index = demo.post(NAME, "filter", kind="heat", tau=0).json()["index"]
        until(lambda: inbox.end("filtered") > index)
    signal, filtered = ({m["index"]: m[t] for m in inbox.of(t)} for t in ("signal", "filtered"))
    before = max(start for start in filtered if start < index)
    np.testing.assert_allclose(filtered[index], signal[index], atol=1e-3)
    assert not np.allclose(filtered[before], signal[before], atol=1e-3)
    (event,) = inbox.events("command")
    assert (event["index"], event["kind"], event["tau"]) == (index, "heat", 0)


def test_a_marked_sensor_is_repaired_until_the_mark_is_lifted(demo):
    column = demo.stream(NAME)["sensors"].index("Cz")
    with zmq_client(demo, NAME) as inbox:
        until(inbox.end)
        marked = demo.post(NAME, "sensors", sensor="Cz", state="bad").json()["index"]
        until(lambda: inbox.end() > marked)
        report = demo.get(NAME, "sensors")[column]
        lifted = demo.post(NAME, "sensors", sensor="Cz", state="auto").json()["index"]
        until(lambda: inbox.end() > lifted)
    assert (report["mark"], report["status"], report["reason"]) == ("bad", "repaired", "marked")
    for message in inbox.of("signal"):
        status = Status.REPAIRED if marked <= message["index"] < lifted else Status.MEASURED
        assert (message["status"][:, column] == status).all()


def test_learning_can_be_frozen_and_begun_anew(demo):
    frozen = demo.command(NAME, command="freeze")
    assert demo.get(NAME, "graph")["frozen"]
    thawed = demo.command(NAME, command="relearn")
    assert not demo.get(NAME, "graph")["frozen"]
    commands = [entry for entry in demo.get(NAME, "journal") if entry["entry"] == "command"]
    assert [entry["index"] for entry in commands[-2:]] == [frozen, thawed]


@pytest.mark.parametrize(
    ("part", "body", "words"),
    [
        ("filter", {"kind": "lowpass"}, "a lowpass filter needs cutoff"),
        ("filter", {"tau": -1}, "tau is -1, but should be greater than or equal to 0"),
        ("filter", {"tua": 1}, "'tua' is not a key here"),
        ("sensors", {"sensor": "Czz", "state": "bad"}, "Did you mean 'Cz'?"),
        ("sensors", {"sensor": "Cz"}, "state is missing"),
        ("commands", {"command": "thaw"}, "Choose from filter, mark, freeze, relearn"),
        ("commands", {}, "Choose from filter, mark, freeze, relearn"),
    ],
)
def test_a_wrong_command_is_explained(demo, part, body, words):
    reply = demo.post(NAME, part, **body)
    assert reply.status_code == 422
    assert words in reply.json()["detail"]


@pytest.mark.parametrize(
    ("content", "kind"),
    [("{kind: heat}", "application/json"), ('{"tau": 1}', "application/x-www-form-urlencoded")],
)
def test_a_body_that_is_not_json_is_explained(demo, content, kind):
    path = f"/api/streams/{NAME}/filter"
    reply = demo.http.post(path, content=content, headers={"content-type": kind})
    assert reply.status_code == 422
    assert "Content-Type: application/json" in reply.json()["detail"]


def test_an_unknown_stream_is_explained(demo):
    reply = demo.http.get("/api/streams/demo-eg/graph")
    assert reply.status_code == 404
    assert f"Did you mean {NAME!r}?" in reply.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "example.org"},
        {"origin": "https://example.org"},
        {"origin": "http://localhost.example.org"},
        {"origin": "null"},
    ],
)
def test_other_sites_can_neither_read_nor_steer(demo, headers):
    assert demo.http.get("/api/streams", headers=headers).status_code == 403
    assert (
        demo.http.post(f"/api/streams/{NAME}/filter", json={}, headers=headers).status_code == 403
    )


def test_other_sites_get_no_websocket(demo):
    with (
        pytest.raises(InvalidStatus, match="403"),
        websocket(demo, NAME, origin="http://a.example"),
    ):
        pass


def test_a_websocket_begins_with_the_graph_in_force(demo):
    with websocket(demo, f"{NAME}?topics=gft,graph") as socket:
        assert json.loads(socket.recv(PATIENCE_S))["topic"] == "graph"


@pytest.mark.parametrize(
    ("query", "words"), [("topics=gtf", "no topic 'gtf'"), ("format=xml", "Choose json or msgpack")]
)
def test_a_wrong_websocket_request_is_explained(demo, query, words):
    with websocket(demo, f"{NAME}?{query}") as socket, pytest.raises(ConnectionClosed, match=words):
        socket.recv(PATIENCE_S)


def test_a_websocket_carries_at_most_30_messages_a_second_for_a_topic(demo):
    began = time.monotonic()
    with websocket_client(demo, f"{NAME}?topics=gft,smoothness") as inbox:
        until(lambda: len(inbox.of("gft")) > 45)
    most = 30 * (time.monotonic() - began) + 2
    assert len(inbox.of("gft")) <= most
    assert 45 <= len(inbox.of("smoothness")) <= most


@pytest.mark.parametrize("stream", [NAME, None])
def test_the_client_gives_arrays_of_its_topic(demo, stream):
    with subscribe(demo.zmq, stream, "gft", timeout=PATIENCE_S) as messages:
        first, second = next(messages), next(messages)
    assert first["gft"].shape[1] == 32
    assert (second["topic"], second["index"]) == ("gft", first["index"] + len(first["gft"]))


@pytest.mark.parametrize("names", [("demo", "gft"), (None, "gtf")])
def test_the_client_times_out_on_a_wrong_name(demo, names):
    with subscribe(demo.zmq, *names, timeout=0.3) as messages, pytest.raises(TimeoutError):
        next(messages)


def test_the_client_explains_a_wrong_address():
    with pytest.raises(InputError, match="tcp://"):
        subscribe("127.0.0.1:5556")
