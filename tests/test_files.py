import shutil
import sys

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files import Recording, open_recording


def everything(recording):
    return np.concatenate(list(recording.chunks()))


def refusal(path):
    with pytest.raises(InputError) as caught:
        open_recording(path)
    assert str(path) in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def write_edf(path, signals):
    """From label to unit and (seconds, rate) whole numbers, which are stored unscaled."""
    seconds = len(next(iter(signals.values()))[1])
    fields = [(0, 8), ("", 160), ("01.01.20", 8), ("00.00.00", 8), (256 * (len(signals) + 1), 8)]
    fields += [("", 44), (seconds, 8), (1, 8), (len(signals), 4)]
    rows = [
        (label, "", unit, -32768, 32767, -32768, 32767, "", values.shape[1], "")
        for label, (unit, values) in signals.items()
    ]
    for column, width in enumerate([16, 80, 8, 8, 8, 8, 8, 80, 8, 32]):
        fields += [(row[column], width) for row in rows]
    header = "".join(str(value).ljust(width) for value, width in fields)
    records = np.hstack([values for _, values in signals.values()])
    path.write_bytes(header.encode() + records.astype("<i2").tobytes())
    return path


def write_brainvision(folder, header="take.vhdr"):
    (folder / "take.eeg").write_bytes(np.arange(20, dtype="<i2").tobytes())
    (folder / header).write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile=take.eeg\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=2\n"
        "SamplingInterval=4000\n[Binary Infos]\nBinaryFormat=INT_16\n"
        "[Channel Infos]\nCh1=C3,,1,uV\nCh2=C4,,1,uV\n"
    )
    return folder / header


def write_c3d(path, labels, positions, unit="mm", first_frame=0, events=(), **lists):
    c3d = pytest.importorskip("ezc3d").c3d()
    point = c3d["parameters"]["POINT"]
    point["RATE"]["value"], point["LABELS"]["value"] = [100], labels
    point["UNITS"]["value"] = [unit]
    c3d["header"]["points"]["first_frame"] = first_frame
    c3d["data"]["points"] = np.concatenate([positions, np.ones_like(positions[..., :1])], 2).T
    for name, names in lists.items():
        c3d.add_parameter("POINT", name, names[0])
    for time, context, label in events:
        c3d.add_event(time, context, label)
    c3d.write(str(path))
    return path


def some_positions(frames, points):
    return 1.0 + np.arange(frames * points * 3).reshape(frames, points, 3)


@pytest.mark.parametrize("size", [1, 3, 10, 50])
def test_chunks_have_the_size_and_dtype_asked_for_whatever_the_blocks(size):
    samples = np.arange(20.0).reshape(10, 2)
    description = Description("count", "EEG", 10.0, (Channel(), Channel()))
    recording = Recording(description, lambda: np.split(samples, [1, 1, 7]), 10)

    chunks = list(recording.chunks(size))

    assert all(len(chunk) == size for chunk in chunks[:-1])
    assert {chunk.dtype.name for chunk in chunks} == {"float32"}
    assert_array_equal(np.concatenate(chunks), samples)
    assert_array_equal(recording.read(size), samples[:size])
    assert recording.read(0).shape == (0, 2)


@pytest.mark.parametrize("date", [None, 1_600_000_000])
def test_eeg_keeps_values_kinds_places_and_events(tmp_path, capfd, date):
    info = mne.create_info(["Cz", "eye", "heart", "STI"], 100.0, ["eeg", "eog", "ecg", "stim"])
    info["chs"][0]["loc"][:3] = [0.0, 0.01, 0.09]
    volts = np.zeros((4, 300))
    volts[0], volts[3] = 0.25 + 1e-9 * np.arange(300), 2**24 + 1
    raw = mne.io.RawArray(volts, info, first_samp=1234, verbose="error").set_meas_date(date)
    raw.set_annotations(mne.Annotations([0, 1.15, 2.99], 0, ["first", "middle", "last"]))
    raw.save(tmp_path / "take.fif.gz", fmt="double", verbose="error")

    recording = open_recording(tmp_path / "take.fif.gz")

    description, samples = recording.description, everything(recording)
    assert (description.name, description.type, description.rate) == ("take", "EEG", 100)
    assert [channel.type for channel in description.channels] == ["EEG", "EOG", "ECG", "Trigger"]
    assert [channel.unit for channel in description.channels] == ["microvolts"] * 3 + [""]
    assert_allclose(description.channels[0].position, [0, 10, 90], rtol=1e-6)
    assert description.channels[1].position is None
    assert_allclose(samples[:, 0] - 250_000, 0.001 * np.arange(300), atol=1e-6)
    assert_array_equal(samples[:, 3], 2**24 + 1)
    assert recording.events == [(0, "first"), (115, "middle"), (299, "last")]
    assert capfd.readouterr() == ("", "")


