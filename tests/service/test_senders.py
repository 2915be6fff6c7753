"""Senders as they come, usable or not, all into one service."""

import time
from contextlib import ExitStack

import numpy as np
import pytest
from msgspec.structs import replace

from clients import assert_same, zmq_client
from rig import Sender, Service, streamgsp, unique, until, write_config
from streamgsp import Pipeline, Stream
from streamgsp.description import Channel, Description
from streamgsp.io import lsl
from streamgsp_simulators import simulate

BODY, SCALP = simulate("mocap"), simulate("eeg").read(256)
LABELS = ["Fp1", "Fp2", "O1", "O2"]


def eeg(name, labels=LABELS, unit="uV", rate=256.0, **fields):
    channels = tuple(Channel(label, unit=unit) for label in labels)
    return Description(unique(name), "EEG", rate, channels, **fields)


IN_METRES = tuple(replace(channel, unit="meters") for channel in BODY.description.channels)
SENDERS = {
    "qualisys": Description(unique("qualisys"), "Mocap", 0.0, IN_METRES),
    "bare": eeg("bare", [""] * 4, unit="", dtype="int16"),
    "muse": eeg("muse", ["Cz"]),
    "corrected": eeg("corrected", "abcd", unit="counts", rate=50.0, dtype="int32"),
    "counts": eeg("counts", unit="counts"),
    "slow": eeg("slow", rate=64.0),
    "twin": (twin := eeg("twin", source_id="left")),
    "other twin": replace(twin, source_id="right"),
}
ALIAS = unique("bench")
CORRECTIONS = {
    "alias": ALIAS,
    "labels": LABELS,
    "unit": "mV",
    "rate": 256,
    "channels": ["O2", "Fp1"],
    "montage": "biosemi32",
    "eeg": {"band": None},
    "repair": {"detect": False},
}


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    entries = [
        {"name": description.name} | (CORRECTIONS if key == "corrected" else {})
        for key, description in SENDERS.items()
    ]
    return write_config(tmp_path_factory.mktemp("senders"), streams=entries)


@pytest.fixture(scope="module")
def senders():
    options = {
        "qualisys": {"rate": 100},
        "muse": {"epoch": time.time()},
        "corrected": {"rate": 256},
    }
    with ExitStack() as stack:
        yield {
            key: stack.enter_context(Sender(description, **options.get(key, {})))
            for key, description in SENDERS.items()
        }


@pytest.fixture(scope="module")
def service(config, senders):
    with Service("run", config) as service:
        yield service


def received(service, sender, samples, name=None):
    """The stream's entry, and the `signal` messages for these samples."""
    with zmq_client(service, name or sender.name) as inbox:
        # Once a note has come, the worker knows of the subscription. One that has yet to measure
        # its rate learns of it when it connects.
        if sender.description.rate:
            until(lambda: service.http.post("/api/notes", json={"text": "?"}) and inbox.payloads)
        entry = sender.feed(service, samples, name)
        until(lambda: inbox.end() == len(sender.samples))
    return entry, inbox.of("signal")


def joined(messages):
    return np.concatenate([message["signal"] for message in messages])


def test_markers_in_metres_with_no_nominal_rate(service, senders):
    millimetres = BODY.read(200)
    entry, messages = received(service, senders["qualisys"], millimetres / 1000)
    assert entry["rate"] == 100
    assert_same(joined(messages), millimetres.reshape(200, 39, 3))


def test_integers_with_no_metadata(service, senders):
    samples = SCALP[:, :4].astype(np.int16)
    entry, messages = received(service, senders["bare"], samples)
    assert entry["sensors"] == ["ch1", "ch2", "ch3", "ch4"]
    assert_same(joined(messages), Pipeline(Stream.eeg(4, 256)).process(samples).signal)


def test_one_channel_with_unix_time_stamps(service, senders):
    senders["muse"].now = time.time() - 1
    began = lsl.clock()
    entry, messages = received(service, senders["muse"], SCALP[:, :1])
    assert joined(messages).shape == (256, 1)
    assert entry["gaps"] == 0
    assert began < messages[-1]["time"] < lsl.clock() + 1


def test_an_alias_and_corrections(service, senders):
    samples = SCALP[:, :4].astype(np.int32)
    entry, messages = received(service, senders["corrected"], samples, ALIAS)
    assert (entry["sensors"], entry["rate"]) == (["O2", "Fp1"], 256)
    assert_same(joined(messages), 1000.0 * samples[:, [3, 0]])


@pytest.mark.parametrize(
    ("key", "cause", "remedy"),
    [
        ("counts", "'counts'", "`unit`"),
        ("slow", "eeg.band reaches 40 Hz", "below the Nyquist rate of 32 Hz"),
        ("twin", "More than one stream is named", "`source_id`, with an `alias`"),
    ],
)
def test_an_unusable_stream_is_explained_and_stops_no_other(service, senders, key, cause, remedy):
    name = senders[key].name
    reason = service.reaches(name, state="refused")["reason"]
    assert cause in reason
    assert remedy in reason
    until(lambda: reason in service.output)
    assert service.output.count(reason) == 1
    assert service.http.get(f"/api/streams/{name}/graph").status_code == 409
    assert any(reason in problem for problem in service.http.get("/health").json()["problems"])
    assert senders["bare"].feed(service, SCALP[:, :4])["gaps"] == 0


def test_streams_says_what_it_would_make_of_each(config, senders):
    with Sender(eeg("Zoë")) as bystander:
        status, output = streamgsp("streams", config, env={"PYTHONIOENCODING": "ascii"})
    paragraphs = {text.partition("\n")[0]: text for text in output.split("\n\n")}
    assert status == 0
    assert "Left alone. It is not selected." in paragraphs[bystander.name.replace("ë", r"\xeb")]
    for key, words in {
        "qualisys": "39 markers",
        "corrected": f"Taken as {ALIAS!r}, with 2 electrodes: O2, Fp1",
        "counts": "Refused.",
        "slow": "Refused. eeg.band",
        "twin": "Refused. More than one",
    }.items():
        assert words in paragraphs[senders[key].name]


def test_a_refusal_ends_when_its_sender_does(service, senders):
    sender = senders["counts"]
    service.reaches(sender.name, state="refused")
    sender.close()
    assert until(lambda: service.http.get(f"/api/streams/{sender.name}").status_code == 404)
