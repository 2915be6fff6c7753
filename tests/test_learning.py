import mne
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import linprog, minimize

from random_graphs import best_f1, likeness, synthetic
from signals import eeg, recorded
from streamgsp import Graph, InputError, Pipeline, Stream
from streamgsp.learning.fgl3sr import MAX_EIGENVALUE, smoothest_spectrum
from streamgsp.learning.log_degree import log_degree, sparsity
from streamgsp.learning.moments import Moments

METHODS = ["log_degree", "fgl3sr"]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("kind", "least"), [("geometric", 0.92), ("random", 0.85)])
def test_true_edges_are_recovered(method, kind, least):
    rng = np.random.default_rng(0)
    draws = (synthetic(kind, rng) for _ in range(20))
    assert np.mean([best_f1(Graph.learn(x, method).weights, true) for true, x in draws]) >= least


def test_log_degree_minimises_its_objective():
    covariance = np.cov(eeg(4)[1][:, :12].T) / 100
    distances = np.add.outer(np.diag(covariance), np.diag(covariance)) - 2 * covariance
    np.fill_diagonal(distances, np.inf)
    i, j = np.triu_indices(12, 1)
    costs = sparsity(distances, 6) * distances[i, j]

    def objective(w):
        degrees = np.bincount(i, w, 12) + np.bincount(j, w, 12)
        gradient = 2 * costs - 1 / degrees[i] - 1 / degrees[j] + 2 * w
        return 2 * costs @ w - np.log(degrees).sum() + w @ w, gradient

    best = minimize(
        objective, np.ones(len(i)), jac=True, bounds=[(1e-12, None)] * len(i), tol=1e-14
    )
    assert_allclose(log_degree(covariance)[i, j], best.x, atol=1e-5)


@pytest.mark.parametrize("n", [3, 5, 32])
def test_the_eigenvalue_step_agrees_with_highs(n):
    rng = np.random.default_rng(n)
    modes = np.linalg.qr(np.c_[np.ones(n), rng.normal(size=(n, n - 1))])[0][:, 1:]
    i, j = np.triu_indices(n, 1)
    energy, rows = rng.random(n - 1), modes[i] * modes[j]
    best = linprog(energy, rows, np.zeros(len(i)), np.ones((1, n - 1)), [n], (0, MAX_EIGENVALUE))
    assert_allclose(smoothest_spectrum(energy, rows), best.x, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_units_offsets_reference_and_order_do_not_matter(method):
    x, order = eeg(10)[1], np.random.default_rng(0).permutation(32)
    graph = Graph.learn(x, method)
    other = Graph.learn(1e-6 * (x - x[:, :1] + 1e4 * np.arange(32))[:, order], method)
    assert_allclose(other.weights, graph.weights[np.ix_(order, order)], atol=1e-5)
    assert np.trace(graph.laplacian) == pytest.approx(32)


@pytest.mark.parametrize("method", METHODS)
def test_a_bridged_pair_does_not_take_all_the_weight(method):
    x = eeg(10)[1]
    x[:, 5] = x[:, 6]
    graph = Graph.learn(x, method)
    assert graph.weights[5, 6] < 0.1 * graph.weights.sum() / 2
    assert graph.eigenvalues[1] > 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(50, 1), (50, 2), (50, 3), (50, 4), (2, 9), (5, 30)])
def test_few_sensors_and_few_samples_give_a_graph(method, shape):
    graph = Graph.learn(np.random.default_rng(0).normal(size=shape), method)
    assert graph.weights.sum() == pytest.approx(shape[1] if shape[1] > 1 else 0)


def test_learning_needs_no_complete_frame():
    x = eeg(20)[1]
    holed = np.where(np.random.default_rng(0).random(x.shape) < 0.3, np.nan, x)
    holed[np.arange(len(x)), np.arange(len(x)) % 32] = np.nan
    assert likeness(Graph.learn(holed).weights, Graph.learn(x).weights) > 0.99


def test_an_absent_sensor_keeps_its_regression_and_its_own_variance():
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(5, 5))
    moments = Moments.empty(5).updated(rng.normal(size=(500, 5)) @ mixing, fewest=2)
    before = np.linalg.inv(moments.covariance)[0]
    for _ in range(200):
        rows = rng.normal(size=(100, 5)) @ mixing * 2
        rows[:, 0] = np.nan
        moments = moments.updated(rows, fewest=2, keep=0.9)
    assert_allclose(np.linalg.inv(moments.covariance)[0], before, rtol=0.01)


@pytest.mark.parametrize(
    ("samples", "method", "cause"),
    [
        (np.ones((9, 4)), "log_degree", "alike"),
        (np.ones(9), "log_degree", "shape"),
        (np.eye(4) * [1, 1, 1, np.nan], "log_degree", r"Sensors \[3\]"),
        (np.eye(4), "fgl3", "Did you mean 'fgl3sr'"),
    ],
)
def test_what_cannot_be_learned_names_its_cause(samples, method, cause):
    with pytest.raises(InputError, match=cause):
        Graph.learn(samples, method)


def test_without_labels_the_eeglab_graph_is_local_and_repeatable(data):
    stream, x = recorded(data / "eeg/eeglab_data.set")
    places = mne.channels.read_custom_montage(data / "eeg/eeglab_chan32.locs").get_positions()
    positions = np.array([places["ch_pos"][sensor] for sensor in stream.sensors])
    ranks = np.linalg.norm(positions[:, None] - positions, axis=2).argsort().argsort()
    near = np.minimum(ranks, ranks.T) <= 6

    def learned(samples):
        pipeline = Pipeline(Stream.eeg(30, stream.rate))
        pipeline.process(samples)
        return pipeline.graph.weights

    whole, halves = learned(x), [learned(half) for half in np.array_split(x, 2)]
    print(f"local share {whole[near].sum() / whole.sum():.3f}, r {likeness(*halves):.3f}")
    assert whole[near].sum() >= 0.9 * whole.sum()
    assert likeness(*halves) >= 0.98
