"""The signal that every system gets: EEG-like, and periodic so that it loops without a seam."""

import numpy as np

SPREAD = 0.45  # of a source over the scalp, in head radii
BRAIN_UV = 20.0
SENSOR_NOISE_UV = 1.0
EPISODE_S = (0.02, 1.0)


def hemisphere(count: int) -> np.ndarray:
    """Evenly spread unit vectors, on a golden spiral."""
    height = (np.arange(count) + 0.5) / count
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radius = np.sqrt(1 - height**2)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])


def spiral_labels(count: int) -> list[str]:
    return [f"S{number:03}" for number in range(count)]


def synthesize(positions: np.ndarray, rate_hz: int, seconds: int) -> np.ndarray:
    """(samples, channels) float32 microvolts: 1/f noise with alpha, mixed smoothly in space."""
    random, count = np.random.default_rng(0), seconds * rate_hz
    places = hemisphere(64)
    hz = np.fft.rfftfreq(count, 1 / rate_hz)
    amplitude = (1 / np.sqrt(1 + hz) + np.exp(-((hz - 10) ** 2) / 2)) / np.hypot(1, hz / 40)
    white = np.fft.rfft(random.standard_normal((len(places), count)))
    mixing = np.exp(-np.sum((places[:, None] - positions) ** 2, axis=2) / (2 * SPREAD**2))
    brain = np.fft.irfft(white * amplitude, count).T @ mixing
    noise = random.normal(scale=SENSOR_NOISE_UV, size=brain.shape)
    return (brain * (BRAIN_UV / brain.std()) + noise).astype(np.float32)


def with_flicker(samples: np.ndarray, rate_hz: int) -> np.ndarray:
    """A copy in which a quarter of the channels keep going NaN and coming back."""
    random, flickering = np.random.default_rng(1), samples.copy()
    count, channels = samples.shape
    for channel in random.choice(channels, channels // 4, replace=False):
        start = 0
        while start < count:
            present, absent = np.exp(random.uniform(*np.log(EPISODE_S), 2)) * rate_hz
            start += round(present)
            flickering[start : start + round(absent), channel] = np.nan
            start += round(absent)
    return flickering
