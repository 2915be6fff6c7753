"""Each graph method against its oracle or its law."""

import networkx
import numpy as np
import pygsp
import pytest
import scipy.linalg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import connected_components
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from random_graphs import best_f1, synthetic
from reproduce.brains import first_gradient
from streamgsp import Graph, InputError
from streamgsp.graph import coupling, gradients
from streamgsp.graph.ecg import fit_ecg
from streamgsp.graph.sampling import Sampling, fill_harmonically
from streamgsp.graph.slepians import slepians
from streamgsp.graph.sparse import SparseGraph
from streamgsp.graph.transformers import EdgeWeights, GraphSpectrum
from streamgsp.graph.wavelets import Wavelets

RNG = np.random.default_rng(0)
POINTS = RNG.random((24, 2))
GRAPH = Graph.learn(POINTS, "nearest_neighbours", [f"s{i}" for i in range(24)])
X = RNG.normal(size=(200, 24))
RING = Graph(np.roll(np.eye(12), 1, 0) + np.roll(np.eye(12), -1, 0))
APART = Graph(scipy.linalg.block_diag(RING.weights, RING.weights))
DENSE = gradients.normalised_angles(np.cov(GRAPH.filter(X, "heat", tau=3), rowvar=False))


def assert_same_but_for_sign(a, b, atol=1e-9):
    assert_allclose(a * np.sign(np.vecdot(a.T, b.T)), b, atol=atol)


def test_the_three_laplacians():
    degrees = GRAPH.weights.sum(axis=1)
    normalised, walk = map(GRAPH.with_laplacian, ("normalised", "random_walk"))
    oracle = pygsp.graphs.Graph(GRAPH.weights, lap_type="normalized")
    assert_allclose(normalised.laplacian, oracle.L.toarray(), atol=1e-12)
    assert_allclose(normalised.basis[:, 0], np.sqrt(degrees / degrees.sum()))
    values, vectors = scipy.linalg.eigh(GRAPH.laplacian, np.diag(degrees))
    assert_allclose(walk.eigenvalues, values, atol=1e-12)
    assert_same_but_for_sign(walk.basis, vectors)
    assert_allclose(walk.igft(walk.gft(X)), X, atol=1e-9)


@pytest.mark.parametrize("keep", ["lowest", "largest"])
def test_a_bandlimited_approximation_errs_by_the_energy_left_out(keep):
    energy = GRAPH.gft(X) ** 2
    left_out = energy[:, 5:] if keep == "lowest" else np.sort(energy)[:, :-5]
    error = np.sum((X - GRAPH.bandlimited(X, 5, keep)) ** 2, axis=1)
    assert_allclose(error, left_out.sum(axis=1))


def test_smoothness_per_node_is_half_of_its_edges():
    expected = np.sum(GRAPH.weights * (X[:, :, None] - X[:, None]) ** 2, axis=2) / 2
    assert_allclose(GRAPH.node_smoothness(X + 20_000), expected, atol=1e-6)


def test_sampling_is_exact_in_the_band_and_beats_chance():
    best, signals = Sampling.best(GRAPH, 9), GRAPH.bandlimited(X, 6)
    assert_allclose(best.reconstruct(signals[:, best.sensors]), signals, atol=1e-9)
    assert best.noise_gain == pytest.approx(np.linalg.norm(best.matrix, 2))
    rng = np.random.default_rng(1)
    chance = [Sampling(GRAPH, rng.choice(24, 9, replace=False)).noise_gain for _ in range(30)]
    assert best.noise_gain < np.percentile(chance, 10)


@pytest.mark.parametrize("graph", [GRAPH, APART], ids=["connected", "apart and repeated"])
@pytest.mark.parametrize("spacing", ["octaves", "even"])
def test_wavelets_are_a_tight_frame(graph, spacing):
    wavelets = Wavelets(graph, 5, spacing)
    for signals in (X, X[0], X[:198].reshape(66, 3, 24).mT):
        bands = wavelets.transform(signals)
        assert np.sum(bands**2) == pytest.approx(np.sum(signals**2))
        assert_allclose(wavelets.inverse(bands), signals, atol=1e-9)


