from itertools import pairwise

import numpy as np
import pygsp
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, sosfilt, sosfilt_zi
from scipy.spatial.transform import Rotation

from signals import eeg, events, graphs, markers
from streamgsp import Graph, InputError, Pipeline, Status, Stream


def band_passed(x, rate):
    sos = butter(4, [1, 40], "bandpass", fs=rate, output="sos")
    return sosfilt(sos, x, axis=0, zi=sosfilt_zi(sos)[..., None] * x[0])[0]


def rms(x):
    return np.sqrt(np.mean(x**2))


def test_the_signal_is_the_band_pass_from_steady_state():
    stream, x = eeg(8)
    out = Pipeline(stream).process(x)
    assert_allclose(out.signal, band_passed(x, 256), atol=1e-8)
    assert (out.status == Status.MEASURED).all()


@pytest.mark.parametrize("chunk", [7, 5000])
@pytest.mark.parametrize("n_sensors", [30, 32])
def test_results_agree_with_pygsp_on_each_published_graph(chunk, n_sensors):
    stream, x = eeg(12)
    pipeline = Pipeline(Stream.eeg(stream.sensors[:n_sensors], 256))
    outputs = [pipeline.process(x[i : i + chunk, :n_sensors]) for i in range(0, len(x), chunk)]
    published = graphs(m for out in outputs for m in out.messages)
    assert [m["origin"] for m in published] == ["geometry", "learned", "learned"]
    for message in published:
        signal, gft, smoothness, filtered = (
            np.concatenate([getattr(out, name)[out.model == message["model"]] for out in outputs])
            for name in ("signal", "gft", "smoothness", "filtered")
        )
        oracle = pygsp.graphs.Graph(message["weights"])
        oracle.compute_fourier_basis()
        signs = np.sign(np.sum(oracle.U * message["basis"], axis=0))
        heat = pygsp.filters.Heat(oracle, scale=oracle.lmax)
        assert_allclose(gft, oracle.gft(signal.T).T * signs, atol=1e-9)
        assert_allclose(
            smoothness, np.diag(oracle.dirichlet_energy(signal.T)), rtol=1e-9, atol=1e-9
        )
        assert_allclose(filtered, heat.filter(signal.T, method="exact").T, atol=1e-9)


def test_eigenvalues_ascend_and_signs_follow_the_previous_graph():
    stream, x = eeg(40)
    published = graphs(Pipeline(stream).process(x).messages)
    for before, after in pairwise(published):
        assert (np.diff(after["eigenvalues"]) >= 0).all()
        assert sorted(after["predecessors"]) == list(range(32))
        assert (np.sum(before["basis"][:, after["predecessors"]] * after["basis"], 0) > 0).all()


def test_offsets_units_and_other_channels_change_nothing():
    stream, x = eeg(12)
    offsets = np.random.default_rng(0).uniform(-20_000, 20_000, 32)
    other = Pipeline(Stream.eeg(["Trigger", *stream.sensors, "ECG"], 256, unit="V"))
    got = other.process(np.pad((x + offsets) * 1e-6, [(0, 0), (1, 1)], constant_values=np.nan))
    assert other.sensors == list(stream.sensors)
    assert_allclose(
        got.filtered, Pipeline(Stream.eeg(stream.sensors, 256)).process(x).filtered, atol=1e-5
    )
    assert not got.status.any()


@pytest.mark.parametrize("poison", [np.nan, np.inf, -np.inf, 1e300])
@pytest.mark.parametrize("length", [1, 8, 300])
def test_what_is_no_number_spoils_nothing_after_it(poison, length):
    stream, x = eeg(14)
    truth = band_passed(x, 256)
    x[2000 : 2000 + length, 15] = poison
    out = Pipeline(stream).process(x)
    assert (out.status[2000 : 2000 + length, 15] == Status.REPAIRED).all()
    assert not out.status[2000 + length + 512 :].any()
    error = out.signal - truth
    assert np.abs(error[out.status == Status.MEASURED]).max() < 0.15 * rms(truth[:, 15])
    assert rms(error[2000:2400, 15]) < 0.5 * rms(truth[:, 15])
    states = [(m["sensor"], m["reason"]) for m in events(out.messages, "sensor")]
    assert states == [("Cz", "missing"), ("Cz", None)]


