import struct
import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp.errors import InputError
from streamgsp.io.files import open_recording, open_recordings
from streamgsp.io.files.timeline import LONGEST_PAUSE_S, Timeline
from streamgsp.io.metadata import DTYPES
from streamgsp.io.xdf.chunks import MAGIC, Tag, counted, framed

SECOND = np.arange(100) / 100


def stream(number, name, stamps, type="EEG", rate=100, width=1, offset=0.0):
    """Its samples count upwards, as numbers for EEG and otherwise as text."""
    key, is_text = struct.pack("<I", number), type != "EEG"
    header = (
        f"<info><name>{name}</name><type>{type}</type><channel_count>{width}</channel_count>"
        f"<nominal_srate>{rate}</nominal_srate>"
        f"<channel_format>{'string' if is_text else 'float32'}</channel_format></info>"
    )
    samples = [
        struct.pack("<Bd", 8, stamp)
        + width * (counted(len(str(n))) + str(n).encode() if is_text else struct.pack("<f", n))
        for n, stamp in enumerate(stamps)
    ]
    parts = [samples[n : n + 10] for n in range(0, len(samples), 10)]
    return b"".join(
        [
            framed(Tag.STREAM_HEADER, key + header.encode()),
            framed(Tag.CLOCK_OFFSET, key + struct.pack("<dd", 0, offset)),
            *(framed(Tag.SAMPLES, key + counted(len(part)) + b"".join(part)) for part in parts),
        ]
    )


@pytest.fixture(scope="module")
def xdf(tmp_path_factory):
    path = tmp_path_factory.mktemp("xdf") / "take.xdf"

    def write(*streams):
        path.write_bytes(MAGIC + b"".join(streams))
        return path

    return write


def pieces(path, start_s=0.0):
    return list(Timeline(open_recordings(path), start_s).pieces(0.05))


def test_streams_share_one_clock_and_empty_ones_and_the_journal_are_left_out(xdf):
    path = xdf(
        stream(1, "cues", [900.25, 900.5], "Markers", rate=10_000, offset=-890),
        stream(2, "silent", [], "Markers"),
        stream(3, "journal", [10], "streamgsp-journal"),
        stream(4, "amp", 10 + SECOND),
    )
    amp, cues = open_recordings(path)
    assert (amp.description.name, cues.description.rate) == ("amp", 0)
    assert cues.read(9).tolist() == [["0"], ["1"]]
    sent = pieces(path, start_s=0.3)
    assert [p.due_s for p in sent] == sorted(p.due_s for p in sent)
    assert sent[0].samples[0, 0] == 30
    (cue,) = (p for p in sent if p.description.name == "cues")
    assert_allclose([cue.due_s, *cue.stamps], 0.2)


@given(st.lists(st.booleans(), min_size=1, max_size=30), st.sampled_from(["int16", "double64"]))
def test_any_sample_may_leave_out_its_stamp(xdf, stamped, format):
    header = stream(1, "amp", [], width=3).replace(b">float32<", f">{format}<".encode())
    header = framed(Tag.STREAM_HEADER, header[7 : header.index(b"</info>") + 7])
    values = np.arange(3 * len(stamped), dtype=DTYPES[format]).reshape(-1, 3)
    samples = [
        (struct.pack("<Bd", 8, n / 100) if has_stamp else b"\0") + row.tobytes()
        for n, (has_stamp, row) in enumerate(zip(stamped, values, strict=True))
    ]
    content = struct.pack("<IBB", 1, 1, len(samples)) + b"".join(samples)
    assert_array_equal(open_recording(xdf(header, framed(Tag.SAMPLES, content))).read(99), values)


def test_numbers_stay_on_disk_and_a_file_that_shrinks_says_so(xdf):
    path = xdf(stream(1, "amp", np.arange(4000) / 100, width=512))
    open_recording(path)  # for its imports
    tracemalloc.start()
    recording = open_recording(path)
    assert sum(chunk[:, -1].sum(dtype=float) for chunk in recording.chunks(10)) == sum(range(4000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 8
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(InputError, match="damaged or has changed"):
        recording.read(4000)


def test_streams_of_one_name_follow_each_other_unless_they_overlap(xdf):
    two_seconds = np.arange(200) / 100
    path = xdf(
        stream(1, "amp", two_seconds),
        stream(2, "amp", two_seconds),
        stream(3, "amp", 3 + SECOND),
        stream(4, "amp", 5 + SECOND, width=2),
    )
    found = [(r.description.name, r.read(999).shape) for r in open_recordings(path)]
    assert found == [("amp", (300, 1)), ("amp", (100, 2)), ("amp_2", (200, 1))]


@pytest.mark.parametrize(
    ("jumps", "last_due_s"),
    [
        ({33: 2.0}, 2.99),
        ({33: 200_000}, 0.98 + LONGEST_PAUSE_S),
        ({33: -200_000}, 0.99),
        ({33: 200_000, 66: -200_000}, 0.99),
    ],
)
def test_stamps_keep_every_jump_but_only_a_short_gap_is_waited_for(xdf, jumps, last_due_s):
    stamps = SECOND + sum((np.arange(100) >= at) * size for at, size in jumps.items())
    sent = pieces(xdf(stream(1, "amp", 300_000 + stamps)))
    assert_allclose(np.concatenate([p.stamps for p in sent]), stamps, atol=1e-6)
    assert_array_equal(np.concatenate([p.samples for p in sent])[:, 0], range(100))
    assert sent[-1].due_s == pytest.approx(last_due_s)
    assert next(p.due_s for p in sent if 32 in p.samples) < 0.35


def test_loop_returns_to_the_start_with_even_stamps(xdf):
    timeline = Timeline(open_recordings(xdf(stream(1, "amp", 7 + SECOND))), 0.5)
    sent = list(islice(timeline.pieces(0.5, loop=True), 3))
    assert [p.samples[0, 0] for p in sent] == [50] * 3
    assert_allclose(np.concatenate([p.stamps for p in sent]), np.arange(150) / 100, atol=1e-9)


@pytest.mark.parametrize("start_s", [-1, 1.5, np.nan])
def test_start_outside_the_recording_is_refused(xdf, start_s):
    with pytest.raises(InputError, match="lasts 1 s"):
        pieces(xdf(stream(1, "amp", SECOND)), start_s)


def test_rate_far_from_the_declared_one_comes_from_the_stamps(xdf):
    recording = open_recording(xdf(stream(1, "amp", np.arange(90) / 30, rate=15)))
    assert recording.description.rate == 30
    assert "declares 15 Hz" in recording.notes[0]


@given(share=st.floats(0, 1))
def test_truncated_file_gives_its_first_samples_or_a_refusal(xdf, share):
    content = stream(1, "amp", SECOND)
    kept = round(share * len(content))
    if kept < len(stream(1, "amp", SECOND[:10])):
        with pytest.raises(InputError, match="sample"):
            open_recording(xdf(content[:kept]))
    else:
        recording = open_recording(xdf(content[:kept]))
        assert_array_equal(recording.read(999)[:, 0], range(recording.length))
        assert_allclose(recording.stamps, SECOND[: recording.length])