def test_even_wavelets_are_those_of_pygsp():
    oracle = GRAPH.to_pygsp()
    oracle.compute_fourier_basis()
    expected = pygsp.filters.Itersine(oracle, 5).filter(X.T, method="exact")
    assert_allclose(Wavelets(GRAPH, 5, "even").transform(X), expected.transpose(1, 2, 0), atol=1e-9)


def test_slepians_are_doubly_orthogonal():
    vectors, shares = slepians(GRAPH, ["s0", "s3", "s5", "s8"], 8)
    inside = vectors[[0, 3, 5, 8]]
    assert_allclose(vectors.T @ vectors, np.eye(8), atol=1e-9)
    assert_allclose(inside.T @ inside, np.diag(shares), atol=1e-9)
    assert shares.sum() == pytest.approx(np.sum(GRAPH.basis[[0, 3, 5, 8], :8] ** 2))


@pytest.mark.parametrize("n", [3, 200])
def test_chebyshev_filtering_reproduces_heat(n):
    got = SparseGraph(GRAPH.to_sparse()).filter(X[:n], "heat", tau=2)
    assert_allclose(got, X[:n] @ scipy.linalg.expm(-2 * GRAPH.laplacian), atol=1e-12)


def test_gradients_agree_with_brainspace():
    embedding = pytest.importorskip("brainspace.gradient.embedding")
    theirs, _ = embedding.laplacian_eigenmaps(GRAPH.weights, 3, random_state=0)
    assert_same_but_for_sign(gradients.laplacian_eigenmaps(GRAPH).maps, theirs)
    theirs, _ = embedding.diffusion_mapping(DENSE.copy(), 3, random_state=0)
    for pair in zip(gradients.diffusion_map(DENSE).maps.T, theirs.T, strict=True):
        assert abs(np.corrcoef(*pair)[0, 1]) > 0.999


def test_a_diffusion_map_holds_the_walks_own_eigenvectors():
    kernel = DENSE / np.sqrt(np.outer(DENSE.sum(0), DENSE.sum(0)))
    maps, values = gradients.diffusion_map(DENSE, time=1)
    assert_allclose(kernel / kernel.sum(1, keepdims=True) @ maps, maps * values, atol=1e-12)


def test_alignment_undoes_a_rotation():
    maps = gradients.diffusion_map(DENSE).maps
    assert_allclose(gradients.align(maps @ np.linalg.qr(X[:3, :3])[0], maps), maps, atol=1e-12)


def test_the_decoupling_index_agrees_with_nigsp():
    from nigsp.operations import metrics, timeseries

    _, split = timeseries.graph_filter(X.T, GRAPH.basis, 7)
    assert_allclose(coupling.coupling(GRAPH, X, 7).decoupling, metrics.sdi(split), atol=1e-12)
    assert_allclose(coupling.aligned_and_liberal(GRAPH, X, 7)[0], split["low"].T, atol=1e-12)


def test_surrogates_keep_each_modes_energy_and_the_test_finds_a_liberal_node():
    for surrogate in coupling.surrogates(GRAPH, X, 3):
        assert_allclose(GRAPH.gft(surrogate) ** 2, GRAPH.gft(X) ** 2, atol=1e-9)
    assert coupling.surrogate_test(GRAPH, X, draws=199).decoupling.p.min() > 0.05
    loud = GRAPH.filter(X, "heat", tau=2)
    loud[:, 4] += X[::-1, 0]
    test = coupling.surrogate_test(GRAPH, loud, 6, draws=199).liberal
    assert (test.p.argmin(), test.observed[4] > 1.5 * test.expected[4]) == (4, True)


def test_dropping_a_mode_takes_its_share_of_the_heartbeat():
    rng = np.random.default_rng(2)
    heart, eeg, pattern = rng.laplace(size=5000), rng.normal(size=(5000, 24)), POINTS[:, 0] - 0.5
    spoiled = eeg + 4 * np.outer(np.roll(heart, 7), pattern)
    removal, regression = fit_ecg(GRAPH, spoiled, heart, max_lag=20)
    share = (removal.pattern @ pattern) ** 2 / (pattern @ pattern)
    assert (removal.lag, regression.lag) == (7, 7)
    assert (removal.artefact_removed, removal.eeg_lost) == pytest.approx((share, 1 / 24), abs=0.01)
    assert np.std((regression.apply(spoiled, heart) - eeg)[7:]) < 0.02
    assert regression.eeg_lost < 0.001
    assert fit_ecg(GRAPH, eeg, heart)[0].mode is None


