import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, periodogram, sosfilt

from streamgsp import InputError, Pipeline, Status, Stream
from streamgsp.description import Channel, Description
from streamgsp.io.files import Recording
from streamgsp_simulators import simulate
from streamgsp_simulators.faults import with_faults
from streamgsp_simulators.faults.kinds import KINDS, PAIRED


def held(description, samples, block=1000):
    pieces = np.split(samples, range(block, len(samples), block))
    return Recording(description, lambda: pieces, len(samples))


def take(kind, seconds, **options):
    source = simulate(kind)
    samples = source.read(round(seconds * source.description.rate))
    return held(source.description, samples, **options)


def whole(recording):
    return recording.read(recording.length)


def trace(recording, *names):
    stream = Stream.from_description(recording.description)
    columns = stream.columns[[stream.sensors.index(name) for name in names]]
    return whole(recording)[:, columns].astype(float).squeeze()


def band_passed(x):
    return sosfilt(butter(4, [1, 40], "bandpass", fs=256, output="sos"), x - x[0])


def in_unit(recording, unit, factor):
    channels = tuple(replace(c, unit=unit) for c in recording.description.channels)
    return held(replace(recording.description, channels=channels), whole(recording) * factor)


EEG, MOCAP = take("eeg", 20), take("mocap", 6)
every_kind = pytest.mark.parametrize(
    ("clean", "kind", "names"),
    [
        pytest.param(clean, kind, names[: 1 + (kind in PAIRED)], id=f"{family}-{kind}")
        for family, clean, names in [
            ("eeg", EEG, ["Cz", "C3"]),
            ("markers", MOCAP, ["LFIN", "RFIN"]),
        ]
        for kind in KINDS[family]
    ],
)


@every_kind
def test_a_fault_touches_only_its_sensors_and_its_time(clean, kind, names):
    before = whole(clean).copy()
    faulty = with_faults(clean, [f"{kind}:{','.join(names)}@2+3"])
    stream, samples = Stream.from_description(faulty.description), whole(faulty)
    added = samples.shape[1] - before.shape[1]

    rows, columns = np.nonzero(samples != np.pad(before, [(0, 0), (0, added)], constant_values=1))

    assert {stream.channels[column].split("_")[0] for column in columns} == set(names)
    assert rows.min() - 2 * stream.rate in (0, 1)  # a held value is still right at first
    assert rows.max() == 5 * stream.rate - 1
    assert_array_equal(whole(clean), before)


@every_kind
def test_a_fault_is_the_same_on_every_pass_and_in_any_chunks(clean, kind, names):
    specs = [f"{kind}:{','.join(names)}@1"]
    faulty = with_faults(clean, specs)
    other = with_faults(held(clean.description, whole(clean), block=37), specs)

    assert_array_equal(whole(faulty), whole(faulty))
    assert_array_equal(np.concatenate(list(other.chunks(7))), whole(faulty))


@every_kind
def test_sizes_follow_the_unit(clean, kind, names):
    specs = [f"{kind}:{','.join(names)}@1"]
    converted = in_unit(clean, "mV" if clean is EEG else "m", 1e-3)

    got, expected = (trace(with_faults(source, specs), *names) for source in (converted, clean))

    assert_allclose(1e3 * got, expected, rtol=1e-5, atol=1e-2)


@pytest.mark.parametrize(("kind", "size"), [("noisy", 5), ("mains", 10)])
def test_added_noise_scales_with_the_channel_and_not_its_offset(kind, size):
    clean = held(EEG.description, 3 * whole(EEG) + 20_000)
    added = trace(with_faults(clean, [f"{kind}:Cz@0"]), "Cz") - trace(clean, "Cz")

    assert added.std() == pytest.approx(size * band_passed(trace(clean, "Cz")).std(), rel=0.1)
    if kind == "mains":
        hz, power = periodogram(added, 256)
        assert hz[power.argmax()] == 50


def test_a_detached_electrode_looks_like_eeg_but_not_like_the_head():
    clean, detached = (trace(r, "Cz") for r in (EEG, with_faults(EEG, ["detached:Cz@0"])))
    hz, power = periodogram(detached, 256)

    assert detached[0] == clean[0]
    assert band_passed(detached).std() == pytest.approx(band_passed(clean).std(), rel=0.25)
    assert abs(np.corrcoef(band_passed(detached), band_passed(clean))[0, 1]) < 0.2
    assert power[(hz > 1) & (hz < 8)].mean() > 3 * power[(hz > 20) & (hz < 40)].mean()


