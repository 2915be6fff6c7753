"""The anesthesia measures: against oracles, on real cases, and through the five traps."""

import numpy as np
import ordpy
import pytest
from mne.time_frequency import psd_array_multitaper
from numpy.testing import assert_allclose

import monitoring
from monitoring import burst_suppression, column, monitor, one_channel, ratio_errors
from signals import eeg, events, graphs
from streamgsp import Config, InputError, Pipeline, Status, Stream
from streamgsp.anesthesia import global_coherence, multitaper, permutation_entropy, spectral_edge
from streamgsp.io.wire import pack, unpack
from streamgsp.pipeline.fits import run_fit
from streamgsp_simulators import anesthesia, simulate

ON = {"anesthesia": {}}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def awake(seconds, rate=128):
    return burst_suppression(0, 0, rate, channels=1)[1][: seconds * rate, 0]


@pytest.mark.parametrize("n", [512, 713])
def test_spectra_agree_with_mne(n):
    x = noise(n, 3).cumsum(axis=0)
    theirs, hz = psd_array_multitaper(
        x.T, 128, bandwidth=6 * 128 / n, normalization="full", verbose=False
    )
    ours = multitaper(x, 128)
    assert_allclose(ours[0], hz)
    assert_allclose(ours[1], theirs.T, rtol=1e-9)


@pytest.mark.parametrize(("order", "lag"), [(3, 1), (3, 2), (5, 3)])
def test_entropy_agrees_with_ordpy(order, lag):
    x = noise(900, 2).cumsum(axis=0)
    theirs = [ordpy.permutation_entropy(each, dx=order, taux=lag) for each in x.T]
    assert_allclose(permutation_entropy(x, order, lag), theirs, rtol=1e-12)


def test_edges_of_a_flat_spectrum_and_coherence_of_one_source():
    hz = np.arange(200) / 4
    assert spectral_edge(hz, np.ones(200)) == pytest.approx(0.1 + 0.95 * 29.9)
    assert spectral_edge(hz, np.ones(200), 0.5) == pytest.approx(15.05)
    assert_allclose(global_coherence(noise(20, 3, 1) * noise(8) + 0j), 1)
    assert global_coherence(noise(500, 3, 8) + 0j).max() < 0.2


@pytest.mark.parametrize("rate", [89, 178.15, 250, 1000, 2048])
def test_the_topic_gives_true_powers_at_any_rate(rate):
    t = np.arange(round(rate) * 8) / rate
    x = 2e4 + 30 * np.sin(2 * np.pi * 2.5 * t) + 20 * np.sin(2 * np.pi * 10 * t)
    messages = monitor(Stream.eeg(["Fp1"], rate), x[:, None])
    assert [m["index"] + 1 for m in messages] == [k * round(rate) for k in range(1, 9)]
    last = messages[-1]
    assert last["time"] == pytest.approx(t[-1])
    assert [last["power"][band] for band in ("delta", "alpha")] == pytest.approx([450, 200], 0.01)
    assert last["relative_power"]["alpha"] == pytest.approx(200 / 650, 0.01)
    assert last["spectrum"].sum() / 2 == pytest.approx(650, 0.02)
    assert 10 < last["spectral_edge"] < 10.8
    assert "anteriorization" not in last


def test_alpha_moves_to_the_front_in_the_propofol_volunteer(data):
    before, after = (
        column(monitoring.volunteer(data, state)[3:], "anteriorization")
        for state in monitoring.VOLUNTEER
    )
    assert np.nanmax(before) < -0.8
    assert np.nanmin(after) > 0.3


@pytest.mark.parametrize("name", monitoring.SENSOR_CHECKS_S)
def test_real_sensor_checks_are_not_suppression(data, name):
    samples, _ = monitoring.operation(data, name)
    for at in monitoring.SENSOR_CHECKS_S[name]:
        messages = one_channel(samples[(at - 65) * 128 : (at + 20) * 128])
        assert monitoring.rise(column(messages, "suppression_ratio"), 65) < 3
        assert messages[-1]["valid_fraction"] < 0.9


