import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import butter, sosfilt

from signals import eeg, events, recorded
from streamgsp import Pipeline, Status, Stream
from streamgsp.io.metadata import parse_description
from streamgsp.repair.eeg.verdicts import _quantile
from streamgsp_simulators import simulate
from streamgsp_simulators.faults import with_faults

RATE, CZ = 256, 15


def rms(x):
    return np.sqrt(np.mean(x**2))


def band_passed(x, rate=RATE):
    return sosfilt(butter(4, [1, 40], "bandpass", fs=rate, output="sos"), x - x[0], axis=0)


def faulty(*specs, seconds=32, config=None):
    pipeline = Pipeline(eeg(1)[0], config)
    return pipeline, pipeline.process(with_faults(simulate("eeg"), specs).read(seconds * RATE))


def verdicts(out):
    return [(m["sensor"], m["reason"]) for m in events(out.messages, "sensor")]


@pytest.mark.parametrize("band", [[1, 40], [8, 12], [0.5, 100]])
@pytest.mark.parametrize("kind", ["flat", "railed", "noisy", "popping", "mains", "detached"])
def test_a_fault_is_found_named_repaired_and_released(kind, band):
    config = {"eeg": {"band": band}}
    _, out = faulty(f"{kind}:Cz@14+4", config=config)
    reasons = [reason for _, reason in verdicts(out)]
    assert {sensor for sensor, _ in verdicts(out)} == {"Cz"}
    assert kind in reasons[:2]
    assert reasons[-1] is None
    during = slice(15 * RATE, 18 * RATE)
    assert (out.status[during, CZ] == Status.REPAIRED).all()
    truth = faulty(config=config)[1].signal
    assert rms((out.signal - truth)[during, CZ]) < 0.3 * rms(truth[during, CZ])
    released = np.flatnonzero(out.status[:, CZ])[-1] + 1
    assert rms((out.signal - truth)[released:, CZ]) < 0.3 * rms(truth[during, CZ])


@pytest.mark.parametrize("kind", ["flat", "noisy", "mains", "detached"])
def test_a_sensor_that_was_never_healthy_is_found_and_filled_from_geometry(kind):
    pipeline, out = faulty(f"{kind}:Cz@0")
    assert (out.status[7 * RATE :, CZ] == Status.REPAIRED).all()
    assert not np.delete(out.status, CZ, axis=1).any()
    truth = band_passed(eeg(32)[1])[7 * RATE :, CZ]
    assert rms(out.signal[7 * RATE :, CZ] - truth) < 0.3 * rms(truth)
    assert pipeline.graph.weights[CZ].sum() > 0.5
    qualities = [row["quality"] for row in pipeline.describe_sensors()]
    assert qualities.pop(CZ) == 0
    assert np.median(qualities) > 0.7


def test_a_sensor_that_was_never_healthy_has_a_way_back():
    _, out = faulty("detached:Cz@0+14", seconds=34)
    assert out.status[13 * RATE, CZ]
    assert not out.status[28 * RATE :].any()


def test_neighbours_that_fail_together_are_both_found():
    _, out = faulty("noisy:Cz@14+4", "detached:CP1@14+4", "flat:FC2@14+4")
    assert {sensor for sensor, _ in verdicts(out)} == {"Cz", "CP1", "FC2"}


def test_a_bridge_is_reported_and_not_replaced():
    pipeline, out = faulty("bridged:C3,Cz@0")
    (event,) = events(out.messages, "bridged")
    assert (event["sensors"], event["active"]) == (["C3", "Cz"], True)
    assert pipeline.describe_sensors()[CZ]["bridged_with"] == ["C3"]
    assert not out.status.any()


