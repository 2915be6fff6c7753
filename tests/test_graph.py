import json
from pathlib import Path

import numpy as np
import pygsp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import expm

from streamgsp import Graph, InputError
from streamgsp.graph.weights import nearest_neighbours, with_weak_ties
from streamgsp.numerics.gaussian import Conditional


def random_weights(n, seed=0):
    return nearest_neighbours(np.random.default_rng(seed).normal(size=(n, 3)))


def ring(n):
    return np.roll(np.eye(n), 1, axis=1) + np.roll(np.eye(n), -1, axis=1)


@pytest.fixture
def pair():
    weights = random_weights(32)
    oracle = pygsp.graphs.Graph(weights)
    oracle.compute_fourier_basis()
    return Graph(weights), oracle, np.random.default_rng(1).normal(size=(20, 32))


def test_transform_and_smoothness_agree_with_pygsp(pair):
    graph, oracle, x = pair
    signs = np.sign(np.sum(graph.basis * oracle.U, axis=0))
    assert_allclose(graph.eigenvalues, oracle.e, atol=1e-9)
    assert_allclose(graph.gft(x), oracle.gft(x.T).T * signs, atol=1e-9)
    assert_allclose(graph.smoothness(x), np.diag(oracle.dirichlet_energy(x.T)), atol=1e-9)
    assert_allclose(graph.igft(graph.gft(x)), x, atol=1e-9)


@pytest.mark.parametrize(
    ("kind", "parameters", "oracle_filter"),
    [
        ("heat", {"tau": 2}, lambda g: pygsp.filters.Heat(g, scale=2 * g.lmax)),
        ("tikhonov", {"tau": 2}, lambda g: pygsp.filters.Filter(g, lambda e: 1 / (1 + 2 * e))),
        ("lowpass", {"cutoff": 1}, lambda g: pygsp.filters.Rectangular(g, None, 1 / g.lmax)),
        ("highpass", {"cutoff": 1}, lambda g: pygsp.filters.Rectangular(g, 1 / g.lmax, None)),
        (
            "bandpass",
            {"band": (1, 2)},
            lambda g: pygsp.filters.Rectangular(g, 1 / g.lmax, 2 / g.lmax),
        ),
    ],
)
def test_filters_agree_with_pygsp(pair, kind, parameters, oracle_filter):
    graph, oracle, x = pair
    expected = oracle_filter(oracle).filter(x.T, method="exact").T
    assert np.abs(expected).max() > 0.1
    assert_allclose(graph.filter(x, kind, **parameters), expected, atol=1e-9)


def test_heat_and_tikhonov_solve_their_equations(pair):
    graph, _, x = pair
    assert_allclose(graph.filter(x, "heat", tau=0.3), x @ expm(-0.3 * graph.laplacian), atol=1e-12)
    y = graph.filter(x, "tikhonov", tau=0.3)
    assert_allclose(y + 0.3 * y @ graph.laplacian, x, atol=1e-12)


def test_harmonic_filling_agrees_with_pygsp(pair):
    graph, oracle, x = pair
    hidden = np.random.default_rng(2).random(x.shape) < 0.3
    expected = [
        pygsp.learning.regression_tikhonov(oracle, row.copy(), ~mask, tau=0)
        for row, mask in zip(x, hidden, strict=True)
    ]
    x[hidden] = np.nan
    Conditional.harmonic(graph.laplacian).fill(x, hidden)
    assert_allclose(x, expected, atol=1e-9)


def test_three_axes_are_three_signals(pair):
    graph, _, x = pair
    xyz = np.stack([x, 2 * x, -x], axis=2)
    assert_allclose(graph.gft(xyz)[..., 1], 2 * graph.gft(x), atol=1e-12)
    assert_allclose(graph.smoothness(xyz), 6 * graph.smoothness(x))


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_rounding_does_not_break_the_basis(scale):
    weights = np.random.default_rng(0).uniform(990, 1010, (64, 64)).astype(np.float32)
    graph = Graph((weights + weights.T) * np.float32(scale))
    assert graph.eigenvalues[0] == 0 < graph.eigenvalues[1]
    assert_allclose(graph.basis.T @ graph.basis, np.eye(64), atol=1e-12)


