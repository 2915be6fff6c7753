"""Streams and helpers that the library's tests share."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp import Stream
from streamgsp.io.files import open_recording
from streamgsp_simulators import simulate

CLASSIFIER = Path(__file__).parent / "samples/classifier-1.json"
"""Trained to tell simulated EEG with strong alpha from that without."""
FIELDS = ("signal", "status", "error_bound", "gft", "smoothness", "filtered", "coverage", "model")


@cache
def _simulated(kind, seconds):
    recording = simulate(kind)
    stream = Stream.from_description(recording.description)
    return stream, recording.read(round(seconds * stream.rate)).astype(float)


def eeg(seconds):
    stream, samples = _simulated("eeg", seconds)
    return stream, samples.copy()


def with_ecg(seconds):
    """Beats reach the head 10 samples after the last column, as a gradient from left to right."""
    stream, samples = eeg(seconds)
    phase = np.arange(-10, len(samples)) / stream.rate * 1.13 % 1
    heart = 900 * np.exp(-(((phase - 0.5) / 0.02) ** 2))
    samples += np.outer(heart[:-10], stream.positions[:, 0] / 900)
    return Stream.eeg([*stream.sensors, "ECG"], stream.rate), np.c_[samples, heart[10:]]


def markers(seconds):
    stream, samples = _simulated("mocap", seconds)
    return stream, samples.reshape(len(samples), -1, 3).copy()


def recorded(path):
    """A file's sensors alone, in microvolts or millimetres."""
    recording = open_recording(path)
    stream = Stream.from_description(recording.description)
    samples = recording.read(recording.length)[:, stream.columns] * stream.scales[:, None]
    if stream.kind == "eeg":
        return Stream.eeg(stream.sensors, stream.rate), samples[..., 0]
    return Stream.markers(stream.sensors, stream.rate), samples


def events(messages, name):
    return [m for m in messages if m["topic"] == "events" and m["event"] == name]


def of_topic(messages, topic):
    return [m for m in messages if m["topic"] == topic]


def graphs(messages):
    return of_topic(messages, "graph")


def joined(outputs):
    fields = {name: np.concatenate([getattr(out, name) for out in outputs]) for name in FIELDS}
    for topic, names in outputs[-1].topics.items():
        parts = [out.topics[topic] for out in outputs if out.topics[topic]]
        fields |= {f"{topic}.{name}": np.concatenate([p[name] for p in parts]) for name in names}
    return fields | {"messages": [m for out in outputs for m in out.messages]}


def assert_same(got, expected, until=None):
    """Two results of `joined`, up to an index."""
    for name in expected.keys() - {"messages"}:
        if expected[name].dtype.kind != "f":
            assert_array_equal(got[name][:until], expected[name][:until], err_msg=name)
            continue
        scale = np.nanmax(np.abs(expected[name]))
        assert_allclose(got[name][:until], expected[name][:until], atol=1e-6 * scale, err_msg=name)
    ours, theirs = (
        [m for m in result["messages"] if until is None or m["index"] < until]
        for result in (got, expected)
    )
    assert [(m["topic"], m["index"]) for m in ours] == [(m["topic"], m["index"]) for m in theirs]
    for a, b in zip(ours, theirs, strict=True):
        _assert_alike(a, b, a["topic"])


def _assert_alike(got, expected, name):
    if isinstance(got, dict):
        assert got.keys() == expected.keys()
        for key, value in got.items():
            _assert_alike(value, expected[key], key)
    elif isinstance(got, list) and got and isinstance(got[0], dict):
        for pair in zip(got, expected, strict=True):
            _assert_alike(*pair, name)
    elif isinstance(got, np.ndarray | float):
        assert_allclose(got, expected, atol=1e-6, rtol=1e-6, err_msg=name)
    else:
        assert_array_equal(got, expected)
