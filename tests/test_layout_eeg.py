import subprocess
import sys
import uuid

import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose

from streamgsp import InputError, Stream
from streamgsp.config import StreamConfig
from streamgsp.description import Channel, Description
from streamgsp.io.metadata import parse_description
from streamgsp.layout import find_sensor, kind_of


def eeg(channels, /, type="EEG", rate=250.0, name="amp", **entry):
    channels = tuple(Channel(c) if isinstance(c, str) else c for c in channels)
    return Stream.from_description(Description(name, type, rate, channels), StreamConfig(**entry))


@pytest.mark.parametrize(
    "label",
    [
        *("EOG1", "HEOG", "REOG", "EOGL", "ECG ECG", "EKG", "EMG chin", "EEG ROC-REF", "MkIdx"),
        *("Right AUX", "AUX_1", "Status", "STI 014", "Trig1", "TRIGGER", "ACC_X", "AccY"),
        *("SampleCounter", "Marker0", "EXG1", "EX8", "BIP24", "EEG A2-A1", "EDF Annotations"),
    ],
)
def test_other_signals_typed_as_eeg_are_not_sensors(label):
    stream = eeg([Channel(name, "EEG", "uV") for name in ("Fz", label, "Cz")])
    assert stream.sensors == ("Fz", "Cz")
    assert stream.columns.tolist() == [[0], [2]]
    assert label in stream.notes[0]


def test_every_label_of_every_cap_is_a_sensor():
    for name in mne.channels.get_builtin_montages():
        labels = mne.channels.make_standard_montage(name).ch_names
        stream = Stream.eeg(labels, 250, montage=name)
        assert stream.sensors == tuple(labels)
        assert np.isfinite(stream.positions).all()


def test_types_and_units_rule_channels_out():
    stream = eeg(
        [
            Channel("Cz", "eeg", "microvolts"),
            Channel("1", "AUX", "microvolts"),
            Channel("2", "Control"),
            Channel("CP5", "EEG", "uS"),
            Channel("X1", "EEG", "mV"),
        ]
    )
    assert stream.sensors == ("Cz", "X1")
    assert stream.scales.tolist() == [1, 1000]
    assert stream.validity.tolist() == [-1, -1]


@pytest.mark.parametrize(
    "labels", [["Fp1-F7", "F7-T7", "T7-P7", "X1"], ["EEG Fpz-Cz"], ["EXG Channel 0", "EXG 1"]]
)
def test_a_whole_montage_of_pairs_or_spare_inputs_is_eeg_without_places(labels):
    stream = eeg([*labels, "ECG"])
    assert stream.sensors == tuple(labels)
    assert np.isnan(stream.positions).all()


def test_labels_are_made_unique_and_keep_their_spelling():
    assert Stream.eeg(3, 250).sensors == ("ch1", "ch2", "ch3")
    stream = eeg(["Cz..", "Cz..", "Cz.._2", "", "ch4"])
    assert stream.channels == stream.sensors == ("Cz..", "Cz.._3", "Cz.._2", "ch4_2", "ch4")


@pytest.mark.parametrize(
    ("unit", "factor"),
    [
        *[(unit, 1) for unit in ("microvolts", "uV", "\u00b5V", "\u03bcV", "Micro-Volts", "-6")],
        *[("mV", 1e3), ("millivolts", 1e3), ("V", 1e6), ("volts", 1e6), ("0", 1e6), ("nV", 1e-3)],
    ],
)
def test_units(unit, factor):
    assert Stream.eeg(1, 250, unit=unit).scales == pytest.approx([factor])


def test_an_absent_unit_means_microvolts_and_says_so():
    stream = eeg(["Cz"])
    assert stream.scales.tolist() == [1]
    assert "microvolts are assumed" in stream.notes[0]


def test_the_entry_overrides_what_is_declared():
    stream = eeg(
        [Channel(unit="counts")] * 3,
        type="Signal",
        kind="eeg",
        alias="room/1\n",
        labels=["Fz", "EOG", "Cz"],
        unit="mV",
        rate=500,
        channels=["cz", "EOG"],
    )
    assert (stream.name, stream.rate, stream.sensors) == ("room_1_", 500, ("Cz", "EOG"))
    assert stream.columns.tolist() == [[2], [1]]
    assert stream.scales.tolist() == [1000, 1000]