def test_repeated_eigenvalues_get_one_basis_and_are_never_cut():
    graph = Graph(ring(8))
    assert_allclose(
        graph.eigenvalues, np.sort(2 - 2 * np.cos(np.arange(8) * np.pi / 4)), atol=1e-12
    )
    assert_allclose(Graph(ring(8) * 3.7).basis, graph.basis, atol=1e-9)
    assert graph.gains("lowpass", cutoff=2).sum() == 5


def test_an_isolated_node_is_its_own_component():
    graph = Graph(np.pad(ring(5), (0, 1)))
    assert np.sum(graph.eigenvalues == 0) == 2
    assert graph.filter(np.arange(6.0), "heat", tau=99)[-1] == pytest.approx(5)


@given(st.integers(2, 20), st.integers(0, 99))
def test_modes_follow_their_predecessors(n, seed):
    rng = np.random.default_rng(seed)
    graph, order = Graph(random_weights(n, seed)), rng.permutation(n)
    previous = graph.basis[:, order] * rng.choice([-1, 1], n)
    followed, predecessors = graph.following(previous)
    assert_allclose(followed.basis, previous[:, predecessors], atol=1e-9)
    assert_allclose(
        followed.basis * graph.eigenvalues @ followed.basis.T, graph.laplacian, atol=1e-9
    )


def test_a_rotated_eigenspace_is_followed():
    previous = Graph(ring(8)).basis.copy()
    previous[:, 1:3] = previous[:, 1:3] @ [[0.6, -0.8], [0.8, 0.6]]
    followed, predecessors = Graph(ring(8)).following(previous)
    assert_allclose(followed.basis, previous, atol=1e-9)
    assert_array_equal(predecessors, np.arange(8))


def test_unplaced_nodes_are_weakly_tied_and_twins_are_harmless():
    positions = np.random.default_rng(0).normal(size=(10, 3))
    positions[1], positions[9] = positions[0], np.nan
    weights, anchored = with_weak_ties(nearest_neighbours(positions))
    assert anchored.tolist() == [True] * 9 + [False]
    assert 0 < weights[9].sum() < 0.3 * weights[:9].sum(axis=1).min()
    assert weights.sum() == pytest.approx(10)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([[0, -1], [-1, 0]], "Clip"),
        ([[0, 1], [2, 0]], "not symmetric"),
        ([[0, np.nan], [np.nan, 0]], "NaN"),
        ([[0, 1, 2]], "square"),
        ([], "square"),
    ],
)
def test_bad_weights_name_their_cause(weights, cause):
    with pytest.raises(InputError, match=cause):
        Graph(weights)


def test_a_saved_graph_keeps_its_weights_labels_and_signs(tmp_path):
    graph = Graph(random_weights(9), labels=list("abcdefghi"))
    graph, _ = graph.following(-graph.basis)
    graph.save(tmp_path / "graph.json")
    loaded = Graph.load(tmp_path / "graph.json")
    assert loaded.labels == graph.labels
    assert_array_equal(loaded.weights, graph.weights)
    assert_allclose(loaded.basis, graph.basis, atol=1e-12)


def test_format_version_1_opens():
    graph = Graph.load(Path(__file__).with_name("samples") / "graph-v1.json")
    assert graph.labels == ("Fz", "Cz", "Pz")
    assert_allclose(graph.eigenvalues, [0, 0.75, 2.25])
    assert graph.basis[0, 1] == pytest.approx(-(0.5**0.5))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "Upgrade"),
        ({"weights": [[1, 2], [3]]}, "damaged"),
        ({"format": "x"}, "not a"),
    ],
)
def test_a_wrong_graph_file_names_its_cause(tmp_path, change, cause):
    Graph(ring(3)).save(path := tmp_path / "graph.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        Graph.load(path)
