import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp.description import MAX_CHANNELS
from streamgsp.errors import InputError
from streamgsp.io.files import Hints, open_recording
from streamgsp.io.files.text.sheet import MAX_COLUMNS, MAX_LINE

VALUES = np.arange(60).reshape(10, 6) * 37.25 - 400.5
UNIX_S = 1_700_000_000


# Each layout holds the six columns of `values` at 100 Hz, as rows of cells.
def table(values):
    header = ["time", "Fz", "Cz", "Pz", "C3", "C4", "Oz"]
    return [header, *([n / 100, *row] for n, row in enumerate(values))]


def marker_table(values):
    header = ["Time (ms)", "A_X", "A_Y", "A_Z", "B[0]", "B[1]", "B[2]", "B[3]"]
    return [header, *([10 * n, *row, 1] for n, row in enumerate(values))]


def muse(values):
    header = ["timestamps", "TP9", "AF7", "AF8", "TP10", "Fpz", "Right AUX", "Marker0"]
    return [header, *([50 + n / 100, *row, 2 * (n == 3)] for n, row in enumerate(values))]


def trc(values):
    return [
        ["PathFileType", 4, "(X/Y/Z)", "walk.trc"],
        ["DataRate", "CameraRate", "NumFrames", "NumMarkers", "Units"],
        [100.0, 100.0, len(values), 2, "mm"],
        ["Frame#", "Time", "A", "", "", "B", "", "", "Virtual"],
        ["", "", "X1", "Y1", "Z1", "X2", "Y2", "Z2"],
        *([n + 1, n / 100, *row] for n, row in enumerate(values)),
    ]


def nexus(values):
    return [
        *(["Devices"], [1000], ["", "", "Plate"], ["Frame", "Sub Frame", "Fx"], ["", "", "N"]),
        *([1, 0, 9.5], ["Trajectories"], [100], ["", "", "S:A", "", "", "S:B"]),
        *(["Frame", "Sub Frame", *"XYZXYZ"], ["", "", *["mm"] * 6]),
        *([n + 1, 0, *row] for n, row in enumerate(values)),
        *(["Joints"], [100]),
    ]


def motive(values):
    return [
        ["Format Version", 1.23, "Export Frame Rate", 100.0, "Length Units", "Meters"],
        ["", "", *["Rigid Body"] * 3, *["Marker"] * 6],
        ["", "Name", *["Box"] * 3, *"AAABBB"],
        ["", "ID", *["F1"] * 9],
        ["", "", *["Position"] * 9],
        ["Frame", "Time (Seconds)", *"XYZXYZXYZ"],
        *([n, n / 100, 1, 2, 3, *row] for n, row in enumerate(values)),
    ]


def old_openbci(values):
    header = [["%OpenBCI Raw EEG Data"], ["%Number of channels = 6"], ["%Sample Rate = 100 Hz"]]
    return header + [
        [n, *row, 0.5, "12:00:53", 1000 * UNIX_S + 10 * n] for n, row in enumerate(values)
    ]


def openbci(values):
    names = ["Sample Index", *(f"EXG Channel {n}" for n in range(6)), "Timestamp", "Marker Channel"]
    rows = [[n, *row, UNIX_S + n / 100, 0] for n, row in enumerate(values)]
    return [*old_openbci([]), names, *rows]


def brainflow(values):
    return [[n, *row, *[0] * 15, UNIX_S + n / 100, 0] for n, row in enumerate(values)]


LAYOUTS = [table, marker_table, muse, trc, nexus, motive, old_openbci, openbci, brainflow]
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def saved(rows, separator=",", decimal="."):
    def spell(cell):
        is_number = isinstance(cell, float)
        return str(cell).replace("nan", "").replace(".", decimal) if is_number else str(cell)

    return "".join(separator.join(map(spell, row)) + "\n" for row in rows)


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "take.csv"

    def open_text(text, **hints):
        path.write_bytes(text.encode())
        return open_recording(path, Hints(**hints))

    return open_text


