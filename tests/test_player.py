import math
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from dataclasses import replace
from threading import Thread
from time import sleep
from types import SimpleNamespace
from uuid import uuid4

import numpy as np
import pylsl
import pytest
from msgspec import structs
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files import Recording
from streamgsp_simulators import player
from streamgsp_simulators.player import play

RATE = 500.0
COUNTER = np.arange(200.0)[:, None] + 2**30


class Enough(Exception):
    """Ends a looping player."""


def counter(events=(), blocks=lambda: [COUNTER]):
    channels = (Channel("count", "Trigger"),)
    description = Description(f"counter-{uuid4()}", "EEG", RATE, channels, "float64")
    return Recording(description, blocks, len(COUNTER), events)


def start(*recordings, **options):
    ending = Future()

    def run():
        try:
            ending.set_result(play(*recordings, wait=True, **options))
        except Exception as error:
            ending.set_exception(error)

    Thread(target=run, daemon=True).start()
    return ending


def find(name):
    (info,) = pylsl.resolve_byprop("name", name, timeout=10)
    return info


def connect(name):
    inlet = pylsl.StreamInlet(find(name), recover=False)
    inlet.open_stream(5)
    return inlet


def receive(inlet, n):
    """Values, stamps and times of arrival."""
    rows = []
    for _ in range(n):
        (value,), stamp = inlet.pull_sample(timeout=5)
        rows.append((value, stamp, pylsl.local_clock()))
    return map(np.array, zip(*rows, strict=True))


def test_every_sample_arrives_and_none_before_its_stamp():
    name = f"renamed-{uuid4()}"
    ending = start(counter(), name=name)
    find(name)
    unwanted_until = pylsl.local_clock()
    inlet = connect(name)
    info = inlet.info(5)

    values, stamps, arrivals = receive(inlet, 200)

    assert (info.type(), info.nominal_srate(), info.get_channel_labels()) == ("EEG", 500, ["count"])
    assert_array_equal(values, COUNTER[:, 0])
    assert_allclose(np.diff(stamps), 1 / RATE, atol=1e-8)
    assert np.all(arrivals >= stamps)
    assert stamps[0] >= unwanted_until
    assert not pylsl.resolve_byprop("name", f"{name}-events", timeout=0.3)
    assert ending.result(timeout=5) is None


def test_loop_keeps_the_stamps_even_and_each_event_on_its_sample(monkeypatch):
    pauses = []  # as asked for, so that a busy machine cannot lengthen them
    monkeypatch.setattr(
        player, "time", SimpleNamespace(sleep=lambda s: sleep(s) or pauses.append(s))
    )
    events = sorted((number % 200, f"événement {number}") for number in range(1500))
    passes, received = iter(range(3)), Future()

    def blocks():
        if next(passes, None) is None:
            raise received.result(timeout=10)
        return [COUNTER]

    recording = counter(events, blocks)
    ending = start(recording, speed=3.3, loop=True)
    event_inlet = connect(f"{recording.description.name}-events")
    values, stamps, arrivals = receive(connect(recording.description.name), 600)
    texts, event_stamps, _ = receive(event_inlet, 4500)

    assert event_inlet.info(5).type() == "Markers"
    assert event_inlet.samples_available() == 0
    received.set_result(Enough())
    assert isinstance(ending.exception(timeout=5), Enough)
    assert_array_equal(values, np.tile(COUNTER[:, 0], 3))
    assert_allclose(np.diff(stamps), 1 / RATE, atol=1e-8)
    assert arrivals[-1] - stamps[0] >= 599 / RATE / 3.3
    assert sum(pauses) <= player.SETTLE_S + 620 / RATE / 3.3
    assert texts.tolist() == [text for _, text in events] * 3
    rows = [200 * lap + index for lap in range(3) for index, _ in events]
    assert_array_equal(event_stamps, stamps[rows])


def test_events_that_nobody_wants_do_not_hold_up_the_samples():
    recording = counter([(0, "start")])
    ending = start(recording, speed=1e9)
    values, _, _ = receive(connect(recording.description.name), 200)
    assert_array_equal(values, COUNTER[:, 0])
    ending.result(timeout=5)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_the_wait_for_a_consumer():
    name = f"waiting-{uuid4()}"
    code = (
        "import signal; from streamgsp_simulators import eeg, player;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"player.play(eeg.simulate_eeg({name!r}), wait=True)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE) as player:
        try:
            find(name)
            interrupted = time.monotonic()
            player.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in player.communicate(timeout=5)[1]
            assert time.monotonic() - interrupted < 2
        finally:
            player.kill()


@pytest.mark.parametrize("speed", [0, -1, math.inf, math.nan])
def test_unusable_speed_is_refused(speed):
    with pytest.raises(InputError, match="finite number above 0"):
        play(counter(), speed=speed)


def test_empty_name_is_refused():
    with pytest.raises(InputError, match="name is empty"):
        play(counter(), name="")


def test_streams_of_a_file_go_out_in_step_and_a_changed_source_returns_under_its_name():
    amp = replace(counter(), stamps=50 + np.arange(200) / RATE)
    name = amp.description.name
    faster = structs.replace(amp.description, rate=2 * RATE)
    again = replace(amp, description=faster, stamps=51 + np.arange(200) / faster.rate)
    cues = Description(f"{name}-cues", "Markers", 0.0, (Channel(),), "string")
    ending = start(
        amp, again, Recording(cues, lambda: [np.array([["go"]])], 1, (), amp.stamps[7:8])
    )

    cue_inlet = connect(cues.name)
    _, stamps, _ = receive(connect(name), 200)
    texts, cue_stamps, _ = receive(cue_inlet, 1)
    assert pylsl.resolve_bypred(f"name='{name}' and nominal_srate={2 * RATE:g}", timeout=10)
    values, later_stamps, _ = receive(connect(name), 200)

    assert (texts[0], cue_stamps[0]) == ("go", stamps[7])
    assert_array_equal(values, COUNTER[:, 0])
    assert later_stamps[0] - stamps[0] == pytest.approx(1)
    ending.result(timeout=5)