def test_a_channel_may_return_with_another_offset():
    stream, x = eeg(14)
    truth = band_passed(x, 256)
    x[2000:2100, 15], x[2100:, 15] = np.nan, x[2100:, 15] + 20_000
    assert rms((Pipeline(stream).process(x).signal - truth)[2000:, 15]) < 0.5 * rms(truth[:, 15])


def test_the_notch_removes_mains():
    stream, x = eeg(4)
    mains = 20 * np.sin(2 * np.pi * 50 * np.arange(len(x)) / 256)[:, None]
    config = {"eeg": {"band": [1, 100], "notch": 50}}
    left = (
        Pipeline(stream, config).process(x + mains).signal
        - Pipeline(stream, config).process(x).signal
    )
    assert rms(left[512:]) < 0.1


def test_a_low_edge_of_zero_or_no_band_keeps_the_offset():
    x = np.full((50, 2), 123.0)
    for band in ([0, 40], None):
        out = Pipeline(Stream.eeg(2, 256), {"eeg": {"band": band}}).process(x)
        assert_allclose(out.signal, x)


@pytest.mark.parametrize("reference", ["average", ["T7", "t8"], "laplacian"])
def test_referencing_follows_repair(reference):
    stream, x = eeg(3)
    x[:, 15] += 5000 * np.sin(np.arange(len(x)))
    config = {"repair": {"bad": ["Cz"]}}
    plain = Pipeline(stream, config).process(x).signal
    got = Pipeline(stream, config | {"eeg": {"reference": reference}}).process(x).signal
    if reference == "laplacian":
        shared = 30 * np.sin(np.arange(len(x)) / 5)[:, None]
        other = Pipeline(stream, config | {"eeg": {"reference": reference}}).process(x + shared)
        assert_allclose(other.signal, got, atol=1e-6)
        assert 0.02 * rms(plain) < rms(got) < 0.7 * rms(plain)
    else:
        columns = slice(None) if reference == "average" else [13, 17]
        assert_allclose(got, plain - plain[:, columns].mean(axis=1, keepdims=True), atol=1e-9)


def test_an_estimated_reference_makes_every_channel_an_estimate():
    stream, x = eeg(1)
    out = Pipeline(stream, {"eeg": {"reference": ["Cz"]}, "repair": {"bad": ["Cz"]}}).process(x)
    assert (out.status == Status.REPAIRED).all()


def test_an_unplaced_channel_is_unavailable_until_it_is_learned():
    _, x = eeg(12)
    x = x[:, [6, 14, 15, 16, 24, 10, 11]]
    x[100:300, 6] = x[400:500, 2] = x[2500:2700, 6] = np.nan
    pipeline = Pipeline(Stream.eeg(["Fz", "C3", "Cz", "C4", "Pz", "FC1", "X1"], 256))
    assert "not known" in pipeline.describe_sensors()[6]["note"]
    out = pipeline.process(x)
    assert (out.status[100:300, 6] == Status.UNAVAILABLE).all()
    assert (out.status[400:500, 2] == Status.REPAIRED).all()
    assert (out.status[2500:2700, 6] == Status.REPAIRED).all()
    assert np.isfinite(out.gft).all()


@pytest.mark.parametrize("method", ["log_degree", "fgl3sr"])
@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_one_to_four_sensors_without_labels(n, method):
    for stream, x in ((Stream.eeg(n, 256), eeg(12)[1]), (Stream.markers(n, 100), markers(12)[1])):
        x[-300:-280, 0] = np.nan
        pipeline = Pipeline(stream, {"graph": {"method": method}})
        out = pipeline.process(x[:, :n])
        assert out.gft.shape[:2] == (len(x), n)
        assert np.isfinite(out.filtered).all()
        assert pipeline.describe_graph()["origin"] == "learned"


def test_marker_results_describe_velocity():
    stream, x = markers(3)
    pipeline = Pipeline(stream)
    out = pipeline.process(x)
    velocity = np.diff(x, axis=0, prepend=x[:1]) * 100
    assert_array_equal(out.signal, x)
    assert_allclose(out.gft, pipeline.graph.gft(velocity), atol=1e-8)
    assert_allclose(out.smoothness, pipeline.graph.smoothness(velocity), rtol=1e-9)
    assert_allclose(out.filtered, pipeline.graph.filter(velocity, "heat"), atol=1e-8)


