import os
import re
import socket
from pathlib import Path

import mne
import numpy as np
import pytest

from clients import zmq_client
from rig import Program, Service, streamgsp, unique, until, write_config
from streamgsp import Graph
from streamgsp_simulators import simulate


def assert_explained(result, *words):
    status, output = result
    assert status == 1
    # The log, whose lines begin with the time, may tell of other programs' streams.
    (message,) = (line for line in output.splitlines() if not line[:1].isdigit())
    assert message.startswith("Error: ")
    assert all(word in message for word in words), message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("eeg: {bnad: [1, 40]}", ["'bnad' is not a key", "Did you mean 'band'?"]),
        ("graph: {memory: long}", ["graph.memory is 'long'", "should be a number"]),
        ("graph: {file: absent.json}", ["absent.json", "Check the path"]),
        ("streams: [{montage: biosemi6}]", ["'biosemi6'", "Did you mean"]),
    ],
)
def test_a_wrong_configuration(tmp_path, text, words):
    (file := tmp_path / "config.yaml").write_text(text)
    assert_explained(streamgsp("run", file, "--port", 0, "--zmq-port", 0), *words)


@pytest.mark.parametrize("command", ["run", "replay"])
def test_an_absent_file(tmp_path, command):
    assert_explained(streamgsp(command, tmp_path / "absent.edf"), "absent.edf", "Check the path")


def test_a_damaged_recording(tmp_path):
    (file := tmp_path / "damaged.edf").write_bytes(bytes(range(256)) * 8)
    assert_explained(streamgsp("learn", file, "--out", tmp_path / "graph.json"), "Cannot read")
    assert list(tmp_path.iterdir()) == [file]


def test_learning_overwrites_nothing_but_a_graph(tmp_path):
    (notes := tmp_path / "notes.txt").write_text("precious")
    assert_explained(streamgsp("learn", "a.edf", "--out", notes), "Choose another --out")
    assert notes.read_text() == "precious"


@pytest.mark.parametrize(("taken", "free"), [("--port", "--zmq-port"), ("--zmq-port", "--port")])
def test_a_taken_port(taken, free):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        with Program("run", "--stream", unique("absent"), taken, port, free, 0) as program:
            assert_explained((program.wait(), program.output), f"port {port}", f"with {taken}.")
    assert not program.files()


def test_streams_says_what_to_check_when_it_finds_nothing(tmp_path):
    # Streams of another LSL session are invisible, whatever else runs on this machine.
    # The key is replaced: one given twice makes liblsl drop the whole file, and multicast.
    confined = Path(os.environ["LSLAPICFG"]).read_text()
    (file := tmp_path / "lsl.cfg").write_text(
        re.sub("SessionID = .*", f"SessionID = {unique('empty')}", confined)
    )
    status, output = streamgsp("streams", env={"LSLAPICFG": str(file)})
    assert status == 0
    assert output.startswith("No LSL stream was found. Check that the sender is running")


def test_a_graph_learned_from_a_file_can_be_frozen(tmp_path):
    recording, name = simulate("eeg"), unique("amp")
    labels = [channel.label for channel in recording.description.channels]
    volts = 1e-6 * recording.read(20 * 256).T
    raw = mne.io.RawArray(volts, mne.create_info(labels, 256, "eeg"), verbose="error")
    raw.save(file := tmp_path / "rest_raw.fif", verbose="error")
    status, output = streamgsp("learn", file, "--out", tmp_path / "graph.json")
    assert (status, "Saved a graph of 32 sensors, learned from 20 s" in output) == (0, True)

    graph = {"file": "graph.json", "frozen": True}
    with (
        Service("run", write_config(tmp_path, graph=graph), "--stream", name) as service,
        zmq_client(service, name) as inbox,
        Program("simulate", "eeg", "--name", name, "--seed", 1, "--speed", 10) as simulator,
    ):
        until(lambda: sum(len(message["gft"]) for message in inbox.of("gft")) > 15 * 256)
        simulator.stop()
    (announced,) = inbox.of("graph")
    assert announced["origin"] == "file"
    np.testing.assert_allclose(announced["basis"], Graph.load(tmp_path / "graph.json").basis)
    assert {message["model"] for message in inbox.of("gft")} == {0}