@pytest.mark.parametrize("method", ["igl3sr", "correlation"])
def test_the_other_learners_find_the_edges_in_any_unit_and_order(method):
    true, signals = synthetic("geometric", np.random.default_rng(0))
    weights, order = Graph.learn(signals, method).weights, RNG.permutation(20)
    assert best_f1(weights, true) > 0.9
    again = Graph.learn(1e-6 * signals[:, order], method).weights
    assert_allclose(again, weights[np.ix_(order, order)], atol=0.01 * weights.max())
    signals[:, 1] = signals[:, 0]
    bridged = Graph.learn(signals, method)
    assert bridged.weights[0, 1] < 0.15 * bridged.weights.sum() / 2


def test_thinning_keeps_a_graph_connected():
    thin = Graph(DENSE).thinned(threshold=np.inf)
    assert (connected_components(thin.weights)[0], np.count_nonzero(thin.weights)) == (1, 2 * 23)


def test_a_graph_travels_and_plots_itself():
    others = Graph(GRAPH.to_sparse()), Graph.from_pygsp(GRAPH.to_pygsp())
    for other in (*others, by_name := Graph.from_networkx(GRAPH.to_networkx())):
        assert_array_equal(other.weights, GRAPH.weights)
    assert by_name.labels == GRAPH.labels
    assert Graph.from_networkx(networkx.path_graph(3)).eigenvalues == pytest.approx([0, 1, 3])
    left, right = Figure().subplots(1, 2)
    GRAPH.plot(X[0], POINTS, left)
    assert any(np.array_equal(drawn.get_array(), X[0]) for drawn in left.collections)
    assert GRAPH.plot_spectrum(X, right).has_data()


@pytest.mark.parametrize("features", [EdgeWeights(), GraphSpectrum(), GraphSpectrum(GRAPH)])
def test_transformers_tell_two_graphs_apart_in_a_pipeline(features):
    rng, other = np.random.default_rng(3), GRAPH.select(RNG.permutation(24))
    epochs = [g.filter(rng.normal(size=(300, 24)), "heat") for g in [GRAPH] * 6 + [other] * 6]
    model = make_pipeline(features, StandardScaler(), LogisticRegression())
    assert cross_val_score(model, epochs, [0] * 6 + [1] * 6, cv=3).mean() > 0.9
    assert features.fit_transform(epochs).shape == (12, len(features.get_feature_names_out()))


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: gradients.diffusion_map(APART), "not connected"),
        (lambda: gradients.diffusion_map(-DENSE), "Clip them"),
        (lambda: gradients.laplacian_eigenmaps(np.triu(DENSE)), "not symmetric"),
        (lambda: gradients.affinity(DENSE * np.nan), "NaN"),
        (lambda: SparseGraph(-DENSE), "Clip them"),
        (lambda: Sampling(APART, [0, 1, 2], 2), "every component"),
        (lambda: coupling.coupling(GRAPH, X * np.nan), "NaN"),
        (lambda: slepians(GRAPH, ["nose"], 3), "no node 'nose'"),
        (lambda: slepians(GRAPH.with_laplacian("random_walk"), [0], 3), "not orthonormal"),
        (lambda: fit_ecg(GRAPH, X, np.ones(200)), "ECG is flat"),
        (lambda: EdgeWeights().fit([X, X.T]), "time last"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_a_band_is_never_cut_inside_a_repeated_eigenvalue():
    assert (RING.band(2).shape[1], Sampling.best(RING, 4, 2).modes) == (3, 3)
    assert np.isfinite(coupling.coupling(GRAPH, X[:2]).decoupling).all()


@pytest.mark.parametrize("parcels", [100, 200])
def test_the_first_gradient_is_the_published_one(data, parcels):
    assert abs(np.corrcoef(*first_gradient(data, parcels))[0, -1]) >= 0.95


def test_many_samples_with_one_hole_are_filled_as_each_alone_would_be():
    rng = np.random.default_rng(0)
    graph, signals = Graph.learn(rng.random((9, 3)), "nearest_neighbours"), rng.random((40, 9))
    signals[:, [2, 5, 6]] = np.nan, np.inf, np.nan
    alone = [fill_harmonically(graph, signal) for signal in signals]
    assert_allclose(fill_harmonically(graph, signals), alone)
