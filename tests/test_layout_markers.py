import re

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from streamgsp import InputError, Stream
from streamgsp.config import StreamConfig
from streamgsp.description import Channel, Description
from streamgsp.io.metadata import parse_description
from streamgsp.layout import plug_in_gait_edges


def mocap(channels, /, **entry):
    description = Description("cameras", "Mocap", 0.0, tuple(channels))
    return Stream.from_description(description, StreamConfig(**entry))


def typed(name, *extra, unit="meters"):
    position = [Channel(f"{name}_{x}", f"Position{x}", unit, name) for x in "XYZ"]
    return position + [Channel(f"{name}_{kind}", kind, "", name) for kind in extra]


def layout(stream):
    rows = np.column_stack([stream.columns, stream.validity]).tolist()
    return dict(zip(stream.sensors, rows, strict=True))


def count_bodies(sensors):
    joined = np.zeros((len(sensors), len(sensors)))
    joined[tuple(np.transpose(plug_in_gait_edges(sensors)))] = 1
    return connected_components(joined)[0]


def test_named_markers():
    stream = Stream.markers(["a", "a", "b_X"], 100, unit="cm")
    assert layout(stream) == {"a": [0, 1, 2, -1], "a_2": [3, 4, 5, -1], "b_X": [6, 7, 8, -1]}
    assert stream.scales.tolist() == [10, 10, 10]
    assert (stream.kind, len(set(stream.channels)), stream.notes) == ("markers", 9, ())
    assert Stream.markers(2, 100).sensors == ("marker1", "marker2")


def test_qualisys():
    angles = ("OrientationP", "OrientationR", "OrientationH")
    stream = mocap(typed("a") + typed("box", *angles) + typed("wand", *angles))
    assert layout(stream) == {"a": [0, 1, 2, -1], "box": [3, 4, 5, -1], "wand": [9, 10, 11, -1]}
    assert stream.scales.tolist() == [1000] * 3
    assert stream.rate == 0


def test_the_error_that_optitrack_calls_confidence_is_no_flag():
    body = typed("box", *(f"Orientation{part}" for part in "ABCD"), "Confidence")
    assert layout(mocap(typed("a") + body)) == {"a": [0, 1, 2, -1], "box": [3, 4, 5, -1]}
    assert mocap([*typed("a"), Channel("a_Conf", "Confidence", "meters")]).validity == [-1]


def test_vicon():
    channels = [
        Channel(f"S:{name}:{x}", unit="mm") for name in "ab" for x in ("X", "Y", "Z", "Valid")
    ]
    assert layout(mocap(channels)) == {"S:a": [0, 1, 2, 3], "S:b": [4, 5, 6, 7]}


def test_phasespace():
    trigger = Channel("Trigger", "Trigger")
    stream = mocap([*typed("a", "Confidence"), *typed("b", "Confidence"), trigger])
    assert layout(stream) == {"a": [0, 1, 2, 3], "b": [4, 5, 6, 7]}
    assert stream.notes == ("Left out as not a marker's position: Trigger.",)


@pytest.mark.parametrize(
    "suffixes", ["_X _Y _Z", ".x .y .z", "[0] [1] [2]", "_pos_x _pos_y _pos_z", ":TX :TY :TZ"]
)
def test_labels_group_columns_in_any_order(suffixes):
    x, y, z = suffixes.split()
    labels = ["Time", f"r asis{z}", f"r asis{x}", f"b{x}", f"b{y}", f"b{z}", f"r asis{y}", "b[3]"]
    labels += [f"b_{kind}_{axis}" for kind in ("rot", "vel") for axis in "xyz"]
    stream = mocap(map(Channel, labels), unit="mm")
    assert layout(stream) == {"r asis": [2, 6, 1, -1], "b": [3, 4, 5, -1]}


def test_triples_are_assumed_only_on_the_word_of_the_user():
    blank = [Channel(unit="mm")] * 12
    with pytest.raises(InputError, match=r"`labels`.*`kind: markers`"):
        mocap(blank)
    assert mocap(blank, kind="markers").columns[-1].tolist() == [9, 10, 11]
    assert mocap(blank, labels=[*"abcd"]).sensors == tuple("abcd")
    labels = [f"{name}_{x}" for name in "abc" for x in ("x", "y", "z", "valid")]
    assert mocap(blank, labels=labels, kind="markers").validity.tolist() == [3, 7, 11]


def test_markers_can_be_renamed_and_chosen():
    channels = typed("0", "Confidence") + typed("1", "Confidence")
    stream = mocap(channels, labels=["S:LASI", "S:RASI"], channels=["rasi"])
    assert layout(stream) == {"S:RASI": [4, 5, 6, 7]}


@pytest.mark.parametrize(
    ("channels", "entry", "message"),
    [
        (typed("a", unit=""), {}, "no unit. Set `unit`"),
        (typed("a", unit="pixels"), {}, "'pixels'.*`unit`"),
        (typed("a")[:2] + typed("a", unit="mm")[2:], {}, "differ in unit"),
        (typed("a"), {"labels": ["a", "b"]}, "2 names.*1 markers"),
        ([Channel()] * 4, {"kind": "markers"}, "which of its 4 channels"),
        (typed("a") * 513, {}, "limit is 512"),
    ],
)
def test_refusals(channels, entry, message):
    with pytest.raises(InputError, match=message):
        mocap(channels, **entry)


def test_each_subject_has_a_skeleton_of_its_own():
    legs = [side + name for side in "LR" for name in ("ASI", "KNE", "ANK", "TOE")]
    sensors = [f"{who}:{name}" for who in ("Ann", "Bob") for name in (*legs, "SACR")]
    assert count_bodies(sensors) == 2
    assert all(sensors[i][:3] == sensors[j][:3] for i, j in plug_in_gait_edges(sensors))
    assert plug_in_gait_edges(["lank", "ball", "LKNE", "RKNE"]) == [(0, 2)]
    with pytest.raises(InputError, match=r"graph\.edges"):
        plug_in_gait_edges(["ball", "racket"])


def test_a_real_tennis_serve_is_one_body(data):
    ezc3d = pytest.importorskip("ezc3d")
    take = ezc3d.c3d(str(data / "mocap/ktk_tennis_serve.c3d"))
    assert count_bodies(take["parameters"]["POINT"]["LABELS"]["value"]) == 1


def test_the_labels_of_real_takes_come_back_from_their_columns(data):
    ezc3d = pytest.importorskip("ezc3d")
    for file in (data / "mocap").glob("*.c3d"):
        names = ezc3d.c3d(str(file))["parameters"]["POINT"]["LABELS"]["value"]
        channels = [Channel(f"{name}_{x}", unit="mm") for name in names for x in "XYZ"]
        assert mocap(channels).sensors == Stream.markers(names, 100).sensors == tuple(names)


def test_a_real_kinect(data):
    headers = re.findall(rb"<info>.*?</info>", (data / "xdf/kinect_mocap.xdf").read_bytes(), re.S)
    header = next(header for header in headers if b"MoCap" in header)
    stream = Stream.from_description(parse_description(header.decode()))
    assert len(stream.sensors) == 25
    assert layout(stream)["SpineBase"] == [1, 2, 3, 4]
    assert stream.validity.tolist() == list(range(4, 101, 4))
    assert set(stream.scales) == {1000}