@every_layout
@given(
    values=arrays(float, (4, 6), elements=st.floats(-1e6, 1e6, width=32) | st.just(np.nan)),
    signs=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    title=st.sampled_from(["", "\ufeff", "My recording; first visit, 5 May\n\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    case=st.sampled_from([str, str.upper, str.lower]),
)
def test_the_way_of_saving_changes_no_sample(opened, layout, values, signs, title, newline, case):
    recording = opened(case(title + saved(layout(values), *signs)).replace("\n", newline))
    assert recording.description.rate == 100
    assert_array_equal(recording.read(9)[:, :6], values)
    assert_allclose(np.diff(recording.stamps), 0.01, atol=1e-6)


@every_layout
@given(share=st.floats(0, 1), back=st.integers(0, 60))
def test_truncated_file_gives_its_first_samples_or_a_refusal(opened, layout, share, back):
    text = saved(layout(VALUES))
    for kept in (round(share * len(text)), len(text) - back):
        try:
            samples = opened(text[:kept], rate=100).read(99)[:, :6]
        except InputError:
            continue
        assert_array_equal(samples, VALUES[: len(samples)])


@every_layout
@given(share=st.floats(0, 1), size=st.integers(0, 30), junk=st.text('\n,;"%-.:19e x', max_size=4))
def test_damaged_file_is_read_or_refused(opened, layout, share, size, junk):
    text = saved(layout(VALUES))
    at = round(share * len(text))
    try:
        recording = opened(text[:at] + junk + text[at + size :])
    except InputError:
        return
    assert len(recording.read(99)) == recording.length


@pytest.mark.parametrize(
    ("layout", "markers", "unit"),
    [(trc, "AB", "mm"), (nexus, ["S:A", "S:B"], "mm"), (motive, "AB", "meters")],
)
def test_markers_keep_their_names_and_unit(opened, layout, markers, unit):
    channels = opened(saved(layout(VALUES))).description.channels
    assert [channel.marker for channel in channels[::3]] == list(markers)
    assert {channel.unit for channel in channels} == {unit}


def test_table_gives_units_events_and_gaps(opened):
    rows = "0,1,2,\n0.01,3,4,go\n0.02,5,6,0\n9,7,8,5\n"
    for header in ("t,Fz (mV),Cz,Event\n", "t,Fz,Cz,Event\ns,mV,,\n"):
        recording = opened(header + rows, unit="uV")
        assert [(c.label, c.unit) for c in recording.description.channels] == [
            ("Fz", "mV"),
            ("Cz", "uV"),
        ]
        assert recording.events == [(1, "go"), (3, "5")]
        assert_array_equal(recording.stamps, [0, 0.01, 0.02, 9])


def test_last_row_without_a_line_break_is_left_out_with_a_note(opened):
    recording = opened("Fz,Cz\n1,2\n3,4", rate=100)
    assert recording.length == 1
    assert "Line 3 is left out" in recording.notes[0]


def test_rows_of_a_bis_monitor_are_consecutive_samples(opened):
    text = "Ch\tTime\tch[0]\tch[1]\nch1:\t11:59:57\t1\t2\nch1:\t11:59:57\t3\t4\n"
    assert opened(text, rate=128).read(9).tolist() == [[1], [2], [3], [4]]
    with pytest.raises(InputError, match="several channels"):
        opened(text + "ch2:\t11:59:57\t5\t6\n", rate=128)


REFUSED = {
    "Give --rate in Hz": "Fz,Cz\n1,2\n",
    "If its times are not seconds, give --rate": "time,Fz\n0,1\n4,2\n8,3\n",
    "Give --kind eeg": "time,left,right\n0,1,2\n0.01,3,4\n",
    "no row of names": "1,2\n3,4\n",
    "Line 3 has 'x7' where a number belongs": "Fz,Cz\n1,2\n3,x7\n",
    "Line 2 has 4 cells where 2 belong": "Fz,Cz\n1,5,2,5\n",
    "'1,234' on line 2 could mark decimals or thousands": "Fz\tCz\n1,234\t5\n",
    "decimal mark is ambiguous": "Fz;Cz\n1,5;2\n1.234;3\n",
    "Save the file as UTF-8": "F\0z\0\n",
    "holds 9 of the 10 frames": saved(trc(VALUES)[:-1]),
    "no Trajectories section": saved(nexus(VALUES)[:6]),
    "interval set to Constant": "TimeStamp,RAW_TP9\n2020-01-01 10:00:00,8\n2020-01-01 10:00:01,9\n",
    f"longer than {MAX_LINE}": "1" * (MAX_LINE + 1),
    f"more than {MAX_COLUMNS} columns": "1," * MAX_COLUMNS,
    f"more than {MAX_CHANNELS} channels": saved([["Cz"] * 5000, [1] * 5000]),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_doubtful_text_is_refused_with_its_cause(opened, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        opened(REFUSED[cause])


def test_a_last_row_with_all_its_decimals_needs_no_line_break(tmp_path):
    text = "\n".join(["Fz,Cz", *(f"{a:.2f},{b:.2f}" for a, b in VALUES[:, :2])])
    for cut, rows in ((0, 10), (1, 9), (3, 9)):
        (path := tmp_path / "take.csv").write_text(text[: len(text) - cut])
        assert_array_equal(open_recording(path, Hints(100)).read(99), VALUES[:rows, :2])


def test_a_spreadsheet_error_in_the_first_column_is_no_comment(tmp_path):
    (path := tmp_path / "take.csv").write_text("Fz,Cz\n1,2\n# paused\n#N/A,4\n5,6\n")
    assert_array_equal(open_recording(path, Hints(100)).read(9), [[1, 2], [np.nan, 4], [5, 6]])
    path.write_text("Fz,Cz\n1,2\n#DIV/0!,4\n5,6\n")
    with pytest.raises(InputError, match="Line 3 has '#DIV/0!' where a number belongs"):
        open_recording(path, Hints(100))
