"""Stopping leaves nothing behind, and whatever dies comes back."""

import os
import signal
from pathlib import Path

import psutil
import pytest

from clients import websocket_client, zmq_client
from rig import Program, Sender, Service, unique, until
from streamgsp.description import Channel, Description
from streamgsp_simulators import simulate

EEG = simulate("eeg")
DEMO = ("demo", "--port", 0, "--zmq-port", 0)


def has_loaded(library):
    return lambda program: library in Path(f"/proc/{program.pid}/maps").read_text()


MOMENTS = {
    "importing": has_loaded("numpy"),
    "spawning": lambda program: len(psutil.Process(program.pid).children()) > 1,
    "taking a stream": lambda program: "taking eeg" in program.output,
}


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("moment", MOMENTS)
def test_ctrl_c_during_start_up(moment, send):
    with Program(*DEMO) as program:
        until(lambda: MOMENTS[moment](program))
        assert program.stop(send) in (0, -signal.SIGINT)


@pytest.mark.parametrize(
    ("kind", "send", "shape", "origin"),
    [("eeg", os.kill, (32,), "geometry"), ("mocap", os.killpg, (39, 3), "edges")],
)
def test_a_demo_gives_results_until_ctrl_c(kind, send, shape, origin):
    name = f"demo-{kind}"
    with Service("demo", kind) as service, websocket_client(service, name) as inbox:
        until(inbox.end)
        assert len(service.files()) == 2
        assert service.stop(send) == 0
    assert (inbox.of("gft")[0]["gft"].shape[1:], inbox.of("graph")[0]["origin"]) == (shape, origin)
    assert "ERROR" not in service.output


def test_closing_the_terminal():
    with Program(*DEMO) as program:
        until(lambda: len(program.files()) == 2)
        assert program.stop(os.killpg, signal.SIGHUP) == 0


def test_a_killed_supervisor_takes_its_children_along_and_the_next_run_clears_up():
    with Program(*DEMO) as killed:
        until(lambda: len(killed.files()) == 2)
        killed.process.kill()
        killed.wait()
        until(lambda: not killed.members())
    with Service("run", "--stream", unique("absent")):
        assert not killed.files()


@pytest.fixture(scope="module")
def amp():
    name = unique("amp")
    with Service("run", "--stream", name) as service, Sender(EEG.description, name=name) as sender:
        sender.feed(service, EEG.read(256))
        yield service, sender


def kill(service, role):
    child = service.child(role)
    os.kill(child["pid"], signal.SIGKILL)
    service.says(f"Process {child['process']!r} ended")
    return child["pid"]


def test_a_killed_slow_lane_comes_back_and_delivers(amp):
    service, sender = amp
    kill(service, "slow_lane")
    assert until(lambda: sender.feed(service, EEG.read(1024))["graph"] == "learned")
    assert service.child("slow_lane")["restarts"] == 1


def test_a_killed_api_comes_back_on_its_ports(amp):
    service, sender = amp
    with zmq_client(service, sender.name) as inbox:
        pid = kill(service, "api")
        until(lambda: sender.feed(service, EEG.read(16)) and inbox.end())
    assert service.child("api")["pid"] != pid
    assert service.child("processing")["restarts"] == 0


def test_a_source_that_ends_and_returns_resumes_with_a_gap(amp):
    service, sender = amp
    with zmq_client(service, sender.name) as inbox:
        sender.close()
        service.reaches(sender.name, state="lost")
        assert service.http.get("/health").status_code == 503
        index = len(sender.samples)
        sender.now += 3
        sender.open()
        sender.feed(service, EEG.read(256))
        (gap,) = until(lambda: inbox.events("gap"))
    assert (gap["index"], gap["samples"], gap["cause"]) == (index, 768, "source")
    assert "lost" in [event["state"] for event in inbox.events("state")]


def test_a_source_that_returns_with_other_channels_is_read_anew(amp):
    service, sender = amp
    sender.close()
    service.reaches(sender.name, state="lost")
    channels = Channel("O1"), Channel("O2")
    with Sender(Description(sender.name, "EEG", 128.0, channels)) as successor:
        successor.send(EEG.read(128)[:, :2])
        entry = service.reaches(sender.name, index=len(sender.samples) + 128)
    assert (entry["sensors"], entry["rate"]) == (["O1", "O2"], 128)
