"""Without the token or key, no data and no command gets through."""

import json
import os
import re
import shutil
import ssl
import subprocess
from contextlib import ExitStack

import httpx
import psutil
import pytest
import zmq
from prometheus_client.parser import text_string_to_metric_families
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from clients import websocket
from rig import PATIENCE_S, Program, Service, streamgsp, unique, until
from streamgsp import InputError
from streamgsp.client import subscribe
from streamgsp.config.server import ServerConfig
from streamgsp.io.keys import make_keys, read_key_pair, read_public_key, read_token
from streamgsp_services.api.app import STATIC, create_app
from streamgsp_services.api.guard import Guard
from streamgsp_services.api.sockets import MAX_CLIENTS

NAME = unique("guarded")
HOSTILE = unique('a/gft/"} 1\nforged \x9b2J')


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    make_keys(folder := tmp_path_factory.mktemp("keys"))
    return folder


@pytest.fixture(scope="module")
def token(keys):
    return read_token(keys)


@pytest.fixture(scope="module")
def guarded(keys, token):
    with (
        Program("simulate", "eeg", "--name", NAME),
        Program("simulate", "eeg", "--name", HOSTILE),
        Service("run", "--stream", NAME, "--stream", HOSTILE, "--keys", keys) as service,
    ):
        service.http.headers["authorization"] = f"Bearer {token}"
        service.reaches(NAME, state="running")
        yield service
    for secret in (token, read_key_pair(keys / "server.key_secret")[1].decode()):
        assert secret not in service.output


@pytest.fixture
def stranger(guarded):
    with httpx.Client(base_url=guarded.url, timeout=PATIENCE_S, trust_env=False) as client:
        yield client


def paths():
    """Of every route, also of those that are added later."""
    app = create_app(None, None)
    templates = {getattr(route, "path", "/") for route in app.routes} | {*app.openapi()["paths"]}
    return {re.sub(r"\{.*?\}", NAME, template) for template in templates}


def test_no_route_answers_without_the_token(guarded, stranger, token):
    wrong = ["", "Bearer", f"Bearer {token[:-1]}", f"Bearer {token}x", f"Basic {token}", b"\xff"]
    journal = guarded.get(NAME, "journal")
    assert {f"/api/streams/{NAME}/commands", "/metrics", "/openapi.json"} <= paths()
    for path in paths():
        for method in ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
            if method in ("GET", "HEAD") and path in ("/", "/health"):
                continue
            for value in wrong if method in ("GET", "POST") else wrong[:1]:
                reply = stranger.request(
                    method,
                    path,
                    params={"token": token, "access_token": token},
                    headers={"authorization": value} if value else {},
                    json={"command": "freeze"},
                )
                assert reply.status_code == 401, (method, path, value)
    assert all(e in journal for e in guarded.get(NAME, "journal") if e["entry"] == "command")
    assert guarded.post(NAME, "commands", command="freeze").is_success


def test_what_is_open_holds_no_data(guarded, stranger):
    until(lambda: guarded.http.get("/health").is_success)
    reply = stranger.get("/health")
    assert (reply.status_code, reply.json()) in ((200, {"status": "up"}), (503, {"status": "down"}))
    assert stranger.get("/").content == (STATIC / "index.html").read_bytes()
    for path in ("/static/%2e%2e/guard.py", "/static/%2e%2e/api/streams"):
        assert stranger.get(path).status_code == 404


def test_no_websocket_opens_without_the_token(guarded, token):
    for path in paths():
        for protocols in (None, ["streamgsp"], ["streamgsp", f"bearer.{token[:-1]}"]):
            url = f"ws://127.0.0.1:{guarded.port}{path}?token={token}"
            with (
                pytest.raises(InvalidStatus, match="401"),
                connect(url, subprotocols=protocols, proxy=None),
            ):
                pass


def test_a_websocket_takes_the_token_and_does_not_echo_it(guarded, token):
    with websocket(guarded, NAME, subprotocols=[f"bearer.{token}", "streamgsp"]) as socket:
        assert json.loads(socket.recv(PATIENCE_S))["stream"] == NAME
        assert socket.subprotocol == "streamgsp"
        assert token not in str(socket.response.headers)


@pytest.mark.parametrize("has", ["no key", "a key of its own", "the server's key wrong"])
def test_zeromq_turns_strangers_away(guarded, keys, has):
    with zmq.Context() as context, context.socket(zmq.SUB) as socket:
        socket.linger = 0
        socket.subscribe("")
        if has == "a key of its own":
            socket.curve_serverkey = read_public_key(keys / "server.key")
            socket.curve_publickey, socket.curve_secretkey = zmq.curve_keypair()
        elif has == "the server's key wrong":
            socket.curve_serverkey = zmq.curve_keypair()[0]
            pair = read_key_pair(keys / "client.key_secret")
            socket.curve_publickey, socket.curve_secretkey = pair
        with socket.get_monitor_socket(zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED) as m:
            socket.connect(guarded.zmq)
            assert m.poll(1000 * PATIENCE_S)
            assert int.from_bytes(m.recv_multipart()[0][:2], "little") == zmq.EVENT_DISCONNECTED
            socket.disable_monitor()
        with subscribe(guarded.zmq, NAME, "gft", timeout=PATIENCE_S, keys=keys) as messages:
            assert next(messages)["gft"].shape[1] == 32
        assert not socket.poll(0)