def test_the_other_eeg_faults_look_as_named():
    specs = ["missing:Fz@0", "flat:Pz@0", "railed:Oz@0", "popping:Cz@0", "bridged:C3,C4@0"]
    faulty = with_faults(EEG, specs)
    steps = np.abs(np.diff(trace(faulty, "Cz")))

    assert np.isnan(trace(faulty, "Fz")).all()
    assert (trace(faulty, "Pz") == trace(EEG, "Pz")[0]).all()
    assert (trace(faulty, "Oz") == 187_500).all()
    assert 20 <= np.sum(steps > 5 * band_passed(trace(EEG, "Cz")).std()) <= 67
    assert np.corrcoef(trace(faulty, "C3", "C4").T)[0, 1] > 0.999


def test_marker_faults_look_as_named():
    specs = ["zero:C7@0", "frozen:T10@0", "jump:LKNE@0", "ghost:RKNE@0", "swap:LFIN,RFIN@0"]
    faulty = with_faults(MOCAP, specs)
    jump = trace(faulty, "LKNE") - trace(MOCAP, "LKNE")
    ghost = trace(faulty, "RKNE") - trace(MOCAP, "RKNE")[0]

    assert not trace(faulty, "C7").any()
    assert (trace(faulty, "T10") == trace(MOCAP, "T10")[0]).all()
    assert_allclose(np.linalg.norm(jump, axis=1), 100, atol=0.01)
    assert_allclose(np.linalg.norm(ghost, axis=1), 400, atol=2)
    assert_array_equal(trace(faulty, "LFIN", "RFIN"), trace(MOCAP, "RFIN", "LFIN"))


def test_the_pipeline_understands_the_added_flags():
    faulty = with_faults(MOCAP, ["unconfident:LFIN@0.2+0.1"])
    stream = Stream.from_description(faulty.description)

    status = Pipeline(stream).process(faulty.read(30)).status[:, stream.sensors.index("LFIN")]

    assert_array_equal(status == Status.MEASURED, np.arange(30) < 20)


def test_names_may_hold_colons_and_spaces_and_existing_flags_are_used():
    names = ["Subject:LASI", "Subject:r heel"]
    channels = tuple(Channel(f"{n}_{role}") for n in names for role in ("X", "Y", "Z", "Conf"))
    clean = held(Description("body", "MoCap", 10.0, channels, "int16"), np.ones((10, 8), "int16"))

    faulty = with_faults(clean, ["unconfident:Subject:LASI@0", "missing:r heel@0"])

    assert_array_equal(whole(faulty)[0], [1, 1, 1, 0, np.nan, np.nan, np.nan, 1])


def test_a_hidden_marker_freezes_where_it_reappears():
    frozen = trace(with_faults(MOCAP, ["missing:C7@0+3", "frozen:C7@1"]), "C7")

    assert np.isnan(frozen[:300]).all()
    assert (frozen[300:] == trace(MOCAP, "C7")[300]).all()


def test_only_the_seed_changes_a_fault():
    alone = trace(with_faults(EEG, ["noisy:Cz@1"]), "Cz")

    assert_array_equal(trace(with_faults(EEG, ["noisy:Fz@1", "noisy:Cz@1"]), "Cz"), alone)
    assert (trace(with_faults(EEG, ["noisy:Cz@1"], seed=1), "Cz") != alone).any()


def test_an_endless_recording_stays_endless_and_keeps_its_events():
    source = dataclasses.replace(simulate("eeg"), events=[(3, "go")])
    faulty = with_faults(source, ["flat:Cz@86400"])

    assert (faulty.length, faulty.events) == (None, source.events)
    assert_array_equal(faulty.read(300), source.read(300))
    assert with_faults(source, []) is source


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "KIND:SENSOR@START"),
        ("flat:Cz", "KIND:SENSOR@START"),
        ("flta:Cz@1", "Did you mean 'flat'"),
        ("swap:C3,Cz@1", "no fault 'swap' for electrodes"),
        ("flat:Czz@1", "Did you mean 'Cz'"),
        ("flat:C3,Cz@1", "takes one sensor"),
        ("bridged:Cz@1", "two different sensors"),
        ("bridged:Cz,cz@1", "two different sensors"),
        ("flat:Cz@-1", "The start is '-1'"),
        ("flat:Cz@nan", "The start is 'nan'"),
        ("flat:Cz@1+5s", "The duration is '5s'"),
        ("flat:Cz@1+0", "no sample"),
        ("flat:Cz@20", "ends at 20 s"),
    ],
)
def test_a_wrong_fault_is_refused_with_an_example_that_works(spec, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        with_faults(EEG, [spec])

    with_faults(EEG, [str(refusal.value).partition("Example: ")[2]])