@pytest.mark.parametrize("sensor", [0, 13, CZ, 30])
@pytest.mark.parametrize("shape", ["rhythm", "spike", "slow wave"])
def test_what_has_a_field_stays_measured(shape, sensor):
    stream, x = eeg(20)
    t = np.arange(len(x)) / RATE - 16
    course = {
        "rhythm": 60 * np.sin(20 * np.pi * t) * (np.abs(t) < 1),
        "spike": -150 * np.exp(-((t / 0.015) ** 2)) + 60 * np.exp(-(((t - 0.12) / 0.07) ** 2)),
        "slow wave": 150 * np.sin(4 * np.pi * t) * (np.abs(t) < 1),
    }[shape]
    distances = np.linalg.norm(stream.positions - stream.positions[sensor], axis=1)
    x += np.outer(course, np.exp(-0.5 * (distances / 40) ** 2))
    assert not Pipeline(stream).process(x).status.any()


def test_a_fall_of_all_channels_and_the_burst_after_it_stay_measured():
    stream, x = eeg(60)
    x -= x.mean(axis=0)
    x[15 * RATE : 50 * RATE] *= 0.03
    x += np.random.default_rng(0).normal(0, 0.4, x.shape)
    assert not Pipeline(stream).process(x).status.any()


@pytest.mark.parametrize(
    ("fault", "status"),
    [("noise", Status.MEASURED), ("nan", Status.UNAVAILABLE), ("flat", Status.UNAVAILABLE)],
)
def test_when_most_fail_the_stream_is_disturbed_and_nothing_is_invented(fault, status):
    stream, x = eeg(24)
    rows = slice(14 * RATE, 17 * RATE)
    noise = np.random.default_rng(0).normal(0, 200, (3 * RATE, 24))
    x[rows, :24] = {"noise": x[rows, :24] + noise, "nan": np.nan, "flat": x[rows.start, :24]}[fault]
    out = Pipeline(stream).process(x)
    assert [m["active"] for m in events(out.messages, "disturbed")] == [True, False]
    assert (out.status[round(14.5 * RATE) : rows.stop, :24] == status).all()
    assert not out.status[:, 24:].any()
    assert not out.status[-RATE:].any()


def test_unrelated_channels_are_not_all_detached():
    x = np.random.default_rng(0).normal(0, 10, (30 * RATE, 32))
    assert not Pipeline(eeg(1)[0]).process(x).status.any()


def test_a_declared_reference_is_flat_and_no_fault():
    stream, x = eeg(14)
    x -= x[:, [CZ]]
    assert verdicts(Pipeline(stream).process(x)) == [("Cz", "flat")]
    assert not Pipeline(stream, {"eeg": {"recorded_reference": "cz"}}).process(x).status.any()
    channels = "".join(f"<channel><label>{label}</label></channel>" for label in stream.sensors)
    header = (
        "<info><type>EEG</type><channel_count>32</channel_count><nominal_srate>256</nominal_srate>"
        f"<channel_format>float32</channel_format><desc><channels>{channels}</channels>"
        "<reference><label>Cz</label></reference></desc></info>"
    )
    assert not Pipeline(Stream.from_description(parse_description(header))).process(x).status.any()