def test_the_page_asks_for_the_token(guarded, token, page):
    page.goto(guarded.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    page.get_by_text("That token is wrong.").wait_for()
    assert NAME not in page.content()
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")
    page.get_by_role("link", name=NAME).click()
    page.get_by_role("status", name="Data").get_by_text("Live").wait_for()
    assert token not in page.url


def test_a_name_stays_text_in_topics_metrics_and_logs(guarded, keys):
    served = re.sub("[/\n\x9b]", "_", HOSTILE)
    with subscribe(guarded.zmq, served, "gft", timeout=PATIENCE_S, keys=keys) as messages:
        assert next(messages)["stream"] == served
    families = text_string_to_metric_families(guarded.http.get("/metrics").text)
    up = next(family for family in families if family.name == "streamgsp_stream_up")
    assert {sample.labels["stream"] for sample in up.samples} == {NAME, served}
    assert not re.search("^forged|\x9b", guarded.output, re.MULTILINE)


def test_it_listens_on_loopback_only(guarded):
    api = psutil.Process(guarded.child("api")["pid"])
    assert {c.laddr.ip for c in api.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    ("headers", "allowed"),
    [
        ({"host": "192.0.2.1:8000", "origin": "http://192.0.2.1:8000"}, True),
        ({"host": "EEG.lab.example"}, True),
        ({"host": "rebound.example", "origin": "http://rebound.example"}, False),
        ({"host": "192.0.2.1:8000", "origin": "http://192.0.2.1:9000"}, False),
        ({"host": "192.0.2.1:8000", "origin": "null"}, False),
    ],
)
def test_host_and_origin_are_checked_on_other_addresses_too(headers, allowed):
    guard = Guard(None, ServerConfig(host="0.0.0.0", names=["eeg.lab.example"]), "token")
    assert (guard._foreign(headers) is None) == allowed


@pytest.mark.parametrize("server", [{"host": "0.0.0.0"}, {"host": "::"}, {"names": ["a.example"]}])
def test_other_machines_need_keys(server):
    with pytest.raises(InputError, match="streamgsp keys DIR"):
        ServerConfig(**server).check()


def test_keys_are_private_and_never_overwritten(tmp_path):
    folder = tmp_path / "new"
    status, output = streamgsp("keys", folder)
    before = {path: path.read_bytes() for path in folder.rglob("*.key*")}, read_token(folder)
    assert status == 0
    assert before[1] not in output
    assert os.name != "posix" or not any(p.stat().st_mode & 0o077 for p in tmp_path.rglob("*"))
    with pytest.raises(InputError, match="already holds keys"):
        make_keys(folder)
    assert before == ({path: path.read_bytes() for path in before[0]}, read_token(folder))


@pytest.mark.parametrize("text", ["", "short", "x" * 40 + " y"])
def test_a_damaged_token_or_key_is_refused(tmp_path, text):
    (tmp_path / "token").write_text(text)
    (tmp_path / "server.key").write_text(f"public-key = {text}")
    with pytest.raises(InputError, match="streamgsp keys"):
        read_token(tmp_path)
    with pytest.raises(InputError, match="streamgsp keys"):
        subscribe("inproc://nowhere", keys=tmp_path)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on PATH")
def test_tls(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-out", certificate, "-keyout", key], check=True)
    trust = ssl.create_default_context(cafile=certificate)
    tls = "--certificate", certificate, "--certificate-key", key
    with Program("run", "--stream", unique("none"), "--port", 0, "--zmq-port", 0, *tls) as service:
        address = service.says(r"https://(\S+)/")[1]
        assert httpx.get(f"https://{address}/", verify=trust, trust_env=False).is_success
        with pytest.raises(httpx.TransportError):
            httpx.get(f"http://{address}/", trust_env=False)
        with connect(f"wss://{address}/ws/none", ssl=trust, proxy=None) as socket:
            assert socket.ping().wait(PATIENCE_S)


class TestLimits:
    @pytest.fixture(autouse=True)
    def memory_cap(self, guarded):
        api = psutil.Process(guarded.child("api")["pid"])
        if hasattr(api, "rlimit"):
            api.rlimit(psutil.RLIMIT_AS, (api.memory_info().vms + 2**27, psutil.RLIM_INFINITY))
        yield
        assert guarded.child("api")["pid"] == api.pid

    @pytest.mark.parametrize(
        ("body", "status", "words"),
        [
            (b" " * (2**16 + 1), 413, "at most 65536 bytes"),
            ([b"{}"], 413, "Content-Length"),
            (b"[" * 60_000, 422, "more than 32 deep"),
            ('{"a":'.encode("utf-16-le") * 5000, 422, "more than 32 deep"),
            (b'"' + b'\\"' * 30_000, 422, "no JSON object"),
            (b'{"sensor": "%s", "state": "bad"}' % (b"[" * 99), 422, "[[["),
            (b'{"sensor": "\\ud800", "state": "bad"}', 422, "not valid Unicode"),
        ],
        ids=["size", "chunked", "depth", "utf-16", "quotes", "text", "surrogate"],
    )
    def test_bodies(self, guarded, body, status, words):
        headers = {"content-type": "application/json"}
        reply = guarded.http.post(f"/api/streams/{NAME}/sensors", content=body, headers=headers)
        assert reply.status_code == status
        assert words in reply.json()["detail"]

    def test_websocket_clients(self, guarded, token):
        def client():
            return websocket(guarded, "none?topics=gft", subprotocols=[f"bearer.{token}"])

        with ExitStack() as clients:
            for _ in range(MAX_CLIENTS):
                clients.enter_context(client())
            with client() as extra, pytest.raises(ConnectionClosed, match=r"1013.*limit of 400"):
                extra.recv(PATIENCE_S)
        until(lambda: guarded.metric("websocket_clients") == 0)
