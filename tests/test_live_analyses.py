"""What each optional section publishes, through `Pipeline`."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, sosfilt
from sklearn.metrics import adjusted_rand_score

from signals import CLASSIFIER, eeg, markers, of_topic, with_ecg
from streamgsp import Config, Graph, InputError, Pipeline, Stream, networks
from streamgsp.graph.coupling import coupling
from streamgsp.graph.slepians import slepians
from streamgsp.graph.wavelets import Wavelets

STREAM, SAMPLES = eeg(30)
UNJUDGED = {"repair": {"detect": False}}


def published(topic, config, samples=SAMPLES, stream=STREAM):
    return of_topic(Pipeline(stream, config).process(samples).messages, topic)


def test_per_sample_topics_are_the_librarys_functions():
    region = ["O1", "Oz", "O2"]
    sections = {"bandlimited": {"modes": 4}, "node_smoothness": None, "wavelets": {"bands": 3}}
    config = sections | {"slepians": {"region": region}, "graph": {"frozen": True}}
    pipeline = Pipeline(STREAM, config)
    out, graph = pipeline.process(SAMPLES[:600]), pipeline.graph
    for topic, expected in {
        "bandlimited": graph.bandlimited(out.signal, 4),
        "node_smoothness": graph.node_smoothness(out.signal),
        "wavelets": Wavelets(graph, 3).transform(out.signal),
        "slepians": out.signal @ slepians(graph, region, 8).vectors,
    }.items():
        assert_allclose(out.topics[topic][topic], expected, atol=1e-9)


def test_gradients_stay_aligned_and_leave_out_what_is_not_measured():
    samples = SAMPLES.copy()
    samples[20 * 256 :, 5] = np.nan
    *_, first, _, _, _, _, _, last = published("gradients", {"gradients": {}}, samples)
    assert_array_equal(np.isnan(last["gradients"]).any(axis=1), np.arange(32) == 5)
    pairs = (np.delete(m["gradients"], 5, 0).ravel() for m in (first, last))
    assert np.corrcoef(*pairs)[0, 1] > 0.8


def test_coupling_takes_the_users_graph_by_label_and_then_needs_no_file(tmp_path):
    own = Graph.learn(SAMPLES, "correlation", STREAM.sensors).with_laplacian("normalised")
    own.select(range(31, -1, -1), STREAM.sensors[::-1]).save(file := tmp_path / "own.json")
    config = Config.of({"coupling": {"file": str(file), "modes": 5}} | UNJUDGED).model_dump()
    file.unlink()
    out = Pipeline(STREAM, config).process(SAMPLES)
    message = of_topic(out.messages, "coupling")[-1]
    window = out.signal[: message["index"] + 1][-2560:]
    window = window - window.mean(axis=0)
    expected = coupling(own, window - window.mean(axis=1, keepdims=True), 5)
    assert_allclose(message["decoupling"], expected.decoupling, atol=1e-5)


def test_regression_takes_the_heartbeat_and_less_eeg_than_the_mode():
    stream, samples = with_ecg(30)
    clean, left = Pipeline(STREAM, UNJUDGED).process(SAMPLES).signal[-1280:], {}
    for method in ("regression", "mode"):
        out = Pipeline(stream, {"ecg": {"method": method, "lag": 0.1}} | UNJUDGED).process(samples)
        left[method] = np.std(out.topics["without_ecg"]["without_ecg"][-1280:] - clean)
    assert left["regression"] < 0.2 * np.std(out.signal[-1280:] - clean)
    assert left["regression"] < left["mode"]
    report = of_topic(out.messages, "ecg")[-1]
    assert report["regression"]["lag"] == 10
    assert report["regression"]["eeg_lost"] < 0.01 < report["mode"]["eeg_lost"]


def test_repaired_samples_never_count_towards_connectivity():
    samples = SAMPLES.copy()
    samples[10 * 256 :, 3] = samples[22 * 256 : 23 * 256, 7] = np.nan
    out = Pipeline(STREAM, {"connectivity": {}}).process(samples)
    message = of_topic(out.messages, "connectivity")[-1]
    window = np.where(out.status, np.nan, out.signal)[: message["index"] + 1][-2560:]
    assert_allclose(message["connectivity"], networks.connectivity(window, 256), atol=1e-5)
    assert np.isfinite(out.signal[-1, 3])
    assert np.isnan(message["connectivity"][:, 3]).all()


def test_module_labels_last_and_follow_a_change():
    rng, groups = np.random.default_rng(0), np.arange(32) // 8
    sections = butter(2, [8, 13], "bandpass", fs=256, output="sos")
    rhythms = 100 * sosfilt(sections, rng.normal(size=(80 * 256, 4)), axis=0)
    moved = np.where(np.arange(32) < 3, 2, groups)
    samples = np.r_[rhythms[: 40 * 256, groups], rhythms[40 * 256 :, moved]]
    samples += rng.normal(0, 5, samples.shape)
    samples[60 * 256 :, 31] = np.nan
    section = {"method": "coherence", "bands": {"alpha": [8, 13]}, "window": 4, "density": 0.25}
    messages = published("modules", {"modules": section} | UNJUDGED, samples)
    labels = np.array([message["labels"][0] for message in messages[1:]])
    assert adjusted_rand_score(labels[0], groups) == 1
    assert (labels[:, 3:31] == labels[0, 3:31]).all()
    assert (labels[:19, :3] == labels[0, 3]).all()
    assert (labels[21:, :3] == labels[0, 16]).all()
    assert labels[-1, 31] == -1
    assert_array_equal(messages[24]["flexibility"][0] > 0, np.arange(32) < 3)


def test_the_hierarchy_finds_a_bodys_limbs():
    stream, samples = markers(30)
    levels = published("hierarchy", {"hierarchy": {}}, samples, stream)[-1]["levels"]
    modules = [dict(zip(stream.sensors, level, strict=True)) for level in levels]
    ends = [
        [side + name for name in end] for side in "LR" for end in (("WRA", "WRB"), ("HEE", "TOE"))
    ]
    assert any(
        all(module[a] == module[b] for a, b in ends) and len({module[a] for a, _ in ends}) == 4
        for module in modules
    )


def test_a_classifier_of_format_version_1_runs_in_any_channel_order():
    config = {"classifier": {"file": str(CLASSIFIER)}} | UNJUDGED
    alpha = np.outer(np.sin(np.arange(len(SAMPLES)) * 0.25), STREAM.positions[:, 1] / 2)
    plain, strong = (published("classifier", config, x)[-1] for x in (SAMPLES, SAMPLES + alpha))
    assert plain["classes"] == ["alpha", "plain"]
    assert min(plain["probabilities"][1], strong["probabilities"][0]) > 0.8
    backwards = Stream.eeg(STREAM.sensors[::-1], 256)
    again = published("classifier", config, SAMPLES[:, ::-1], backwards)[-1]
    assert_allclose(again["probabilities"], plain["probabilities"], atol=1e-6)
    assert np.isnan(published("classifier", config, SAMPLES * np.nan)[-1]["probabilities"]).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "Upgrade streamgsp"),
        ({"format": "streamgsp-graph"}, "not a saved classifier"),
        ({"classes": ["one"]}, "damaged"),
        ({"mean": [[0]] * 3}, "damaged"),
    ],
)
def test_a_wrong_classifier_file_names_its_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        networks.Classifier.load(
            "model.json", json.dumps(json.loads(CLASSIFIER.read_text()) | change)
        )


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"classifier": {"file": str(CLASSIFIER)}}, "trained on other channels"),
        ({"classifier": {}}, "needs a file"),
        ({"coupling": {"file": "none.json"}}, "Cannot read"),
        ({"modules": {"window": 2}}, "modules: A window of 2 s is too short for the band delta"),
        ({"connectivity": {"bands": {"slow": [0.5, 4]}, "window": 20}}, "eeg.band keeps only"),
        ({"gradients": {"count": 4}}, "fewer gradients"),
        ({"slepians": {"region": ["Fy"]}}, "slepians.region"),
        ({"ecg": {}}, "ecg.channel"),
        ({"ecg": {"channel": "Cz"}}, "electrode on the head"),
    ],
)
def test_what_cannot_run_is_refused_at_the_start(config, cause):
    with pytest.raises(InputError, match=cause):
        Pipeline(Stream.eeg(["Fz", "Cz", "Pz", "Oz"], 256), config)
