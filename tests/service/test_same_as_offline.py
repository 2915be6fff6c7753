"""Clients receive what `Pipeline` gives offline for the same samples and journal."""

import os
import signal
from contextlib import ExitStack

import mne
import numpy as np
import pylsl
import pytest
from mne_lsl.player import PlayerLSL

from clients import assert_received, assert_same, every_client, websocket, zmq_client
from rig import PATIENCE_S, Program, Sender, Service, unique, until, write_config
from streamgsp import Pipeline, Status, Stream
from streamgsp.io.files import open_recording
from streamgsp.io.metadata import parse_description
from streamgsp_simulators import simulate

LOWPASS = {"command": "filter", "kind": "lowpass", "cutoff": 0.8}
NAMES = {key: unique(key) for key in ("eeglab", "c3d", "eeg", "mocap", "flood")}


@pytest.fixture(scope="module")
def service():
    with Service("run", *(f"--stream={name}" for name in NAMES.values())) as service:
        yield service


def offline(service, name, description, samples, stamps=None, config=None):
    pipeline = Pipeline(
        Stream.from_description(description), config, journal=service.get(name, "journal")
    )
    return pipeline.process(samples, stamps)


def graphs(out, **wanted):
    messages = (message for message in out.messages if message["topic"] == "graph")
    return [message for message in messages if wanted.items() <= message.items()]


def assert_spans_a_command_and_learning(out, command_index):
    assert graphs(out, index=command_index, filter={"kind": "lowpass", "cutoff": 0.8})
    assert graphs(out, origin="learned")


def test_two_recordings_replayed_at_once(service, data):
    pytest.importorskip("ezc3d")
    replays = {
        NAMES["eeglab"]: (data / "eeg/eeglab_data.set", "--speed", 35),
        NAMES["c3d"]: (data / "mocap/pyomeca_markers_analogs.c3d",),
    }
    recordings = {name: open_recording(file) for name, (file, *_) in replays.items()}
    with ExitStack() as stack:
        inboxes = {name: stack.enter_context(every_client(service, name)) for name in replays}
        # At this speed the ring holds two seconds, so silent senders get the workers ready.
        with ExitStack() as silent:
            for name, recording in recordings.items():
                silent.enter_context(Sender(recording.description, name=name))
            for name in replays:
                service.reaches(name, index=0)
        for name, arguments in replays.items():
            service.reaches(name, state="lost")
            stack.enter_context(Program("replay", *arguments, "--name", name, "--wait"))
        commanded = {}
        for name in reversed(replays):
            until(inboxes[name][0].end)
            commanded[name] = service.command(name, **LOWPASS)

        outputs = {}
        for name, recording in recordings.items():
            assert service.reaches(name, index=recording.length)["gaps"] == 0
            samples = recording.read(recording.length)
            outputs[name] = out = offline(service, name, recording.description, samples)
            assert 0 < commanded[name] < recording.length
            for inbox in inboxes[name]:
                assert_received(inbox, out)
    assert_spans_a_command_and_learning(outputs[NAMES["eeglab"]], commanded[NAMES["eeglab"]])
    assert (outputs[NAMES["c3d"]].status == Status.REPAIRED).any()


def test_a_recording_from_the_player_of_mne_lsl(data, tmp_path):
    name = unique("starstim")
    raw = mne.io.read_raw(data / "eeg/starstim32_500hz.nedf", preload=True, verbose="error")
    with PlayerLSL(raw, chunk_size=10, n_repeat=1, name=name):
        # The player waits for nobody, so a witness notes what it sent, and when.
        (found,) = pylsl.resolve_byprop("name", name, timeout=PATIENCE_S)
        witness = pylsl.StreamInlet(found, recover=False)
        description = parse_description(witness.info(PATIENCE_S).as_xml())
        witness.open_stream(PATIENCE_S)
        config = {"eeg": {"notch": 50, "reference": "average"}}
        file = write_config(tmp_path, streams=[{"name": name}], **config)
        with Service("run", file) as service, every_client(service, name) as inboxes:
            until(inboxes[0].end)
            commanded = service.command(name, **LOWPASS)
            service.reaches(name, graph="learned")
            count = service.stream(name)["index"] + 100
            until(lambda: inboxes[0].end() >= count)
            samples, stamps = witness.pull_chunk(0.2, raw.n_times, as_numpy=True)
            first = inboxes[0].of("gft")[0]
            start = np.abs(stamps - first["time"]).argmin() + 1 - len(first["gft"])
            sent = slice(start, start + count)
            out = offline(service, name, description, samples[sent], stamps[sent], config)
            for inbox in inboxes:
                assert_received(inbox, out)
    assert_spans_a_command_and_learning(out, commanded)
    assert out.signal.shape == (count, 32)
    assert 1 < np.median(np.abs(out.signal)) < 100  # the player sends volts


