import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from streamgsp import InputError, Stream
from streamgsp.config import Config
from streamgsp.description import Channel, Description

pytestmark = pytest.mark.filterwarnings("error")

LABELS = ["Fpz", "Oz", "T7", "T8", "Cz"]
PLACES = 95.0 * np.array([[0, 1, 0], [0, -1, 0], [-1, 0, 0], [1, 0, 0], [0, 0, 1]])
CONNECTORS = [f"A{number}" for number in range(1, 33)]


def places(labels, montage=None):
    return Stream.eeg(labels, 250, montage=montage).positions


def declared(labels, points):
    channels = tuple(Channel(label, position=p) for label, p in zip(labels, points, strict=True))
    return Stream.from_description(Description("amp", "EEG", 250, channels)).positions


@pytest.mark.parametrize("montage", [None, "standard_1020", "colin27_1005", "BioSemi64"])
def test_places_are_in_the_frame_of_the_head(montage):
    assert_allclose(places(LABELS, montage), PLACES, atol=20)


def test_decorated_and_old_labels_find_their_places():
    assert_array_equal(
        places(["EEG FP1-REF", "Fc5.", "EEG T3-LE", "C3-M2"], "biosemi64"),
        places(["Fp1", "FC5", "T7", "C3"], "biosemi64"),
    )


def test_a_place_does_not_depend_on_the_other_channels():
    assert_array_equal(places(["Cz"]), places(LABELS)[-1:])


def test_an_unknown_label_stays_a_sensor_and_is_named():
    stream = Stream.eeg([*LABELS, "X1"], 250)
    assert np.isnan(stream.positions[:, 0]).tolist() == [False] * 5 + [True]
    assert "No position is known for X1." in stream.notes[0]


def test_biosemi_connectors_need_a_cap():
    assert np.isnan(places([*CONNECTORS, "C3"])).all()
    assert_array_equal(
        places(["Trig1", *CONNECTORS, "EX1"], "biosemi32")[[0, 31]],
        places(["Fp1", "Cz"], "biosemi32"),
    )
    assert_allclose(places(CONNECTORS, "biosemi128")[0], [0, 0, 95], atol=1e-6)
    with pytest.raises(InputError, match="Set `labels`"):
        places(CONNECTORS, "standard_1020")


def test_declared_places_are_centred_scaled_and_never_mixed_with_standard_ones():
    points = [*map(tuple, PLACES / 900 + [0, 0.01, 0.04]), None]
    assert_allclose(declared([*LABELS, "Pz"], points), [*PLACES, [np.nan] * 3], atol=1e-9)


@pytest.mark.parametrize("axes", [[1, 0, 2], [0, 2, 1]])
@pytest.mark.parametrize("signs", [[1, 1, 1], [1, -1, 1]])
def test_labels_turn_another_frame_the_right_way(axes, signs):
    assert_allclose(declared(LABELS, map(tuple, PLACES[:, axes] * signs)), PLACES, atol=10)


@pytest.mark.parametrize("placeholder", [0, 1, np.nan])
def test_one_placeholder_for_every_channel_is_no_position(placeholder):
    assert_array_equal(declared(LABELS, [(placeholder,) * 3] * 5), places(LABELS))


@pytest.mark.parametrize("far", [950, 1e300])
def test_a_point_far_off_the_head_is_unplaced_and_moves_no_other(far):
    points = [*map(tuple, PLACES), (0, far, far)]
    assert_allclose(declared([*LABELS, "Fz"], points), [*PLACES, [np.nan] * 3], atol=1e-9)


def test_a_name_with_a_dot_survives_the_config_file(tmp_path):
    (tmp_path / "c.yaml").write_text("streams: [{montage: GSN-HydroCel-64_1.0}]")
    description = Description("amp", "EEG", 250, (Channel("E1"),))
    stream = Stream.from_description(description, Config.load(tmp_path / "c.yaml").streams[0])
    assert np.isfinite(stream.positions).all()


@pytest.mark.parametrize(
    ("file", "head", "row"),
    [
        ("cap.xyz", "Site\tx\ty\tz\n", "{label}\t{x}\t{y}\t{z}\n"),
        ("cap.xyz", "", "{n}\t {x}\t {y}\t {z}\t  {label}\n"),
        ("cap.txt", "# our cap, 2 of 3\n", "{label}   {x} {y} {z}\r\n"),
        ("cap.csv", "\ufeffCap 1\n\nNo;Z (cm);Y (cm);X (cm);Name\n", "{n};{z};{y};{x};{label}\n"),
        ("cap.csv", '"","label","x","y","z"\n', '"{n}","{label}",{x},{y},{z},,\n'),
        ("cap.tsv", "name\tx\ty\tz\tohm\nA\tn/a\tn/a\tn/a\t1\n", "{label}\t{x}\t{y}\t{z}\t5\n"),
        ("cap.sfp", "", "{label} {x} {y} {z}\n"),
    ],
)
def test_tables(tmp_path, file, head, row):
    rows = zip(LABELS, PLACES / 10 + 0.25, strict=True)
    text = head + "".join(
        row.format(n=n, label=label, x=x, y=y, z=z) for n, (label, (x, y, z)) in enumerate(rows, 1)
    )
    (tmp_path / file).write_bytes((text.replace(".", ",") if ";" in text else text).encode())
    assert_allclose(places(LABELS, tmp_path / file), PLACES, atol=1e-4)


def test_unlabelled_channels_follow_the_order_of_a_file_of_angles(tmp_path):
    file = tmp_path / "cap.txt"
    file.write_text("Site Theta Phi\nFpz 90 90\nOz 90 -90\nT7 -90 0\nT8 90 0\nCz 0 0\n")
    stream = Stream.eeg(5, 250, montage=file)
    assert_allclose(stream.positions, PLACES, atol=1e-9)
    assert "follow the order" in stream.notes[0]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("cap.csv", "", "no positions"),
        ("cap.csv", "Fz,0,1,1\nCz,0,O,1\n", "line 2"),
        ("cap.csv", "label,x,y,z\nCz,0,0,0,0,9,5\n", "line 2"),
        ("cap.csv", "Cz,0,1,1\nCz,0,0,1\n", "second position"),
        ("cap.txt", "Name Radius Theta Phi\nCz 1 0 0\n", "holds angles"),
        ("cap.elc", "nothing", "Cannot read"),
        ("cap.csv", "Pz,0,-1,1\n", "names Pz, but the stream has Cz"),
    ],
)
def test_bad_files(tmp_path, file, text, message):
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=message):
        places(["Cz"], tmp_path / file)


def test_unknown_montages():
    with pytest.raises(InputError, match="Did you mean 'standard_1020'"):
        places(["Cz"], "standard1020")
    with pytest.raises(InputError, match="no file"):
        places(["Cz"], "missing.xyz")


@pytest.mark.parametrize("file", ["vonwegner_rest30_cap.xyz", "eeglab_chan32.locs"])
def test_real_files_agree_with_the_standard(data, file):
    labels = ["F3", "F4", "T7", "T8", "Cz", "Pz", "O1", "O2"]
    assert_allclose(places(labels, data / "eeg" / file), places(labels), atol=25)
