"""What users have stored opens whole, and a file that is cut or damaged gives no wrong value."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
import pyxdf
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp import InputError, Pipeline, Status, Stream
from streamgsp.io import private
from streamgsp.io.profile import read_profile, with_profile
from streamgsp.io.spool import Spool, read_spool
from streamgsp.io.xdf.recorded import RecordedFile
from streamgsp.rerun import rerun

SAMPLES = Path(__file__).with_name("samples")
RECORDING, PROFILE = SAMPLES / "recording-v1.xdf", SAMPLES / "profile-v1.profile"
LABELS = ["Fz", "C3", "C4", "Pz"]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("stored") / "file"


def eeg_in(path):
    file = RecordedFile(path)
    tracks = [track for track in file.tracks.values() if track.name == "amp"]
    chunks = [samples for track in tracks for samples, _ in file.samples(track)]
    return np.concatenate([np.empty((0, 4)), *chunks])


def test_a_recording_of_format_1_gives_its_samples_notes_and_live_results():
    streams = {stream["info"]["name"][0]: stream for stream in pyxdf.load_xdf(RECORDING)[0]}
    assert streams["amp"]["time_series"].shape == (800, 4)
    assert_array_equal(eeg_in(RECORDING), streams["amp"]["time_series"])
    assert streams["streamgsp-notes"]["time_series"] == [["incision"]]

    outputs = [piece.output for piece in rerun(RECORDING)]
    live = np.load(SAMPLES / "recording-v1-smoothness.npy")
    assert_allclose(np.concatenate([out.smoothness for out in outputs]), live, 1e-3, 1e-6)
    assert outputs[-1].status[-1].tolist() == [0, Status.REPAIRED, 0, 0]


def test_a_profile_of_format_1_gives_its_graph_and_models():
    pipeline, profile = Pipeline(Stream.eeg(LABELS, 100.0)), read_profile(PROFILE)
    pipeline.resume(0, 0, with_profile(pipeline.memory(), profile))
    assert pipeline.describe_graph()["origin"] == "learned"
    assert_array_equal(pipeline.graph.weights, profile["graph"]["weights"])
    assert pipeline.memory()["stages"]["EegRepair"]["known"].all()


@given(st.floats(0, 1))
def test_a_recording_that_is_cut_gives_its_first_samples(scratch, share):
    content = RECORDING.read_bytes()
    scratch.write_bytes(content[: round(share * len(content))])
    samples = eeg_in(scratch)
    assert_array_equal(samples, eeg_in(RECORDING)[: len(samples)])
    if RecordedFile(scratch).about:
        assert sum(len(piece.output.gft) for piece in rerun(scratch)) <= len(samples)


@given(st.floats(0, 1), st.binary(min_size=1, max_size=9))
def test_a_damaged_recording_is_read_or_refused(scratch, share, junk):
    content = bytearray(RECORDING.read_bytes())
    at = round(share * len(content))
    content[at : at + len(junk)] = junk
    scratch.write_bytes(content)
    with suppress(InputError):
        assert sum(len(piece.output.gft) for piece in rerun(scratch)) <= 800


@given(st.floats(0, 0.999), st.booleans())
def test_a_profile_that_is_cut_or_damaged_is_refused(scratch, share, cut):
    content = bytearray(PROFILE.read_bytes())
    content[at := int(share * len(content))] ^= 0x10
    scratch.write_bytes(content[:at] if cut else content)
    with pytest.raises(InputError):
        read_profile(scratch)


@given(st.lists(st.text(), max_size=5), st.integers(0, 40))
def test_a_spool_goes_on_after_its_last_whole_line(scratch, texts, cut):
    scratch.write_bytes(b"")
    Spool(scratch).append(texts)
    scratch.write_bytes(content := scratch.read_bytes()[:cut])
    Spool(scratch).append(["next"])
    assert [line for _, line in read_spool(scratch)] == [*texts[: content.count(b"\n")], "next"]


@given(st.text(st.characters(codec="utf-8"), min_size=1, max_size=200))
def test_any_text_names_a_new_file_inside_the_folder(scratch, text):
    first, second = (private.create(scratch.parent, [text], ".xdf") for _ in range(2))
    assert first != second
    assert first.resolve().parent == scratch.parent.resolve()
