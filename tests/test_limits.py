"""Hostile configurations are refused, and a stalled WebSocket holds a bounded amount."""

import asyncio
import subprocess
import sys
from unittest.mock import Mock

import pytest

from streamgsp import InputError, Pipeline, Stream
from streamgsp.config import Config
from streamgsp_services.api import connection
from streamgsp_services.api.connection import QUEUE_BYTES, Connection

LOAD_UNDER_A_CAP = """
import resource, sys, psutil
from streamgsp.config import Config
from streamgsp.errors import InputError

resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 2**27,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
for path in sys.argv[1:]:
    try:
        Config.load(path)
    except InputError as error:
        print(error)
"""


def chain(first, link, length):
    """Each anchor is made of the one before."""
    links = (f"a{n + 1}: &a{n + 1} {link.replace('*', f'*a{n}')}" for n in range(length))
    return "\n".join([f"a0: &a0 {first}", *links])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_a_configuration_past_a_limit_is_refused_under_a_memory_cap(tmp_path):
    cases = {
        "#" * 1_000_001: "over 1 MB",
        "[" * 900_000: "more than 32 deep",
        chain("x", "[*]", 40): "more than 32 deep",
        chain("x", "[*, *, *, *, *, *, *, *, *, *]", 12): "over 50000 values",
        chain("{k: v}", "{<<: [*, *, *, *]}", 14): "over 50000 values",
        chain("x" * 100_000, "[*, *, *, *, *, *, *, *, *, *]", 3): "or 1 MB",
        "streams: &a [*a]": "within itself",
    }
    paths = [tmp_path / f"{number}.yaml" for number in range(len(cases))]
    for path, text in zip(paths, cases, strict=True):
        path.write_text(text)
    command = [sys.executable, "-c", LOAD_UNDER_A_CAP, *paths, "/dev/zero"]
    lines = subprocess.check_output(command, text=True).splitlines()
    for line, words in zip(lines, [*cases.values(), "over 1 MB"], strict=True):
        assert words in line


def test_a_method_that_would_block_the_slow_lane_is_refused():
    config = {"graph": {"method": "fgl3sr"}}
    assert len(Pipeline(Stream.eeg(160, 256), config).sensors) == 160
    with pytest.raises(InputError, match="160 sensors at most, but stream 'eeg' has 161"):
        Pipeline(Stream.eeg(161, 256), config)


def test_ordinary_aliases_work(tmp_path):
    path = tmp_path / "config.yaml"
    path.write_text("streams:\n- &a {name: a, labels: [Fz, Cz]}\n- {<<: *a, name: b}")
    assert Config.load(path).streams[1].labels == ("Fz", "Cz")


def open_connection():
    client = Connection(Mock(ws_max_size=1), Mock(), {})
    client.transport = Mock(**{"is_closing.return_value": False})
    client.release()
    return client


def test_a_stalled_websocket_keeps_only_its_newest_frames():
    async def stall():
        client, frames = open_connection(), [bytes([n]) * (QUEUE_BYTES // 4) for n in range(9)]
        client.pause_writing()
        for frame in frames:
            client.post(frame)
            await asyncio.sleep(0)
        client.resume_writing()
        await asyncio.sleep(0)
        assert client.transport.write.call_args.args[0] == b"".join(frames[-4:])

    asyncio.run(stall())


def test_a_stalled_websocket_is_dropped(monkeypatch):
    async def stall():
        client, dropped = open_connection(), asyncio.Event()
        client.transport.abort = dropped.set
        client.pause_writing()
        await asyncio.wait_for(dropped.wait(), 10)

    monkeypatch.setattr(connection, "STALLED_S", 0)
    asyncio.run(stall())
