import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import butter, sosfiltfilt
from scipy.spatial.transform import Rotation

from signals import markers, recorded
from streamgsp import Graph, InputError
from streamgsp.repair import interpolate, offline

both_methods = pytest.mark.parametrize("method", offline.SOLVERS)
RING = np.roll(np.eye(8), 1, axis=0) + np.roll(np.eye(8), -1, axis=0)


def linear(n=400):
    """Eight sensors with offsets, mixed from two sources."""
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, 2)) @ rng.normal(size=(2, 8)) + rng.normal(0, 50, 8)


def hide(samples, share):
    """A share at random, or with "gaps" one fifth of each sensor in one stretch."""
    rng, (n, sensors) = np.random.default_rng(0), samples.shape[:2]
    if share == "gaps":
        since = np.arange(n)[:, None] - rng.integers(0, n - n // 5, sensors)
        hidden = (since >= 0) & (since < n // 5)
    else:
        hidden = rng.random((n, sensors)) < share
    damaged = samples.copy()
    damaged[hidden] = np.nan
    return damaged


def nearest_four(places):
    """Weights from (n, sensors, 3) places."""
    distances = np.linalg.norm(places[:, :, None] - places[:, None], axis=3).mean(axis=0)
    np.fill_diagonal(distances, np.inf)
    near = distances <= np.sort(distances)[:, [3]]
    return (near | near.T) / distances**2


def error_db(truth, damaged, filled):
    hidden = np.isnan(damaged)
    spread = np.linalg.norm((truth - truth.mean(axis=0))[hidden])
    return 20 * np.log10(np.linalg.norm((filled - truth)[hidden]) / spread)


@pytest.mark.parametrize("axes", [1, 3])
def test_the_closed_form_never_increases_the_objective(axes):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 8 * axes)) @ rng.normal(size=(8 * axes, 8 * axes))
    hidden, solver = rng.random((200, 8)) < 0.3, offline.SOLVERS["closed_form"]

    objectives = list(offline.alternate(rows, hidden, 2 - RING, solver))

    assert (np.diff(objectives) <= 0).all()
    assert objectives[-1] < 0.9 * objectives[0]


@both_methods
def test_a_linear_model_is_recovered(method):
    truth = linear()
    damaged = truth.copy()
    damaged[np.arange(40), np.arange(40) % 8] = np.nan

    assert_allclose(interpolate(damaged, RING, method, mu=1e-5), truth, atol=1e-3)


@both_methods
def test_measurements_and_inputs_stay_as_they_are(method):
    damaged, weights = hide(linear(), 0.2), RING + np.eye(8)
    measured = np.isfinite(damaged)

    filled = interpolate(damaged, weights, method)

    assert np.isfinite(filled).all()
    assert_array_equal(filled[measured], damaged[measured])
    assert_array_equal(damaged, hide(linear(), 0.2))
    assert_array_equal(weights, RING + np.eye(8))


@pytest.mark.parametrize("factor", [1e-200, 1e200])
def test_units_do_not_matter(factor):
    damaged = hide(linear(), 0.2)

    filled = interpolate(factor * damaged, 1e-12 * RING, lengths=7 * RING)

    assert_allclose(filled / factor, interpolate(damaged, Graph(RING)))


def test_a_long_edge_counts_for_less():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=(500, 1)).repeat(3, axis=1)
    damaged, star = truth.copy(), np.array([[0, 1, 1], [1, 0, 0], [1, 0, 0]])
    damaged[0] = np.nan, 1, -1

    def between(lengths):
        return interpolate(damaged, star, mu=0.1, lengths=star * np.maximum.outer(*[lengths] * 2))

    assert between([0, 1, 9])[0, 0] > 0.5
    assert between([0, 9, 1])[0, 0] < -0.5


@both_methods
def test_markers_move_and_turn_with_the_person(method):
    truth = markers(2)[1][:, :12]
    damaged, weights = hide(truth, "gaps"), nearest_four(truth)
    turn = Rotation.from_euler("zx", [70, 20], degrees=True).as_matrix()
    path = np.linspace([0, 0, 0], [9000, -4000, 0], len(truth))[:, None]

    moved = interpolate(damaged @ turn + path, weights, method)

    assert_allclose(moved, interpolate(damaged, weights, method) @ turn + path, atol=0.01)