def test_edf_channels_are_scaled_by_their_own_unit_or_not_at_all(tmp_path):
    values = np.full((2, 10), 97)
    units = {"C3": "uV", "C4": "mV", "SpO2": "%", "Cz": ""}
    path = write_edf(tmp_path / "take.EDF", {name: (unit, values) for name, unit in units.items()})

    recording = open_recording(path)

    assert [each.unit for each in recording.description.channels] == ["microvolts"] * 2 + [""] * 2
    assert_allclose(recording.read(1), [[97, 97_000, 97, 97]])


def test_edf_with_mixed_rates_has_no_seams(tmp_path):
    ramp = np.arange(20_000).reshape(100, 200)
    path = write_edf(tmp_path / "take.edf", {"C3": ("uV", ramp), "C4": ("uV", ramp[:, ::4])})
    whole = mne.io.read_raw(path, preload=True, verbose="error").get_data(units="uV").T
    assert_allclose(everything(open_recording(path)), whole, atol=1e-6)


def test_upper_case_brainvision_header_opens(tmp_path):
    recording = open_recording(write_brainvision(tmp_path, "take.VHDR"))
    assert_allclose(everything(recording), np.arange(20).reshape(10, 2))


def test_parts_of_a_recording_are_named(tmp_path):
    header = write_brainvision(tmp_path)
    assert "Open take.vhdr" in refusal(tmp_path / "take.eeg")
    (tmp_path / "take.eeg").unlink()
    assert "is missing (take.eeg)" in refusal(header)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("absent.edf", None, "No such file"),
        ("", None, "folder"),
        ("empty.edf", b"", "is empty"),
        ("notes.docx", b"text", ".docx names no supported format"),
        ("notes", b"text", "no suffix"),
        *[
            (f"text{suffix}", b"Not a recording.\n" * 99, f"not the {suffix} file")
            for suffix in (".edf", ".bdf", ".set", ".vhdr", ".fif", ".nedf", ".c3d")
        ],
    ],
)
def test_unreadable_file_is_refused_with_its_cause(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert cause in refusal(tmp_path / name)


def test_truncated_edf_is_refused(tmp_path):
    path = write_edf(tmp_path / "take.edf", {"C3": ("uV", np.ones((10, 100)))})
    path.write_bytes(path.read_bytes()[:-700])
    assert "holds 6 s of the 10 s" in refusal(path)


def test_c3d_with_300_points_keeps_names_and_gaps(tmp_path):
    labels, positions = [f"M{number}" for number in range(300)], some_positions(20, 300)
    positions[:10, 7], positions[:10, 280], positions[:, 3, 2] = np.nan, 0, 0

    recording = open_recording(write_c3d(tmp_path / "crowd.c3d", labels, positions))

    channels = recording.description.channels
    assert [channel.marker for channel in channels[::3]] == labels
    assert channels[-1] == Channel("M299_Z", "PositionZ", "mm", "M299")
    positions[:10, 280] = np.nan
    assert_array_equal(everything(recording), positions.reshape(20, -1))


def test_c3d_names_are_unique_and_model_outputs_are_left_out(tmp_path):
    labels, positions = ["A", "Knee", "B", "A-2"], some_positions(5, 4)
    path = write_c3d(tmp_path / "take.c3d", labels, positions, unit="yd", ANGLES=["Knee"])
    # ezc3d writes neither a name twice nor an empty unit.
    content = path.read_bytes().replace(b"B   A-2", b"A   A-2").replace(b"yd", b"  ")
    (path := tmp_path / "TAKE.C3D").write_bytes(content)

    recording = open_recording(path)

    channels = recording.description.channels
    assert [channel.marker for channel in channels[::3]] == ["A", "A-3", "A-2"]
    assert {channel.unit for channel in channels} == {""}
    assert_array_equal(everything(recording), positions[:, [0, 2, 3]].reshape(5, -1))


def test_c3d_events_count_from_the_first_frame_kept(tmp_path):
    events = [([1, 0.5], "Left", "Foot Off"), ([1, 0.0], "", "Go"), ([0, 1.0], "", "Cut away")]
    path = tmp_path / "take.c3d"
    write_c3d(path, ["A"], some_positions(60, 1), first_frame=6000, events=events)
    assert open_recording(path).events == [(0, "Go"), (50, "Left Foot Off")]


@pytest.mark.parametrize("kept", [100, 512, 700, 2000, 4000])
def test_truncated_c3d_is_refused(tmp_path, kept):
    path = write_c3d(tmp_path / "take.c3d", ["A", "B"], some_positions(200, 2))
    path.write_bytes(path.read_bytes()[:kept])
    assert "cut short" in refusal(path)


def test_c3d_with_a_garbled_parameter_is_refused_before_ezc3d_sees_it(tmp_path):
    path = write_c3d(tmp_path / "take.c3d", ["A"], some_positions(5, 1))
    content = bytearray(path.read_bytes())
    shape = content.index(b"LABELS") + 10
    content[shape : shape + 2] = 255, 255
    path.write_bytes(content)
    assert "parameters are garbled" in refusal(path)


def test_real_c3d_that_crashes_ezc3d_is_refused(data, tmp_path):
    pytest.importorskip("ezc3d")
    content = (data / "mocap/ezc3d_FP_Type1.c3d").read_bytes()
    (tmp_path / "take.c3d").write_bytes(content.replace(b"OFFSET", b"OFFSEX"))
    assert "damaged" in refusal(tmp_path / "take.c3d")


def test_c3d_without_ezc3d_names_the_python_that_has_it(tmp_path, monkeypatch):
    path = write_c3d(tmp_path / "take.c3d", ["A"], some_positions(5, 1))
    monkeypatch.setitem(sys.modules, "ezc3d", None)
    assert "Python 3.14" in refusal(path)


@pytest.mark.parametrize(
    "name",
    [
        "starstim32_500hz.nedf",
        "eeglab_data.set",
        "eegmmidb/S001R04.edf",
        "formats/biosemi_test.bdf",
        "formats/brainvision/test.vhdr",
        "formats/nihon_kohden/MB0400FU.EEG",
    ],
)
def test_real_eeg_read_in_blocks_equals_mne_reading_it_whole(data, name):
    raw = mne.io.read_raw(data / "eeg" / name, preload=True, verbose="error")
    onsets = mne.events_from_annotations(raw, regexp=None, verbose="error")[0][:, 0]

    recording = open_recording(data / "eeg" / name)

    electrodes = mne.pick_types(raw.info, eeg=True)
    assert_allclose(everything(recording)[:, electrodes], raw.get_data("eeg", units="uV").T)
    assert [index for index, _ in recording.events] == onsets.tolist()


def test_real_eeglab_file_needs_its_whole_companion_in_any_case(data, tmp_path):
    header = shutil.copy(data / "eeg/eeglab_data.set", tmp_path / "TAKE.SET")
    assert "is missing" in refusal(header)
    samples = (data / "eeg/eeglab_data.fdt").read_bytes()
    (tmp_path / "TAKE.FDT").write_bytes(samples[:100_000])
    assert "cut short" in refusal(header)
    (tmp_path / "TAKE.FDT").write_bytes(samples)
    assert everything(open_recording(header)).shape == (30504, 32)


@pytest.mark.parametrize(
    ("name", "markers", "unit", "missing", "events"),
    [
        ("pyomeca_markers_analogs", 51, "mm", 0.010, []),
        ("ktk_basket_sprint", 26, "m", 0.388, []),
        ("ezc3d_Qualisys", 55, "mm", 0, [(14, "LHS"), (33, "RTO")]),
    ],
)
def test_real_c3d(data, name, markers, unit, missing, events):
    pytest.importorskip("ezc3d")
    recording = open_recording(data / "mocap" / f"{name}.c3d")
    samples = everything(recording)
    assert samples.shape == (recording.length, 3 * markers)
    assert recording.description.channels[0].unit == unit
    assert np.isnan(samples).mean() == pytest.approx(missing, abs=0.001)
    assert recording.events[:2] == events
