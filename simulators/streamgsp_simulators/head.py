"""A spherical head with 32 electrodes, and the fields of its sources."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description

RATE_HZ = 256.0
HEAD_RADIUS_MM = 90.0
BLINK_UV = 130.0
BLINK_S = 0.35

# Degrees down from the vertex, and round from the nose towards the right ear.
ELECTRODES = {
    "Fp1": (90, -18), "Fp2": (90, 18), "AF3": (74, -21), "AF4": (74, 21),
    "F7": (90, -54), "F3": (60, -38), "Fz": (45, 0), "F4": (60, 38), "F8": (90, 54),
    "FC5": (69, -69), "FC1": (31, -43), "FC2": (31, 43), "FC6": (69, 69),
    "T7": (90, -90), "C3": (45, -90), "Cz": (0, 0), "C4": (45, 90), "T8": (90, 90),
    "CP5": (69, -111), "CP1": (31, -137), "CP2": (31, 137), "CP6": (69, 111),
    "P7": (90, -126), "P3": (60, -142), "Pz": (45, 180), "P4": (60, 142), "P8": (90, 126),
    "PO3": (74, -159), "PO4": (74, 159), "O1": (90, -162), "Oz": (90, 180), "O2": (90, 162),
}  # fmt: skip
OCCIPITAL = [(82, -155), (82, 155), (65, 180)]
_EYES = [(112, -22), (112, 22)]


def _directions(angles: list[tuple[int, int]]) -> Floats:
    """Unit vectors with x to the right, y to the nose and z up."""
    down, around = np.radians(angles).T
    return np.c_[np.sin(down) * np.sin(around), np.sin(down) * np.cos(around), np.cos(down)]


_SCALP = _directions(list(ELECTRODES.values()))


def description(name: str) -> Description:
    places_mm = (HEAD_RADIUS_MM * _SCALP).round(1).tolist()
    channels = tuple(
        Channel(label, "EEG", "microvolts", position=(x, y, z))
        for label, (x, y, z) in zip(ELECTRODES, places_mm, strict=True)
    )
    return Description(name, "EEG", RATE_HZ, channels)


def source_fields(angles: list[tuple[int, int]], uv: float) -> Floats:
    """Of radial dipoles beneath these places, which together reach this RMS where strongest."""
    moments = _directions(angles)
    fields = _dipole_fields(0.5 * moments, moments)
    return fields * (uv / np.linalg.norm(fields, axis=0).max())


def blink_field() -> Floats:
    from_eyes = np.linalg.norm(_SCALP - _directions(_EYES)[:, None], axis=2)
    field = np.exp(-from_eyes / 0.4).sum(axis=0)
    return field * (BLINK_UV / field.max())


def blink(since_onset_s: Floats) -> Floats:
    """Rises to one and returns to zero; the lid closes faster than it opens."""
    return np.sin(np.pi * (since_onset_s / BLINK_S).clip(0, 1) ** 0.7) ** 2


def background_fields(rng: np.random.Generator, uv: float) -> Floats:
    """As many fields as electrodes, with the covariance of dipoles all over the cortex."""
    outward = rng.standard_normal((2000, 3))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True)
    moments = outward + 0.5 * rng.standard_normal(outward.shape)  # the cortex is folded
    # Deeper than the cortex lies, in place of the blur that a skull adds.
    fields = _dipole_fields(0.45 * outward, moments)
    covariance = fields.T @ fields
    return uv * np.linalg.cholesky(covariance / covariance.diagonal().mean()).T


def _dipole_fields(places: Floats, moments: Floats) -> Floats:
    """(dipoles, electrodes) potentials in a uniform conductor, up to a common factor."""
    offsets = _SCALP - places[:, None]
    return np.vecdot(offsets, moments[:, None]) / np.linalg.norm(offsets, axis=2) ** 3