def test_the_users_mark_overrules_a_verdict():
    pipeline, _ = faulty("flat:Cz@8", seconds=10)
    x = with_faults(simulate("eeg"), ["flat:Cz@8"]).read(14 * RATE)
    pipeline.apply({"command": "mark", "sensor": "Cz", "state": "good"})
    assert not pipeline.process(x[10 * RATE : 12 * RATE]).status.any()
    pipeline.apply({"command": "mark", "sensor": "Cz", "state": "auto"})
    assert pipeline.process(x[12 * RATE :]).status[RATE // 8 :, CZ].all()


def test_the_graph_method_is_harmonic_interpolation():
    pipeline, out = faulty(seconds=1, config={"repair": {"method": "graph", "bad": ["Cz", "CP1"]}})
    assert_allclose((out.signal @ pipeline.graph.laplacian)[:, [CZ, 19]], 0, atol=1e-4)


def test_without_a_high_pass_a_repair_keeps_the_channels_own_offset():
    stream, x = eeg(16)
    x += np.random.default_rng(0).uniform(-20_000, 20_000, 32)
    truth = x[14 * RATE :, CZ].copy()
    x[14 * RATE :, CZ] = np.nan
    out = Pipeline(stream, {"eeg": {"band": None}}).process(x)
    assert rms(out.signal[14 * RATE :, CZ] - truth) < truth.std()


def test_flicker_leaves_the_repair_and_its_bound_right():
    stream, x = eeg(60)
    truth, rng = band_passed(x), np.random.default_rng(0)
    for sensor in range(0, 32, 4):
        hidden = (np.arange(200) % 2).repeat(rng.integers(5, 512, 200))[: len(x)]
        x[hidden > 0, sensor] = np.nan
    x[: 10 * RATE] = eeg(60)[1][: 10 * RATE]
    out = Pipeline(stream).process(x)
    repaired, error = out.status == Status.REPAIRED, np.abs(out.signal - truth)
    assert rms(error[repaired]) < 0.3 * rms(truth[repaired])
    assert np.mean(error[repaired] <= out.error_bound[repaired]) == pytest.approx(0.9, abs=0.05)
    assert not out.error_bound[~repaired].any()


def test_a_sensor_dead_for_an_hour_harms_nothing():
    stream, minute = eeg(60)
    stream, minute = Stream.eeg(stream.sensors[8:24], 128), minute[::2, 8:24]
    minute = np.concatenate([minute, minute[::-1]])  # so that it loops without a step
    dead, hidden = minute.copy(), minute.copy()
    dead[:, 7] = hidden[5000:5640, [7, 11]] = np.nan
    pipelines = healthy, harmed = Pipeline(stream), Pipeline(stream)
    for _ in range(2):
        healthy.process(minute)
    for samples in (minute, *[dead] * 30):
        harmed.process(samples)
    assert np.corrcoef(harmed.graph.weights.ravel(), healthy.graph.weights.ravel())[0, 1] > 0.98
    truth = band_passed(minute, 128)[5000:5640]
    errors = [p.process(hidden).signal[5000:5640] - truth for p in pipelines]
    for sensor in (7, 11):
        assert rms(errors[1][:, sensor]) < 1.1 * rms(errors[0][:, sensor])


@given(st.lists(st.integers(0, 9), min_size=1, max_size=30), st.floats(0, 1))
def test_the_quantile_is_an_order_statistic(values, share):
    expected = sorted(values)[int(share * (len(values) - 1))]
    assert _quantile(np.array(values, float), share) == expected


@pytest.mark.parametrize("name", ["S003R01", "S003R02"])
def test_real_bad_electrodes_are_found_and_no_others(data, name):
    stream, x = recorded(data / f"eeg/eegmmidb/{name}.edf")
    flagged = Pipeline(stream).process(x[: 60 * 160]).status[15 * 160 :].astype(bool).mean(axis=0)
    bad = np.isin(stream.sensors, ["Cp6.", "C4.."])
    assert flagged[bad].min() >= 0.9
    assert flagged[~bad].mean() < 0.002


def test_real_clenches_blinks_and_movement_stay_measured(data):
    stream, x = recorded(data / "eeg/starstim32_500hz.nedf")
    assert not Pipeline(stream).process(x).status.any()


def test_on_real_eeg_learning_beats_geometry(data):
    stream, x = recorded(data / "eeg/eegmmidb/S001R02.edf")
    rows, hidden = slice(40 * 160, 45 * 160), [3, 20, 37, 55]
    truth = band_passed(x, 160)[rows, hidden]
    x[rows, hidden] = np.nan
    learned = Pipeline(stream).process(x).signal[rows, hidden]
    unseen = Pipeline(stream, {"repair": {"bad": [stream.sensors[i] for i in hidden]}}).process(x)
    assert rms(learned - truth) < rms(unseen.signal[rows, hidden] - truth) < 0.5 * rms(truth)
