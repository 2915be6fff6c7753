"""An operation under propofol, compressed into six minutes, with known truth."""

from collections.abc import Iterator

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.io.files import Recording
from streamgsp_simulators import head
from streamgsp_simulators.eeg import HZ, PINK, activity, blinks, block_times, peak
from streamgsp_simulators.randomness import check_seed

PHASES = {
    "awake": (0, 30),
    "induction": (30, 60),
    "frontal alpha": (60, 120),
    "burst suppression": (120, 210),
    "cautery": (240, 247),
    "loose electrode": (265, 285),
    "emergence": (300, 345),
}
"""From and to, in seconds. Frontal alpha goes on between the later ones."""
CASE_S = 360
"""Then it begins again."""
LOOSE = "F4"
AMPLIFIER_UV, HEART_UV, RAIL_UV = 1.0, 8.0, 2000.0
_FRONTAL = [(62, -25), (62, 25), (45, 0)]
_BURSTS = np.array([2.0, 3.5, 1.5, 4.0, 2.0, 6.0, 1.5, 5.0, 2.5, 2.0] * 3)
"""Seconds of burst and of suppression, in turn."""


def simulate_anesthesia(name: str = "sim-anesthesia", seed: int = 0) -> Recording:
    """32 channels at 256 Hz, in microvolts. The seed changes the samples, but not the course."""
    check_seed(seed)
    return Recording(head.description(name), lambda: _blocks(seed))


def suppressed(times_s: Floats) -> Floats:
    """The truth: 1 where the cortex is silent."""
    turns = PHASES["burst suppression"][0] + _BURSTS.cumsum()
    is_silent = np.searchsorted(turns, times_s % CASE_S) % 2 == 1
    return np.asarray(is_silent * _during("burst suppression", times_s), float)


def _during(phase: str, times_s: Floats) -> Floats:
    start, stop = PHASES[phase]
    return ((start <= times_s % CASE_S) & (times_s % CASE_S < stop)).astype(np.float64)


def _blocks(seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    cortex = head.background_fields(rng, 1)
    background = activity(rng, 10 * cortex, PINK)
    slow = activity(rng, 28 * cortex, peak(0.6, 1.2) * (HZ > 0))
    beta = activity(rng, 6 * cortex, peak(18, 8))
    occipital = activity(rng, head.source_fields(head.OCCIPITAL, 20), peak(10, 0.8))
    together = head.source_fields(_FRONTAL, 14).sum(axis=0, keepdims=True)
    frontal = activity(rng, together, peak(10.5, 1.5))
    wander = activity(rng, 90 * np.equal(list(head.ELECTRODES), LOOSE)[None], PINK)
    heart = HEART_UV * head.source_fields([(130, -70)], 1)
    for times_s, eyes in zip(block_times(), blinks(rng), strict=True):
        depth = np.interp(times_s % CASE_S, PHASES["induction"] + PHASES["emergence"], [0, 1, 1, 0])
        depth = depth[:, None]
        awake = (1 - 2 * depth).clip(0)
        brain = (
            next(background)
            + awake * (next(occipital) + eyes)
            + (0.5 * awake + 4 * depth * (1 - depth)) * next(beta)
            + depth**2 * (next(slow) + next(frontal))
        )
        beat = np.exp(-(((times_s % 0.9 - 0.45) / 0.015) ** 2))
        noise = rng.standard_normal(eyes.shape)
        samples = (
            (1 - 0.98 * suppressed(times_s))[:, None] * brain
            + beat[:, None] * heart
            + (AMPLIFIER_UV + 1500 * _during("cautery", times_s))[:, None] * noise
            + _during("loose electrode", times_s)[:, None] * next(wander)
        )
        yield samples.clip(-RAIL_UV, RAIL_UV)