@pytest.mark.parametrize(
    ("share", "options"),
    [
        (0, {"noise_uv": 2}),
        (0.1, {}),
        (0.3, {"heart_uv": 50}),
        (0.5, {"rate": 128, "channels": 1}),
        (0.7, {"noise_uv": 0.3, "rate": 500}),
        (0.9, {"noise_uv": 2}),
    ],
)
def test_the_ratio_is_within_3_points_of_the_truth(share, options):
    assert np.abs(ratio_errors(*burst_suppression(share, 7, **options))).max() < 3


def test_trap_1_neither_repair_nor_a_reference_invents_suppression():
    stream = Stream.eeg(["Fp1", "Fp2", "F7", "F8"], 128)
    same = awake(20)[:, None] + 0.5 * noise(20 * 128, 4)
    plain = monitor(stream, same)
    marked = monitor(stream, same, eeg={"reference": "average"}, repair={"bad": ["F7"]})
    assert (plain[-1]["channels"], marked[-1]["channels"]) == (4, 3)
    assert plain[-1]["suppression_ratio"] == marked[-1]["suppression_ratio"] == 0


def test_trap_2_suppression_faults_no_sensor_and_teaches_nothing():
    stream, samples = eeg(50)
    quiet = slice(20 * 256, None)
    samples[quiet] = noise(30 * 256, 32) * np.linspace(0.3, 2, 32)
    out = Pipeline(stream, ON).process(samples)
    assert (out.status[quiet] == Status.MEASURED).all()
    first, *_, last = (m["weights"] for m in graphs(out.messages) if m["index"] > 25 * 256)
    assert_allclose(last, first, atol=1e-6)
    assert [m["alarm"] for m in events(out.messages, "alarm")] == ["suppression"]


@pytest.mark.parametrize(
    ("stretch", "condition"),
    [
        (lambda x: 0 * x + 17, "lost"),
        (lambda x: x * np.nan, "lost"),
        (lambda x: x * 1e-6, "lost"),  # volts
        (lambda x: np.sin(np.arange(len(x)) * 2.2) + 0.1 * noise(len(x)), "sensor_check"),
        (lambda x: (2000 * noise(len(x))).clip(-125, 125), "artefact"),
    ],
)
def test_traps_3_and_4_what_is_not_eeg_is_left_out(stretch, condition):
    x = awake(70)
    x[30 * 128 : 60 * 128] = stretch(x[30 * 128 : 60 * 128])
    messages = one_channel(x)
    assert np.nanmax(column(messages, "suppression_ratio")) < 2
    assert messages[-1]["valid_fraction"] == pytest.approx(33 / 63, abs=0.06)
    assert messages[50]["condition"] == condition
    assert np.isnan([messages[50][name] for name in ("spectral_edge", "entropy")]).all()
    assert np.isnan(messages[50]["spectrum"]).all()
    assert {alarm["kind"] for alarm in messages[55]["alarms"]} == {"technical"}
    assert not messages[-1]["alarms"]


def test_trap_4_a_gap_counts_as_lost_time():
    stream, samples, _ = burst_suppression(0.9, 0, 128, channels=1)
    times = np.arange(len(samples)) / 128
    times[100 * 128 :] += 70
    messages = monitor(stream, samples, times)
    assert messages[99]["suppression_ratio"] > 80
    assert np.isnan(messages[101]["suppression_ratio"])
    assert messages[-1]["valid_fraction"] == pytest.approx(20 / 63, abs=0.02)


@pytest.fixture(scope="module")
def case():
    recording = simulate("anesthesia")
    stream = Stream.from_description(recording.description)
    pipeline = Pipeline(stream, ON)
    messages = pipeline.process(recording.read(anesthesia.CASE_S * 256)).messages
    return [m for m in messages + pipeline.finish() if m["topic"] == "anesthesia"], messages


def test_trap_5_there_is_no_depth_index(case):
    numbers = {key for key, value in case[0][99].items() if isinstance(value, float)}
    assert numbers == {
        *("time", "step", "spectral_edge", "median_frequency", "entropy", "anteriorization"),
        *("suppression_ratio", "valid_fraction"),
    }


