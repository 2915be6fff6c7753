"""`streamgsp train`. It needs the extra `train`."""

import mne
import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch_geometric.data import Batch

from reproduce.classification import children_and_adults
from rig import streamgsp
from signals import eeg, of_topic
from streamgsp import Pipeline
from streamgsp.training import cgcn
from streamgsp.training.examples import Examples
from streamgsp.training.validation import splits, validate

STREAM, SAMPLES = eeg(80)
ALPHA = np.outer(np.sin(np.arange(len(SAMPLES)) * 0.25), STREAM.positions[:, 1] / 2)


@pytest.fixture(scope="module")
def examples():
    rng = np.random.default_rng(0)
    series = rng.normal(size=(24, 12, 80))
    series[::2, :4] += series[::2, :1]
    matrices = np.array([np.corrcoef(x) for x in series])
    return Examples.of(matrices, ["a", "b"] * 12, [str(i // 3) for i in range(24)])


def test_the_saved_network_is_the_trained_one(examples):
    network = cgcn.fitted(examples, seed=0, epochs=3)
    with torch.no_grad():
        expected = network(Batch.from_data_list(cgcn.as_graphs(examples))).softmax(1)
    saved = cgcn.exported(network, examples)
    assert_allclose([saved.probabilities(m) for m in examples.matrices], expected, atol=1e-5)


def test_it_has_the_papers_size():
    assert sum(p.numel() for p in cgcn.Network(39, 2).parameters()) == 6946


def test_no_person_is_on_both_sides_of_a_fold(examples):
    for known, unseen in splits(examples, 5, 0):
        assert not set(examples.people[known]) & set(examples.people[unseen])


def test_children_are_told_from_adults(data):
    repeats = [validate(cgcn.train, children_and_adults(data), 5, seed) for seed in range(3)]
    majority, _, network = np.mean(repeats, axis=0)[:, 0]
    assert (majority, network >= 0.9) == (0.5, True)


def test_a_table_of_recordings_gives_a_model_that_runs_live(tmp_path):
    rows = []
    for person in range(3):
        for label, samples in {"plain": SAMPLES, "alpha": SAMPLES + ALPHA}.items():
            part = samples[20 * 256 * person :][: 20 * 256].T * 1e-6
            raw = mne.io.RawArray(part, mne.create_info(list(STREAM.sensors), 256, "eeg"))
            raw.save(tmp_path / (name := f"{label}{person}_raw.fif"))
            rows.append(f"P{person};{name};{label};")
    table = tmp_path / "people.csv"
    table.write_text("\r\n".join(["Study 1;;;", "", "Person;FILE;Label;", *rows]), "utf-8-sig")
    status, said = streamgsp(
        "train", table, "--out", tmp_path / "model.json", "--window=6", "--repeats=1"
    )
    assert (status, "Examples of 3 people: 9 alpha, 9 plain" in said) == (0, True), said
    scores = {line[:21].strip(): line[21:26] for line in said.splitlines()[2:5]}
    assert scores == {"Majority class": "0.500", "Logistic regression": "1.000", "cGCN": "1.000"}
    live = Pipeline(STREAM, {"classifier": {"file": str(tmp_path / "model.json")}})
    messages = live.process((SAMPLES + ALPHA)[60 * 256 :]).messages
    assert of_topic(messages, "classifier")[-1]["probabilities"][0] > 0.8


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("label,person\na,1\nA,2\nb,p3\nB,P3", "The class 'b' has one person"),
        ("label,subject\na,1", "no column 'person'"),
        ("label,person\na,1\nb,2", "Give (2, nodes, nodes)"),
        ("label,person\na,1\n,2", "Line 3"),
    ],
)
def test_a_wrong_table_names_its_cause(tmp_path, rows, cause):
    (table := tmp_path / "table.csv").write_text(rows)
    np.save(matrices := tmp_path / "matrices.npy", np.ones((4, 3, 3)))
    status, said = streamgsp(
        "train", table, "--matrices", matrices, "--out", tmp_path / "model.json"
    )
    assert (status, cause in said) == (1, True), said
