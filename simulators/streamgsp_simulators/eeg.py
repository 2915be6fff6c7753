"""Resting EEG from dipoles in a spherical head: 1/f background, alpha and blinks."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.io.files import Recording
from streamgsp_simulators import head
from streamgsp_simulators.randomness import Drift, check_seed, coloured_noise

BACKGROUND_UV = 14.0
ALPHA_UV = 16.0
ALPHA_HZ = 10.0
SENSOR_NOISE_UV = 1.0
BLOCK = 512
HZ = np.linspace(0, head.RATE_HZ / 2, BLOCK + 1)[:, None]
PINK = 1 / np.sqrt((HZ + 0.5) * (1 + (HZ / 30) ** 2))


def simulate_eeg(name: str = "sim-eeg", seed: int = 0) -> Recording:
    """Endless EEG of 32 channels at 256 Hz, in microvolts. The seed fixes every sample."""
    check_seed(seed)
    return Recording(head.description(name), lambda: _blocks(seed))


def peak(hz: float, width_hz: float) -> Floats:
    return np.exp(-(((HZ - hz) / width_hz) ** 2))


def activity(rng: np.random.Generator, fields: Floats, spectrum: Floats) -> Iterator[Floats]:
    """Blocks on the scalp, from independent sources with these fields and amplitude spectrum."""
    return (block @ fields for block in coloured_noise(rng, np.tile(spectrum, len(fields))))


def blinks(rng: np.random.Generator) -> Iterator[Floats]:
    field, at_s = head.blink_field(), rng.uniform(2, 5)
    for times_s in block_times():
        eyelid = head.blink(times_s - at_s)
        if times_s[-1] > at_s + head.BLINK_S:
            at_s = times_s[-1] + rng.uniform(0.5, 7)
        yield np.outer(eyelid, field)


def block_times() -> Iterator[Floats]:
    return ((start + np.arange(BLOCK)) / head.RATE_HZ for start in count(0, BLOCK))


def _blocks(seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    background = activity(rng, head.background_fields(rng, BACKGROUND_UV), PINK)
    alpha = activity(rng, head.source_fields(head.OCCIPITAL, ALPHA_UV), peak(ALPHA_HZ, 0.8))
    drowsiness = Drift(rng, 1, around_hz=0.08)
    for times_s, eyes in zip(block_times(), blinks(rng), strict=True):
        yield (
            next(background)
            + (1 + drowsiness(times_s).T) * next(alpha)
            + eyes
            + rng.normal(0, SENSOR_NOISE_UV, eyes.shape)
        )