def test_the_simulated_case_shows_its_truth(case):
    seconds, messages = case
    before, during, after = (seconds[at] for at in (25, 100, 355))
    assert max(before["anteriorization"], after["anteriorization"]) < -0.4
    assert during["anteriorization"] > 0.3
    assert during["spectral_edge"] < before["spectral_edge"] - 3
    assert during["entropy"] < before["entropy"]
    assert during["global_coherence"][21] > 0.6 > during["global_coherence"][4]
    assert before["baseline_model"] == after["baseline_model"] < after["model"]
    assert during["graph_spectrum"]["alpha"].sum() == pytest.approx(1)
    for at in range(63, 235):
        truth = 100 * anesthesia.suppressed(np.arange(at - 62, at + 1, 0.01)).mean()
        assert seconds[at]["suppression_ratio"] == pytest.approx(truth, abs=3)
    assert seconds[244]["condition"] == "artefact"
    assert seconds[280]["channels"] == 31
    faulted = {m["sensor"] for m in events(messages, "sensor") if not 240 < m["time"] < 255}
    assert faulted == {anesthesia.LOOSE}
    alarms = [(m["alarm"], m["state"]) for m in events(messages, "alarm")]
    assert sorted(alarms) == [
        (name, state) for name in ("electrode", "suppression") for state in ("cleared", "raised")
    ]


def test_an_alarm_waits_and_stays_acknowledged_through_a_restart():
    stream, samples, _ = burst_suppression(0.5, 1, 128, channels=1)
    pipeline = Pipeline(stream, ON)
    messages = pipeline.process(samples[: 60 * 128]).messages
    (raised,) = events(messages, "alarm")
    over = next(m for m in messages if m.get("suppression_ratio", 0) >= 10)
    assert raised["time"] - over["time"] >= 10
    pipeline.apply({"command": "acknowledge", "alarm": "suppression"})
    assert [m["state"] for m in events(pipeline.finish(), "alarm")] == ["acknowledged"]
    successor = Pipeline(stream, ON)
    successor.restart(pipeline.index, 1, unpack(pack(pipeline.memory())))
    last = successor.process(samples[60 * 128 : 64 * 128]).messages[-1]
    assert [alarm["acknowledged"] for alarm in last["alarms"]] == [True]
    assert last["valid_fraction"] > 0.95


def test_a_late_slow_lane_skips_no_window():
    stream, samples, _ = burst_suppression(0.5, 1, 128, channels=1)
    asked, messages = [], []
    pipeline = Pipeline(stream, ON, slow_lane=lambda *request: asked.append(request))
    for chunk in np.split(samples, 12):
        messages += pipeline.process(chunk).messages
        while asked:
            name, at, arguments = asked.pop()
            pipeline.deliver(name, at, run_fit(name, arguments))
    ratios = [m["suppression_ratio"] for m in messages if m["topic"] == "anesthesia"]
    assert len(ratios) >= 100
    assert_allclose(ratios, column(monitor(stream, samples), "suppression_ratio")[: len(ratios)])


def test_the_section_is_turned_on_by_naming_it_and_off_for_one_stream():
    config = Config.of({"anesthesia": None, "streams": [{"name": "other", "anesthesia": False}]})
    assert Pipeline(Stream.eeg(2, 128), config).reports == ["anesthesia"]
    assert not Pipeline(Stream.eeg(2, 128, name="other"), config).reports
    assert not Pipeline(Stream.markers(2, 100), config).reports


@pytest.mark.parametrize(
    ("config", "command", "words"),
    [
        ({}, {"command": "baseline"}, "needs the section `anesthesia`"),
        (ON, {"command": "acknowledge", "alarm": "supression"}, "Did you mean 'suppression'"),
        ({"anesthesia": {"channels": ["Oz"]}}, None, "anesthesia.channels"),
        ({"anesthesia": {"alarm": {}}}, None, "anesthesia: 'alarm' is not a key"),
        ({"anesthesia": {"alarms": {"delay": "10 s"}}}, None, "anesthesia.alarms.delay is '10 s'"),
    ],
)
def test_wrong_input_names_its_cause(config, command, words):
    with pytest.raises(InputError, match=words):
        Pipeline(Stream.eeg(["Fp1"], 128), config).apply(command)