def test_where_the_person_stands_and_faces_changes_nothing():
    stream, x = markers(14)
    x[300:380, 5] = x[900:1000, [5, 20]] = np.nan
    turn, shift = Rotation.from_euler("z", 1.1).as_matrix(), [4000, -2500, 30]
    here, there = Pipeline(stream).process(x), Pipeline(stream).process(x @ turn + shift)
    assert_array_equal(there.status, here.status)
    assert_allclose(there.signal, here.signal @ turn + shift, atol=1e-3)
    assert_allclose(there.gft, here.gft @ turn, atol=0.1)
    assert_allclose(there.smoothness, here.smoothness, rtol=1e-4)


def test_markers_that_appear_late_get_their_place_and_none_at_the_origin():
    stream, x = markers(3)
    late = x.copy()
    late[:60], late[60:110, 7] = np.nan, 0
    pipeline, expected = Pipeline(stream), Pipeline(stream)
    out = pipeline.process(late)
    expected.process(x[125:])
    assert (out.status[60:110, 7] == Status.UNAVAILABLE).all()
    assert_allclose(pipeline.graph.weights, expected.graph.weights)


def test_listed_edges_are_the_first_graph():
    config = {"graph": {"edges": [["a", "b"], ["b", "c"]]}}
    pipeline = Pipeline(Stream.markers(["S:a", "S:b", "S:c"], 100), config)
    pipeline.process(np.random.default_rng(0).normal(size=(50, 3, 3)))
    assert_allclose(pipeline.graph.weights, 0.75 * np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]]))


def test_a_saved_graph_is_matched_by_label_and_stays_frozen(tmp_path):
    stream, x = eeg(12)
    graph = Graph.learn(x, labels=stream.sensors)
    graph.save(tmp_path / "graph.json")
    config = {"graph": {"file": str(tmp_path / "graph.json"), "frozen": True}}
    out = Pipeline(Stream.eeg(stream.sensors[::-1], 256), config).process(x[:, ::-1])
    assert len(graphs(out.messages)) == 1
    assert_allclose(out.gft, graph.gft(band_passed(x, 256)), atol=1e-7)
    with pytest.raises(InputError, match="made for other sensors"):
        Pipeline(Stream.eeg(["Fz", "X9"], 256), config)


def test_freezing_stops_a_fit_on_its_way_and_relearning_resumes():
    stream, x = eeg(30)
    pipeline = Pipeline(stream)
    pipeline.process(x[:1400])
    pipeline.apply({"command": "freeze"})
    assert not graphs(pipeline.process(x[1400:4000]).messages)
    pipeline.apply({"command": "relearn"})
    assert graphs(pipeline.process(x[4000:]).messages)[0]["index"] == 21 * 256


def test_a_filter_command_is_a_new_model_and_finish_hands_over_its_messages():
    stream, x = eeg(1)
    pipeline = Pipeline(stream)
    pipeline.process(x[:100])
    pipeline.apply({"command": "filter", "kind": "highpass", "cutoff": 0.5})
    assert [(m["topic"], m["index"], m["model"]) for m in pipeline.finish()] == [
        ("events", 100, 1),
        ("graph", 100, 1),
    ]
    out = pipeline.process(x[100:])
    assert_allclose(
        out.filtered, pipeline.graph.filter(out.signal, "highpass", cutoff=0.5), atol=1e-9
    )


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda: Pipeline(Stream.eeg(2, 64)), "Nyquist rate of 32 Hz"),
        (lambda: Pipeline(Stream.eeg(2, 90), {"eeg": {"notch": 50}}), "eeg.notch"),
        (lambda: Pipeline(Stream.eeg(2, 256), {"eeg": {"reference": ["M1"]}}), "eeg.reference"),
        (lambda: Pipeline(Stream.eeg(2, 256), {"eeg": {"reference": "laplacian"}}), "montage"),
        (lambda: Pipeline(Stream.eeg(2, 256)).process(np.zeros((2, 9))), r"\(n, 2\), time first"),
        (lambda: Pipeline(Stream.eeg(2, 256)).process(np.zeros((3, 2)), [1]), "as many times"),
        (lambda: Pipeline(Stream.eeg(2, 256)).apply({"command": "filtre"}), "mean 'filter'"),
    ],
)
def test_bad_input_names_its_cause(act, cause):
    with pytest.raises(InputError, match=cause):
        act()