def test_a_marker_that_lacks_a_coordinate_is_missing():
    truth = markers(1)[1][:, :4]
    damaged = truth.copy()
    damaged[50, 0] = np.inf, 0, 0

    assert_allclose(interpolate(damaged, np.ones((4, 4))), truth, atol=3)


def test_a_sensor_never_measured_is_the_mean_of_its_neighbours():
    damaged = hide(linear(), 0.1)
    damaged[:, 3] = np.nan

    filled = interpolate(damaged, RING)

    assert_allclose(filled[:, 3], filled[:, [2, 4]].mean(axis=1), equal_nan=False)


@both_methods
def test_nothing_is_invented_where_no_connected_sensor_is_measured(method):
    weights = np.zeros((8, 8))
    weights[:4, :4] = weights[4:7, 4:7] = 1
    damaged = linear()
    damaged[0] = damaged[1, 4:] = damaged[2, 7] = -np.inf
    hopeless = np.isinf(damaged)
    damaged[3, [0, 5]] = np.nan, np.inf

    assert_array_equal(~np.isfinite(interpolate(damaged, weights, method)), hopeless)


@both_methods
def test_degenerate_recordings_pass(method):
    assert interpolate(np.empty((0, 8)), RING, method).shape == (0, 8)
    assert np.isnan(interpolate(np.full((5, 8, 3), np.nan), RING, method)).all()
    assert_allclose(interpolate(hide(np.full((50, 8), 3.0), 0.2), RING, method), 3)
    assert_allclose(interpolate(hide(np.zeros((50, 8, 3)), 0.2), RING, method), 0)


def test_a_diverging_solver_gives_way_to_its_harmonic_start(monkeypatch):
    def explode(rows, hidden, mean, residual):
        rows[hidden] *= -10

    monkeypatch.setitem(offline.SOLVERS, "wild", offline.Solver(explode, 100, 1e-3))
    monkeypatch.setitem(offline.SOLVERS, "start", offline.Solver(explode, 0, 1e-3))
    damaged = hide(linear(), 0.2)

    assert_array_equal(interpolate(damaged, RING, "wild"), interpolate(damaged, RING, "start"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"method": "closed-form"}, "Did you mean 'closed_form'"),
        ({"mu": 0}, "above 0"),
        ({"samples": np.zeros(8)}, r"shape \(8,\)"),
        ({"samples": np.zeros((8, 20))}, "time first"),
        ({"samples": "eeg"}, "not an array"),
        ({"graph": -RING}, "not negative"),
        ({"graph": np.triu(RING)}, "symmetric"),
        ({"lengths": 0 * RING}, "length 0"),
    ],
)
def test_wrong_input_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        interpolate(**{"samples": linear(), "graph": RING} | change)


def test_the_package_is_cheap_to_import():
    check = "import sys, streamgsp.repair; assert not {'numba', 'scipy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(
    ("file", "method", "limits_db"),
    [
        ("eeg/eeglab_data.set", "relaxed", {0.1: -13, 0.5: -10, "gaps": -11}),
        ("eeg/eeglab_data.set", "closed_form", {0.1: -10, 0.5: -8, "gaps": -8}),
        ("mocap/ktk_tennis_serve.c3d", "relaxed", {0.1: -33, 0.5: -15, "gaps": -29}),
        ("mocap/ktk_tennis_serve.c3d", "closed_form", {0.1: -27, 0.5: -19, "gaps": -25}),
    ],
)
def test_accuracy_on_real_recordings(data, file, method, limits_db):
    stream, truth = recorded(data / file)
    if stream.kind == "eeg":
        band = butter(4, [1, 40], "bandpass", fs=stream.rate, output="sos")
        truth = sosfiltfilt(band, truth[: round(60 * stream.rate)], axis=0)
    weights = nearest_four(stream.positions[None] if stream.kind == "eeg" else truth)

    for share, limit_db in limits_db.items():
        damaged = hide(truth, share)
        assert error_db(truth, damaged, interpolate(damaged, weights, method)) < limit_db