def test_an_undeclared_rate_stays_zero():
    assert eeg(["Cz"], rate=0.0).rate == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: eeg([]), "no channels"),
        (lambda: Stream.eeg(10**12, 250), "more than 4096 channels"),
        (lambda: Stream.eeg(513, 250), "limit is 512.*`channels`"),
        (lambda: Stream.eeg(2, 50_001), "limit is 50000.*`rate`"),
        (lambda: Stream.eeg(2, 0), "`rate` is 0"),
        (lambda: Stream.eeg(2, np.nan), "`rate` is nan"),
        (lambda: Stream.eeg("Cz", 250), "list of names"),
        (lambda: Stream.eeg(2, 250, unit="counts"), "'counts'.*`unit`"),
        (lambda: eeg(["ECG", "Status"]), "`channels`"),
        (lambda: eeg(["Cz"], type="Gaze"), "'Gaze'.*`kind`"),
        (lambda: eeg(["", ""], labels=["Cz"]), "1 names.*2 channels"),
        (lambda: eeg(["Fp1"], channels=["Fp11"]), "channels: .*Did you mean 'Fp1'"),
    ],
)
def test_refusals_name_cause_and_remedy(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize(
    ("type", "channels", "kind"),
    [
        ("eeg", [Channel()], "eeg"),
        ("Mocap", [Channel()], "markers"),
        ("Markers", [Channel(f"a_{x}", f"Position{x}", "m") for x in "XYZ"], "events"),
        ("annotations", [Channel()], "events"),
        ("ECG", [Channel("Cz")], None),
        ("", [Channel("1", "eeg"), Channel("2", "stim")], "eeg"),
        ("", [Channel("Fz"), Channel("Cz"), Channel("Trigger")], "eeg"),
        ("", [Channel(f"a_{x}", unit="mm") for x in "XYZ"], "markers"),
        ("", [Channel(f"wrist_{x}", unit="g") for x in "XYZ"], None),
        ("", [Channel()], None),
    ],
)
def test_kind_of(type, channels, kind):
    assert kind_of(Description("s", type, 100, tuple(channels))) == kind


def test_text_is_always_events():
    text = Description("s", "EEG", 0, (Channel(),), dtype="string")
    assert kind_of(text, StreamConfig(kind="eeg")) == "events"


def test_find_sensor():
    sensors = ["EEG Fp1-REF", "Fc5.", "cz", "Cz", "Ann:LASI", "Bob:LASI", "Ann:C7", "T10"]
    names = ["FP1", "FC5", "Cz", "bob:lasi", "c7", "Ann:T10"]
    assert [find_sensor(name, sensors) for name in names] == [0, 1, 3, 5, 6, 7]
    with pytest.raises(InputError, match="any of Ann:LASI, Bob:LASI"):
        find_sensor("LASI", sensors)
    with pytest.raises(InputError, match="no sensor 'Bob:C7'"):
        find_sensor("Bob:C7", sensors)


def test_the_header_of_mne_lsl():
    from mne_lsl.lsl import StreamInfo

    info = mne.create_info(["1", "2", "3"], 250, ["eeg", "eeg", "stim"])
    info["chs"][0]["loc"][:3] = 0, 0, 0.1
    info["chs"][1]["loc"][:3] = 0.1, 0, 0
    header = StreamInfo(str(uuid.uuid4()), "", 3, 250, "float64", "test")
    header.set_channel_info(info)
    stream = Stream.from_description(parse_description(header.as_xml))
    assert stream.sensors == ("1", "2")
    assert stream.scales.tolist() == [1e6, 1e6]
    assert_allclose(stream.positions, [[0, 0, 95], [95, 0, 0]])


def test_nothing_heavy_is_imported_until_a_montage_is_needed():
    script = (
        "import sys; from streamgsp import Stream; Stream.eeg(8, 250); Stream.markers(['a'], 100); "
        "assert not {'mne', 'scipy', 'numba', 'streamgsp.io'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("file", "sensors", "unplaced"),
    [
        ("starstim32_500hz.nedf", 32, []),
        ("eeglab_data.set", 30, []),
        ("vonwegner_rest30_250hz.edf", 30, []),
        ("eegmmidb/S001R01.edf", 64, []),
        ("eegmat/Subject00_1.edf", 19, []),
        ("formats/biosemi_test.bdf", 66, []),
        ("formats/brainvision/test.vhdr", 26, []),
        ("formats/ant/test_CA_208_amp_disconnection.vhdr", 63, []),
        ("formats/nihon_kohden/MB0400FU.EEG", 22, ["E"]),
    ],
)
def test_real_recordings(data, file, sensors, unplaced):
    raw = mne.io.read_raw(data / "eeg" / file, verbose="error")
    stream = eeg(map(Channel, raw.ch_names, raw.get_channel_types(), strict=True))
    assert len(stream.sensors) == sensors
    assert np.array(stream.sensors)[np.isnan(stream.positions[:, 0])].tolist() == unplaced
