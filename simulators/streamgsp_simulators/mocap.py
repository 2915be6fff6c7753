"""A person who walks about a room, looks around and gestures."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description
from streamgsp.io.files import Recording
from streamgsp_simulators.body import MARKERS, place_markers, turn
from streamgsp_simulators.randomness import Drift, check_seed

RATE_HZ = 100.0
STRIDE_MM = 1150.0
LAP_S = 13.0
NOISE_MM = 0.2
_BLOCK = 50
_SOLES = [MARKERS.index(label) for label in ("LHEE", "LTOE", "RHEE", "RTOE")]


def simulate_mocap(name: str = "sim-mocap", seed: int = 0) -> Recording:
    """Endless motion of 39 markers at 100 Hz, in millimetres. The seed fixes every sample."""
    check_seed(seed)
    channels = tuple(
        Channel(f"{marker}_{axis}", f"Position{axis}", "mm", marker)
        for marker in MARKERS
        for axis in "XYZ"
    )
    return Recording(Description(name, "MoCap", RATE_HZ, channels), lambda: _blocks(seed))


def _blocks(seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    route, posture = Drift(rng, 2, around_hz=0.05), Drift(rng, 5, around_hz=0.2)
    gestures = {side: Drift(rng, 6, around_hz=0.25) for side in "LR"}
    walked_mm = np.zeros(1)

    for start in count(0, _BLOCK):
        times_s = (start + np.arange(_BLOCK)) / RATE_HZ
        place = _place(route, times_s)
        advance = _place(route, times_s + 1 / RATE_HZ) - place
        walked_mm = walked_mm[-1] + np.linalg.norm(advance, axis=1).cumsum()
        stride = 2 * np.pi * walked_mm / STRIDE_MM  # the cadence follows the pace
        heading = np.degrees(np.arctan2(advance[:, 1], advance[:, 0]))

        markers = place_markers(
            _trunk(stride, heading, posture(times_s))
            | _limbs("L", stride, gestures["L"](times_s))
            | _limbs("R", stride + np.pi, gestures["R"](times_s))
        )
        # The lowest foot marker rests just above the floor; a soft minimum avoids a jolt per step.
        place[:, 2] = 15 + 10 * np.logaddexp.reduce(-markers[:, _SOLES, 2] / 10, axis=1)
        markers += place[:, None] + rng.normal(0, NOISE_MM, markers.shape)
        yield markers.reshape(_BLOCK, -1)


def _place(route: Drift, times_s: Floats) -> Floats:
    """On the floor, along laps of changing width and pace."""
    width, lead = route(times_s)
    radius_mm, angle = 2000 + 700 * width, 2 * np.pi * times_s / LAP_S + 0.4 * lead
    return np.c_[radius_mm * np.cos(angle), radius_mm * np.sin(angle), np.zeros_like(angle)]


def _trunk(stride: Floats, heading: Floats, posture: Floats) -> dict[str, Floats]:
    lean, bend, twist, look, nod = posture
    swing = np.cos(stride)
    return {
        "pelvis": turn("z", heading - 4 * swing) @ turn("x", 3 * np.sin(stride)),
        "thorax": turn("z", 8 * swing + 12 * twist) @ turn("y", 4 + 6 * lean) @ turn("x", 5 * bend),
        "head": turn("z", 45 * look) @ turn("y", 15 * nod),
    }


def _limbs(side: str, stride: Floats, gesture: Floats) -> dict[str, Floats]:
    """Joint rotations of one side, whose heel strikes where `stride` is 0."""
    reach, spread, roll, curl, twist, wave = gesture
    outward = 1 if side == "L" else -1
    swing = np.cos(stride)
    knee = 5 + 12 * _bump(stride, at=0.15) + 55 * _bump(stride, at=0.72)
    return {
        f"{side} thigh": turn("y", -8 - 20 * np.cos(stride + 0.3)),
        f"{side} shank": turn("y", knee),
        f"{side} foot": turn("y", 18 * _bump(stride, at=0.63) - 12 * _bump(stride, at=0.45)),
        f"{side} arm": turn("y", 18 * swing - 20 * (1 + reach) ** 2)
        @ turn("x", outward * (10 + 12 * (1 + spread) ** 2))
        @ turn("z", 25 * roll),
        f"{side} forearm": turn("y", -50 - 45 * curl) @ turn("z", 45 * twist),
        f"{side} hand": turn("x", 30 * wave),
    }


def _bump(stride: Floats, at: float) -> Floats:
    """One smooth peak of height 1 per stride, at this fraction of it."""
    return np.exp(2.5 * (np.cos(stride - 2 * np.pi * at) - 1))
