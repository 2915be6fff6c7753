import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from scipy.stats import gmean

import repair_markers as scoring
from signals import markers
from streamgsp import Pipeline, Status, Stream
from streamgsp.repair.markers.poses import ARCHIVED, SIGHTINGS, archive


def repaired(stream, truth, hidden):
    out = Pipeline(stream).process(np.where(hidden[..., None], np.nan, truth))
    return out, np.linalg.norm(out.signal - truth, axis=2)


def mask(truth, frames, which):
    hidden = np.zeros(truth.shape[:2], bool)
    hidden[frames, which] = True
    return hidden


def test_a_rigid_body_is_filled_exactly_from_its_second_frame():
    t = np.arange(200)[:, None] / 100
    corners = np.array([[0, 0, 0], [200, 0, 0], [0, 150, 0], [30, 40, 100.0]])
    truth = corners @ Rotation.from_rotvec(t * [1, 2, 3]).as_matrix() + 900 * t[:, None] + 1
    _, errors = repaired(Stream.markers(4, 100), truth, mask(truth, slice(1, None), 3))
    assert errors.max() < 1e-6


def test_a_gap_is_entered_without_a_jump_and_left_without_a_burst():
    stream, truth = markers(13)
    hidden = mask(truth, slice(1100, 1200), slice(None, None, 4))
    out, errors = repaired(stream, truth, hidden)
    assert (out.status == hidden).all()
    assert errors[1100].max() < 2
    assert errors[hidden].mean() < 6
    assert np.mean(errors[hidden] <= out.error_bound[hidden]) > 0.8
    assert not out.error_bound[~hidden].any()
    clean = Pipeline(stream).process(truth)
    assert_allclose(out.smoothness[1199:1202], clean.smoothness[1199:1202], rtol=0.2)


def test_frames_that_are_never_complete_are_repaired():
    stream, truth = markers(10)
    hidden = np.random.default_rng(0).random(truth.shape[:2]) < 0.25
    hidden[800:900, 10] = True
    out, errors = repaired(stream, truth, hidden)
    assert (out.status == hidden)[50:].all()
    assert errors[50:][hidden[50:]].mean() < 2
    assert errors[800:900, 10].mean() < 15


def test_what_has_nothing_to_rest_on_is_unavailable():
    stream, truth = markers(8)
    hidden = mask(truth, slice(None), 0) | mask(truth, slice(200, 210), slice(None))
    hidden[400:, 2:] = True
    out, _ = repaired(stream, truth, hidden)
    lost = out.status == Status.UNAVAILABLE
    assert lost[:, 0].all()
    assert lost[200:210].all()
    assert lost[600:, 2:].all()
    assert (np.isnan(out.error_bound) == lost).all()


def test_a_marker_that_is_long_dead_keeps_its_model_and_harms_no_other():
    stream, truth = markers(120)
    gap = mask(truth, slice(-100, None), 12)
    out, errors = repaired(stream, truth, gap | mask(truth, slice(1500, None), 10))
    assert (out.status[1500:, 10] == Status.REPAIRED).all()
    assert errors[-3000:, 10].mean() < 10
    assert errors[gap].mean() < 1 + 2 * repaired(stream, truth, gap)[1][gap].mean()


def test_the_archive_keeps_movement_and_a_dead_marker_through_an_hour_of_standing():
    _, truth = markers(20)
    poses, stamps = archive(truth[::10], np.arange(200) / 10)
    still = np.repeat(truth[-1:], 25, axis=0)
    still[:, 5] = np.nan
    for start in range(20, 3620, 20):
        poses, stamps = archive(np.r_[poses, still], np.r_[stamps, start + np.arange(25) / 2])
    assert len(poses) == ARCHIVED
    assert np.isfinite(poses[:, 5, 0]).sum() >= SIGHTINGS


def test_a_restart_keeps_the_poses():
    stream, truth = markers(14)
    first, second = Pipeline(stream), Pipeline(stream)
    first.process(truth[:1200])
    second.restart(1200, 1, first.memory())
    x = truth[1200:].copy()
    x[:, 10] = np.nan
    assert np.linalg.norm(second.process(x).signal - truth[1200:], axis=2)[:, 10].mean() < 10


@pytest.mark.parametrize("name", ["ktk_tennis_serve", "pyomeca_markers_analogs"])
def test_real_takes_are_repaired_better_than_by_a_rigid_body(data, name):
    take = scoring.load(data / "mocap" / f"{name}.c3d")
    score = scoring.score_gaps(take, runs=4)
    assert gmean(score.ratios) > 2.5
    assert score.ours.mean() < 6
    assert not score.unavailable
    assert 0.8 < score.covered.mean() < 0.97
    assert scoring.swap_delays(take, runs=4).max() < 3
    assert scoring.untouched(take)[0] < 0.002


def test_a_marker_with_little_history_is_estimated_among_many_donors(data):
    take = scoring.load(data / "mocap" / "ezc3d_BTS.c3d")
    assert not scoring.score_gaps(take, runs=8).unavailable


@pytest.mark.parametrize("name", ["ktk_basket_sprint", "ezc3d_BTS"])
def test_real_gaps_give_no_wild_values(data, name):
    _, _, steps_back, _ = scoring.untouched(scoring.load(data / "mocap" / f"{name}.c3d"))
    assert steps_back.max() < 300