@pytest.mark.parametrize("kind", ["eeg", "mocap"])
def test_a_simulator_with_bad_values_a_gap_and_commands(service, kind):
    name, recording = NAMES[kind], simulate(kind)
    rate = round(recording.description.rate)
    samples = recording.read(60 * rate) + (20_000 if kind == "eeg" else 0)
    samples[rate : rate + 20, 3], samples[rate + 40, 7], samples[rate + 60] = np.nan, np.inf, np.nan
    seconds = iter(np.split(samples, 60))
    with every_client(service, name) as inboxes, Sender(recording.description, name=name) as sender:
        sensor = service.reaches(name, index=0)["sensors"][5]
        for chunk in (next(seconds), samples[:0], next(seconds)):
            sender.send(chunk)
        sender.now += 0.5
        sender.feed(service, next(seconds))
        assert service.command(name, **LOWPASS) == 3 * rate
        sender.feed(service, next(seconds))
        assert service.command(name, command="mark", sensor=sensor, state="bad") == 4 * rate
        while sender.feed(service, np.vstack([next(seconds), next(seconds)]))["graph"] != "learned":
            pass

        out = offline(service, name, sender.description, sender.samples, sender.stamps)
        for inbox in inboxes:
            assert_received(inbox, out)
            (gap,) = inbox.events("gap")
            assert (gap["index"], gap["samples"], gap["cause"]) == (2 * rate, rate // 2, "source")
            assert inbox.of("gft")[-1]["time"] == pytest.approx(sender.stamps[-1], abs=1e-6)
    assert_spans_a_command_and_learning(out, 3 * rate)
    assert np.isfinite(out.signal[3 * rate :]).all()
    assert np.isfinite(out.gft[3 * rate :]).all()
    assert (out.status[4 * rate :, 5] == Status.REPAIRED).all()


def test_a_stalled_websocket_client_harms_no_other(service):
    name, recording = NAMES["flood"], simulate("eeg")
    with (
        websocket(service, name, max_queue=1) as stalled,
        every_client(service, name) as inboxes,
        Sender(recording.description, name=name) as sender,
    ):
        service.reaches(name, index=0)
        for chunk in np.split(recording.read(50 * 256), 10):
            sender.feed(service, chunk)
        out = offline(service, name, sender.description, sender.samples, sender.stamps)
        for inbox in inboxes:
            assert_received(inbox, out)
        assert sum(map(len, inboxes[1].payloads)) > 2e7  # far more than sockets can hold
        assert stalled.recv(PATIENCE_S)


def test_a_worker_that_is_overtaken_and_then_killed_still_agrees():
    recording = simulate("eeg")
    samples, name = recording.read(90 * 256), unique("amp")
    with (
        Service("run", "--stream", name) as service,
        zmq_client(service, name) as inbox,
        Sender(recording.description, name=name) as sender,
    ):
        sender.feed(service, samples[:2560])
        service.command(name, **LOWPASS)
        sender.feed(service, samples[2560:2816])
        os.kill(worker := service.child("processing")["pid"], signal.SIGSTOP)
        for chunk in np.split(samples[2816:22016], 3):
            sender.send(chunk)
            service.reaches(name, samples=len(sender.samples))
        os.kill(worker, signal.SIGCONT)
        before = sender.feed(service, samples[22016:22528])
        until(lambda: inbox.end("filtered") == 22528)
        os.kill(worker, signal.SIGKILL)
        after = sender.feed(service, samples[22528:])
        until(lambda: inbox.end("filtered") == len(samples))
        out = offline(service, name, sender.description, sender.samples, sender.stamps)
        assert service.child("processing")["restarts"] == 1

    assert (after["graph"], after["filter"]) == (before["graph"], before["filter"])
    assert [event["index"] for event in inbox.events("restart")] == [22528]
    (gap,) = inbox.events("gap")
    assert (gap["cause"], gap["index"]) == ("overrun", 2816)
    received = np.concatenate([message["filtered"] for message in inbox.of("filtered")])
    assert len(received) + gap["samples"] == len(samples)
    assert_same(received, out.filtered[out.model >= 0])
