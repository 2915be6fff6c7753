"""Connectivity, multilayer measures and modules against their oracles."""

from collections import Counter
from itertools import combinations, permutations

import networkx
import numpy as np
import pytest
from mne_connectivity import envelope_correlation, spectral_connectivity_epochs
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import modules_peer
import planted
from reproduce import networks as reproduction
from streamgsp import InputError, networks
from streamgsp.networks import Multilayer, connectivity, find_modules, modularity
from streamgsp.networks.bands import analytic
from streamgsp.networks.connectivity import SHRINKAGE

RATE, ALPHA = 128, {"alpha": (8, 13)}
SOURCES = np.random.default_rng(0).normal(size=(120 * RATE, 4))
X = SOURCES + 0.7 * np.roll(SOURCES, (3, 1), (0, 1))
NETWORK, TRUTH = planted.changing(32, 3, 12)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("wpli", "wpli"), ("coherence", "coh"), ("plv", "plv"), ("imaginary_coherence", "imcoh")],
)
def test_spectral_connectivity_agrees_with_mne(ours, theirs):
    epochs = sliding_window_view(X[: 20 * RATE], RATE, axis=0)[:: RATE // 2]
    options = {"sfreq": RATE, "mode": "fourier", "fmin": 8, "fmax": 13, "verbose": "error"}
    oracle = spectral_connectivity_epochs(epochs.copy(), method=theirs, **options).get_data("dense")
    got = connectivity(X[: 20 * RATE], RATE, ALPHA, ours, pooled=False)[0]
    assert_allclose(np.tril(got), np.tril(np.abs(oracle).mean(axis=2), -1), atol=1e-9)


def test_envelope_correlation_agrees_with_mne():
    signals, whole = analytic(X, RATE, (8, 13))
    oracle = envelope_correlation(signals[whole[:, 0]].T[None], verbose="error").get_data("dense")
    assert_allclose(connectivity(X, RATE, ALPHA, "envelope")[0], oracle.squeeze(), atol=1e-9)


def test_correlations_are_those_of_the_band():
    mixed = SOURCES @ np.triu(np.ones((4, 4)))
    plain, partial = (
        connectivity(mixed, RATE, {"all": (1, 60)}, method)[0]
        for method in ("correlation", "partial_correlation")
    )
    assert_allclose(plain + np.eye(4), np.corrcoef(mixed.T), atol=0.02)
    precision = np.linalg.inv((1 - SHRINKAGE) * plain + np.eye(4))
    scale = np.sqrt(np.diag(precision))
    assert_allclose(partial, np.eye(4) - precision / np.outer(scale, scale), atol=1e-9)


def test_wpli_sees_lag_and_not_mixing():
    mixed, lagged = reproduction.volume_conduction("wpli")
    assert (mixed < 0.1, lagged > 0.9) == (True, True)
    assert reproduction.volume_conduction("coherence")[0] > 0.7


def test_phase_to_amplitude_links_the_sensors_that_are_coupled():
    t = np.arange(len(X)) / RATE
    samples = 0.1 * SOURCES
    samples[:, 0] += (slow := np.sin(2 * np.pi * 1.1 * t))
    samples[:, 1] += (1.5 + slow) * np.sin(2 * np.pi * 10.3 * t)
    links = networks.phase_amplitude(samples, RATE, (0.5, 2), (7, 14))
    assert links[0, 1] > 0.95 > 0.2 > links[0, 2]
    bands = {"slow": (0.5, 2), "alpha": (7, 14)}
    network = Multilayer.of(connectivity(samples, RATE, bands), band=bands)
    supra = network.linked({"band": "slow"}, {"band": "alpha"}, links).supra_adjacency()
    assert supra[0, 4 + 1] == supra[4 + 1, 0] == links[0, 1]


def test_the_supra_laplacians_eigenvalues_are_sums():
    layer = NETWORK.layers()[0].toarray()
    supra = Multilayer.of([layer] * 3, time=range(3)).chained("time", 2).supra_laplacian()
    sums = np.add.outer(np.linalg.eigvalsh(np.diag(layer.sum(0)) - layer), [0, 2, 6])
    assert_allclose(np.linalg.eigvalsh(supra.toarray()), np.sort(sums, None), atol=1e-9)


def test_modularity_is_networkxs_on_one_layer_and_at_least_leidenalgs_on_many():
    layer = NETWORK.select(time=0, band=0)
    groups = [np.flatnonzero(TRUTH[0, 0] == label) for label in range(4)]
    oracle = networkx.community.modularity(networkx.Graph(layer.layers()[0].toarray()), groups)
    assert modularity(layer, TRUTH[0, 0].reshape(layer.shape)) == pytest.approx(oracle)
    ours = find_modules(NETWORK).modularity
    for peer in (modules_peer.multiplex, modules_peer.signed):
        assert ours >= modularity(NETWORK, peer(NETWORK)(0)) - 1e-12


def test_a_planted_change_is_found_at_its_layer():
    found = find_modules(NETWORK)
    assert adjusted_rand_score(found.labels.ravel(), TRUTH.ravel()) > 0.99
    changes = np.sum(found.labels[1:] != found.labels[:-1], axis=(1, 2))
    assert changes.argmax() + 1 == 6
    assert_array_equal(networks.flexibility(found.labels).mean(axis=0) > 0.05, np.arange(32) < 4)
    together = networks.allegiance(found.runs)
    assert_allclose(np.diag(together), 1)
    assert np.linalg.eigvalsh(together).min() > -1e-9
    assert together[0, 10] == pytest.approx(0.5, abs=0.06)


def test_the_links_weight_sets_flexibility_and_the_null_finds_the_core():
    layers = [layer.toarray() for layer in NETWORK.select(band=0).layers()]
    unlinked = Multilayer.of(layers, time=range(12))
    assert not networks.flexibility(find_modules(unlinked.chained("time", 1e4)).labels).any()
    assert networks.flexibility(find_modules(unlinked).labels).all()
    roles = networks.core_periphery(unlinked.chained("time"), runs=5)
    assert roles.core[16:].mean() > 0.8
    assert roles.flexibility[:4].mean() > roles.flexibility[16:].mean()


def test_pagerank_and_participation():
    ranks = networkx.pagerank(networkx.DiGraph(NETWORK.supra_adjacency()), tol=1e-13, max_iter=500)
    expected = np.reshape([ranks[i] for i in range(len(ranks))], (-1, 32)).sum(axis=0)
    assert_allclose(networks.pagerank(NETWORK), expected, atol=1e-9)
    star, pair = [[0, 1, 1], [1, 0, 0], [1, 0, 0]], [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert_allclose(networks.participation(Multilayer.of([star, pair])), [8 / 9, 1, 0])


def test_motifs_agree_with_brute_force_and_the_triad_census():
    layers = 1 * (np.random.default_rng(1).random((2, 9, 9)) < 0.2) * (1 - np.eye(9, dtype=int))
    codes, expected = layers[0] + 2 * layers[1], Counter()
    for triple in combinations(range(9), 3):
        if sum(bool(codes[a, b] or codes[b, a]) for a, b in combinations(triple, 2)) > 1:
            views = (tuple(codes[np.ix_(p, p)].ravel()) for p in permutations(triple))
            expected[max(views)] += 1
    assert sorted(networks.motif_counts(Multilayer.of(layers)).values()) == sorted(
        expected.values()
    )
    census = networkx.triadic_census(networkx.DiGraph(layers[0]))
    connected = [n for name, n in census.items() if n and name not in ("003", "012", "102")]
    assert sorted(networks.motif_counts(Multilayer.of(layers[:1])).values()) == sorted(connected)
    best = next(iter(networks.motif_scores(NETWORK.select(time=0, band=0), nulls=5)))
    assert best == (1,) * 6


def test_each_null_keeps_what_it_should():
    rewired = networks.rewired(NETWORK)
    assert_array_equal((rewired.within > 0).sum(axis=0), (NETWORK.within > 0).sum(axis=0))
    assert rewired.within.multiply(NETWORK.within).nnz < 0.4 * NETWORK.within.nnz
    shuffled = networks.shuffled_layers(NETWORK, "time")
    before, after = ([layer.nnz for layer in n.layers()] for n in (NETWORK, shuffled))
    assert before != after
    assert sorted(before) == sorted(after)
    permuted = networks.permuted_links(NETWORK)
    assert_allclose(permuted.between.sum(axis=0), NETWORK.between.sum(axis=0))
    assert (permuted.between != NETWORK.between).nnz
    scrambled = networks.phase_randomised(X)
    assert_allclose(*(np.abs(np.fft.rfft(x, axis=0)) for x in (scrambled, X)), atol=1e-6)
    assert connectivity(scrambled, RATE, ALPHA).max() < 0.2 < connectivity(X, RATE, ALPHA).max()


def test_diffusion_is_the_decaying_walk():
    weights = np.random.default_rng(0).random((6, 6)) * (1 - np.eye(6))
    steps = weights / weights.sum(axis=1, keepdims=True)
    series = sum(0.7 ** (n - 1) * np.linalg.matrix_power(steps, n) for n in range(1, 99))
    assert_allclose(networks.diffusion(weights), 0.3 * series)
    weights[2] = 0
    assert_allclose(networks.diffusion(weights).sum(axis=1), 1)


@pytest.mark.parametrize("seed", range(10))
def test_a_planted_hierarchy_is_recovered_at_both_levels(seed):
    weights, *truths = planted.hierarchy(seed)
    levels = networks.hierarchical_modules(weights)
    assert [level.max() for level in levels] == sorted({level.max() for level in levels})[:5]
    for truth in truths:
        assert max(adjusted_rand_score(truth, level) for level in levels) >= 0.95


def test_the_macaques_first_split_is_visual_against_sensorimotor(data):
    arcs, systems = reproduction.macaque(data)
    for weights in (arcs, np.maximum(arcs, arcs.T)):
        assert adjusted_rand_score(systems, networks.hierarchical_modules(weights)[0]) == 1


def test_the_worms_two_layers_have_modules(data):
    assert find_modules(reproduction.worm(data)).modularity > 0.5


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: connectivity(X[: 2 * RATE], RATE), "too short for the band delta"),
        (lambda: connectivity(X, RATE, {"fast": (50, 70)}), "below 64 Hz"),
        (lambda: connectivity(X, RATE, method="wlpi"), "Did you mean 'wpli'"),
        (lambda: Multilayer.of([np.ones((3, 3)), np.zeros((3, 3))]), "no edge|empty"),
        (lambda: networks.hierarchical_modules(-np.ones((5, 5))), "Clip the weights"),
    ],
)
def test_bad_input_names_its_cause(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()
