"""Resting EEG from dipoles in a spherical head: 1/f background, alpha and blinks."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description
from streamgsp.io.files import Recording
from streamgsp_simulators.randomness import Drift, check_seed, coloured_noise

RATE_HZ = 256.0
HEAD_RADIUS_MM = 90.0
BACKGROUND_UV = 14.0
ALPHA_UV = 16.0
ALPHA_HZ = 10.0
BLINK_UV = 130.0
BLINK_S = 0.35
SENSOR_NOISE_UV = 1.0
_BLOCK = 512

# Degrees down from the vertex, and round from the nose towards the right ear.
_ELECTRODES = {
    "Fp1": (90, -18), "Fp2": (90, 18), "AF3": (74, -21), "AF4": (74, 21),
    "F7": (90, -54), "F3": (60, -38), "Fz": (45, 0), "F4": (60, 38), "F8": (90, 54),
    "FC5": (69, -69), "FC1": (31, -43), "FC2": (31, 43), "FC6": (69, 69),
    "T7": (90, -90), "C3": (45, -90), "Cz": (0, 0), "C4": (45, 90), "T8": (90, 90),
    "CP5": (69, -111), "CP1": (31, -137), "CP2": (31, 137), "CP6": (69, 111),
    "P7": (90, -126), "P3": (60, -142), "Pz": (45, 180), "P4": (60, 142), "P8": (90, 126),
    "PO3": (74, -159), "PO4": (74, 159), "O1": (90, -162), "Oz": (90, 180), "O2": (90, 162),
}  # fmt: skip
_ALPHA_SOURCES = [(82, -155), (82, 155), (65, 180)]
_EYES = [(112, -22), (112, 22)]


def simulate_eeg(name: str = "sim-eeg", seed: int = 0) -> Recording:
    """Endless EEG of 32 channels at 256 Hz, in microvolts. The seed fixes every sample."""
    check_seed(seed)
    scalp = _directions(list(_ELECTRODES.values()))
    places_mm = (HEAD_RADIUS_MM * scalp).round(1).tolist()
    channels = tuple(
        Channel(label, "EEG", "microvolts", position=(x, y, z))
        for label, (x, y, z) in zip(_ELECTRODES, places_mm, strict=True)
    )
    return Recording(Description(name, "EEG", RATE_HZ, channels), lambda: _blocks(scalp, seed))


def _blocks(scalp: Floats, seed: int) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    background_fields = _background_fields(rng, scalp)
    alpha_moments = _directions(_ALPHA_SOURCES)
    alpha_fields = _dipole_fields(scalp, 0.5 * alpha_moments, alpha_moments)
    alpha_fields *= ALPHA_UV / np.linalg.norm(alpha_fields, axis=0).max()
    from_eyes = np.linalg.norm(scalp - _directions(_EYES)[:, None], axis=2)
    blink_field = np.exp(-from_eyes / 0.4).sum(axis=0)
    blink_field *= BLINK_UV / blink_field.max()

    hz = np.linspace(0, RATE_HZ / 2, _BLOCK + 1)[:, None]
    pink = 1 / np.sqrt((hz + 0.5) * (1 + (hz / 30) ** 2))
    peak = np.exp(-(((hz - ALPHA_HZ) / 0.8) ** 2))
    background = coloured_noise(rng, np.tile(pink, len(background_fields)))
    alpha = coloured_noise(rng, np.tile(peak, len(alpha_fields)))
    drowsiness = Drift(rng, 1, around_hz=0.08)
    blink_at_s = rng.uniform(2, 5)

    for start in count(0, _BLOCK):
        times_s = (start + np.arange(_BLOCK)) / RATE_HZ
        eyelid = _blink(times_s - blink_at_s)
        if times_s[-1] > blink_at_s + BLINK_S:
            blink_at_s = times_s[-1] + rng.uniform(0.5, 7)
        yield (
            next(background) @ background_fields
            + (1 + drowsiness(times_s).T) * next(alpha) @ alpha_fields
            + np.outer(eyelid, blink_field)
            + rng.normal(0, SENSOR_NOISE_UV, (_BLOCK, len(scalp)))
        )


def _blink(since_onset_s: Floats) -> Floats:
    """Rises to one and returns to zero; the lid closes faster than it opens."""
    return np.sin(np.pi * (since_onset_s / BLINK_S).clip(0, 1) ** 0.7) ** 2


def _background_fields(rng: np.random.Generator, scalp: Floats) -> Floats:
    """As many fields as electrodes, with the covariance of dipoles all over the cortex."""
    outward = rng.standard_normal((2000, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    moments = outward + 0.5 * rng.standard_normal(outward.shape)  # the cortex is folded
    # Deeper than the cortex lies, in place of the blur that a skull adds.
    fields = _dipole_fields(scalp, 0.45 * outward, moments)
    covariance = fields.T @ fields
    return BACKGROUND_UV * np.linalg.cholesky(covariance / covariance.diagonal().mean()).T


def _dipole_fields(scalp: Floats, places: Floats, moments: Floats) -> Floats:
    """(dipoles, electrodes) potentials in a uniform conductor, up to a common factor."""
    offsets = scalp - places[:, None]
    return np.vecdot(offsets, moments[:, None]) / np.linalg.norm(offsets, axis=2) ** 3


def _directions(angles: list[tuple[int, int]]) -> Floats:
    """Unit vectors with x to the right, y to the nose and z up."""
    down, around = np.radians(angles).T
    return np.c_[np.sin(down) * np.sin(around), np.sin(down) * np.cos(around), np.cos(down)]
