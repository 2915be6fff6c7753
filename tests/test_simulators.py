import subprocess
import sys
from itertools import combinations, islice

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import periodogram, welch
from scipy.spatial.distance import pdist

from streamgsp.errors import InputError
from streamgsp_simulators.body import MARKERS, SEGMENTS
from streamgsp_simulators.eeg import simulate_eeg
from streamgsp_simulators.mocap import simulate_mocap
from streamgsp_simulators.randomness import coloured_noise

each_simulator = pytest.mark.parametrize("simulate", [simulate_eeg, simulate_mocap])


@pytest.fixture(scope="module")
def eeg():
    recording = simulate_eeg()
    labels = [channel.label for channel in recording.description.channels]
    return dict(zip(labels, recording.read(120 * 256).T, strict=True))


@pytest.fixture(scope="module")
def body():
    return dict(zip(MARKERS, simulate_mocap().read(6000).T.reshape(39, 3, -1).mT, strict=True))


@each_simulator
def test_samples_depend_on_the_seed_and_not_on_chunking(simulate):
    recording = simulate(seed=3)
    assert_array_equal(np.concatenate(list(islice(recording.chunks(7), 200))), recording.read(1400))
    assert_array_equal(simulate("other", seed=3).read(100), recording.read(100))
    assert not np.allclose(simulate(seed=4).read(100), recording.read(100), atol=2)


@each_simulator
def test_negative_seed_is_refused(simulate):
    with pytest.raises(InputError, match="seed is -1"):
        simulate(seed=-1)


def test_simulators_start_without_the_slow_imports():
    code = (
        "import sys; from streamgsp_simulators import eeg, mocap;"
        "eeg.simulate_eeg().read(1); mocap.simulate_mocap().read(1);"
        "assert not {'mne', 'scipy', 'numba'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_coloured_noise_has_unit_variance_and_no_seams():
    amplitudes = np.tile(np.exp(-np.arange(65) / 4)[:, None], 2000)
    noise = np.concatenate(list(islice(coloured_noise(np.random.default_rng(0), amplitudes), 3)))
    steps = np.diff(noise, axis=0).std(axis=1)
    assert_allclose(noise.std(axis=1), 1, atol=0.08)
    assert steps.max() < 1.25 * steps.min()


def test_eeg_has_occipital_alpha_over_a_falling_background(eeg):
    hz, (frontal, occipital) = welch(np.array([eeg["Fz"], eeg["Oz"]]), fs=256, nperseg=256)
    assert hz[5 + occipital[5:].argmax()] == 10
    assert occipital[10] > 5 * frontal[10]
    slope = np.polyfit(np.log([3, 5, 15, 20]), np.log(frontal[[3, 5, 15, 20]]), 1)[0]
    assert slope == pytest.approx(-1, abs=0.3)


def test_alpha_waxes_and_wanes(eeg):
    power = periodogram(eeg["Oz"].reshape(-1, 512), fs=256)[1][:, 16:25].sum(axis=1)
    assert np.quantile(power, 0.9) > 4 * np.quantile(power, 0.1)


def test_blinks_are_frontal_and_come_every_few_seconds(eeg):
    lids = np.convolve(eeg["Fp1"] + eeg["Fp2"], np.ones(25) / 50, "same")
    assert 12 <= np.sum(np.diff((lids > 80).astype(int)) == 1) <= 40
    assert abs(eeg["Oz"][lids > 80].mean()) < 20


def test_near_electrodes_agree_and_none_is_redundant(eeg):
    distances = pdist([channel.position for channel in simulate_eeg().description.channels])
    correlations = np.corrcoef(list(eeg.values()))[np.triu_indices(32, 1)]
    assert correlations[distances < 55].min() > 0.6
    assert correlations[distances > 130].mean() < 0.1
    assert np.linalg.eigvalsh(np.cov(list(eeg.values()))).min() > 0.9


def test_mocap_declares_39_markers_in_millimetres():
    description = simulate_mocap().description
    assert (description.type, description.rate, len(set(MARKERS))) == ("MoCap", 100, 39)
    assert [(each.label, each.type, each.unit) for each in description.channels[:2]] == [
        ("LASI_X", "PositionX", "mm"),
        ("LASI_Y", "PositionY", "mm"),
    ]


def test_segments_are_rigid_and_joints_are_not(body):
    def stretch_mm(one, other):
        return np.linalg.norm(body[one] - body[other], axis=1).std()

    for segment in SEGMENTS.values():
        assert all(0.1 < stretch_mm(*pair) < 0.5 for pair in combinations(segment.markers, 2))
    assert stretch_mm("LSHO", "LWRA") > 10
    assert stretch_mm("RTHI", "RANK") > 10


def test_body_walks_forward_on_the_floor_of_a_room(body):
    front, back = body["LASI"] + body["RASI"], body["LPSI"] + body["RPSI"]
    facing = (front - back)[:-1] / np.linalg.norm(front - back, axis=1)[:-1, None]
    forward_mm_s = np.vecdot(np.diff(front + back, axis=0) / 4 * 100, facing)
    heights = np.array(list(body.values()))[..., 2]
    assert np.all((forward_mm_s > 400) & (forward_mm_s < 1700))
    assert np.all((heights.min(axis=0) > 0) & (heights.min(axis=0) < 40))
    assert np.all(np.cross(facing, (body["LASI"] - body["RASI"])[:-1])[:, 2] > 0)
    assert np.abs(list(body.values())).max() < 3500
    assert np.abs(np.diff(list(body.values()), n=2, axis=1)).max() < 8  # no jumps between blocks


def test_gestures_do_not_repeat(body):
    reach = np.linalg.norm(body["LFIN"] - body["RFIN"], axis=1)
    windows = np.lib.stride_tricks.sliding_window_view(reach[100:], 1000)
    assert (windows - reach[:1000]).std(axis=1).min() > 20
