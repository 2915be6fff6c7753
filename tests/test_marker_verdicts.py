import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from signals import events, markers
from streamgsp import Pipeline, Status, Stream

FAULT = slice(400, 550)


def verdicts(out):
    return [(m["sensor"], m["reason"]) for m in events(out.messages, "sensor") if m["reason"]]


def freeze(x, m):
    x[FAULT, m] = x[FAULT.start - 1, m]


def jump(x, m):
    x[FAULT, m] += [60, -50, 40]


def ghost(x, m):
    x[FAULT.start - 10 : FAULT.start, m] = np.nan
    x[FAULT, m] += [300, 200, -250]


# Marker 20 is alone on a hand, so no donor shows whether the wrist bends.
@pytest.mark.parametrize(("marker", "limit_mm"), [(0, 5), (9, 5), (20, 25), (27, 5)])
@pytest.mark.parametrize(
    ("spoil", "reason"), [(freeze, "frozen"), (jump, "jump"), (ghost, "ghost")]
)
def test_a_fault_is_named_repaired_and_lifted(spoil, reason, marker, limit_mm):
    stream, truth = markers(7)
    x = truth.copy()
    spoil(x, marker)
    out = Pipeline(stream).process(x)
    assert verdicts(out)[-1] == (stream.sensors[marker], reason)
    assert (out.status[403:550, marker] == Status.REPAIRED).all()
    assert not out.status[560:].any()
    assert not np.delete(out.status, marker, axis=1).any()
    left, made = (np.linalg.norm(y - truth, axis=2)[420:550, marker] for y in (out.signal, x))
    assert left.mean() < min(limit_mm, made.mean() / 2)


@pytest.mark.parametrize("hidden_before", [False, True])
@pytest.mark.parametrize("pair", [[0, 1], [9, 30], [14, 15]])
def test_a_swap_is_flagged_at_once_and_for_as_long_as_it_lasts(pair, hidden_before):
    stream, x = markers(7)
    x[FAULT, pair] = x[FAULT, pair[::-1]]
    if hidden_before:
        x[380:400, pair] = np.nan
    out = Pipeline(stream).process(x)
    assert {(stream.sensors[m], "swapped") for m in pair} <= set(verdicts(out))
    assert (out.status[FAULT, pair] == Status.REPAIRED).all()
    assert not out.status[560:].any()


def test_a_marker_that_is_attached_elsewhere_is_accepted_and_learned_anew():
    stream, truth = markers(30)
    truth[1000:, 0] += 1.5 * (truth[1000:, 0] - truth[1000:, 3])
    x = truth.copy()
    x[2800:2900, 0] = np.nan
    out = Pipeline(stream).process(x)
    assert out.status[1000:1900, 0].all()
    assert not out.status[2010:2800].any()
    assert np.linalg.norm(out.signal - truth, axis=2)[2800:2900, 0].mean() < 6


@pytest.mark.parametrize("config", [{"detect": False}, {"good": ["LFHD"]}])
def test_verdicts_can_be_turned_off(config):
    stream, x = markers(6)
    jump(x, stream.sensors.index("LFHD"))
    assert not Pipeline(stream, {"repair": config}).process(x).status.any()


@pytest.mark.parametrize("spoil", [freeze, jump])
def test_a_fault_of_all_markers_is_a_disturbance(spoil):
    stream, x = markers(7)
    spoil(x, slice(None))
    out = Pipeline(stream).process(x)
    assert not out.status.any()
    active = [m["active"] for m in events(out.messages, "disturbed")]
    assert (active[0], active[-1]) == (True, False)


def test_noise_free_props_that_stand_or_come_to_rest_stay_measured():
    _, person = markers(8)
    corners = np.array([[0, 0, 0], [200, 0, 0], [0, 150, 0], [0, 0, 100.0]])
    progress = np.clip(np.arange(800) - 100, 0, 300)[:, None] / 300
    box = (
        corners @ Rotation.from_rotvec(progress * [0, 1, 2]).as_matrix() + 2000 * progress[:, None]
    )
    post = np.broadcast_to([500.0, 500, 900], (800, 1, 3))
    x = np.concatenate([person, box + 10, post], axis=1)
    assert not Pipeline(Stream.markers(44, 100)).process(x).status.any()


def test_quality_is_the_recent_share_of_sound_frames():
    stream, x = markers(10)
    x[:, 0] = x[::2, 1] = np.nan
    pipeline = Pipeline(stream)
    pipeline.process(x)
    never, flickering, sound = (row["quality"] for row in pipeline.describe_sensors()[:3])
    assert (never, sound) == (None, 1)
    assert flickering == pytest.approx(0.55, abs=0.05)
