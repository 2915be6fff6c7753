"""Tells suppression from what only looks like it: lost signal, a sensor check, or cautery."""

from enum import IntEnum
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Codes, Flags, Floats
from streamgsp.jit import kernel
from streamgsp.numerics.runs import runs

CONSTANT_UV, CONSTANT_S = 0.02, 0.25
"""No living scalp stays this still for this long. EEG in volts, taken for microvolts, does."""
HUGE_UV = 800.0
CAUTERY_UV = 30.0
"""The RMS above 30 Hz without mains, over a quarter of a second."""
GUARD_S = 0.5
"""Amplifiers take this long to recover."""
QUIET_S, BEGUN_S = 1.0, 0.5
BLUR_S = 0.025
"""How far the low-pass spreads a burst."""
QRS_S, T_WAVE_S = 0.14, 0.45
"""The longest that a heartbeat's spike lasts, and by when its T wave is over."""


class Condition(IntEnum):
    """What a stretch of one channel shows. Only the first two count for the suppression ratio."""

    EEG = 0
    SUPPRESSED = 1
    SENSOR_CHECK = 2
    ARTEFACT = 3
    LOST = 4


def classify(samples: ArrayLike, rate: float, limit_uv: float = 5.0) -> Codes:
    """The `Condition` of each of (n, channels) raw samples, a few seconds at a time."""
    return examine(np.asarray(samples, float), rate, limit_uv)[0]


def examine(samples: Floats, rate: float, limit_uv: float) -> tuple[Codes, Floats]:
    """The conditions, and the samples without what lies above 30 Hz."""
    raw = np.ascontiguousarray(samples.T)
    lost = np.isnan(raw)
    _mark_constant(raw, max(3, round(CONSTANT_S * rate)), lost)
    level = _level(raw, lost)
    slow, fast = _split(level, rate)
    loud = _moving_mean(fast**2, rate / 4) > CAUTERY_UV**2
    artefact = loud | (np.abs(level) > HUGE_UV)
    if artefact.any():
        artefact = _widened(artefact, GUARD_S * rate) & ~lost
        slow, _ = _split(_level(raw, lost | artefact), rate)

    conditions = np.zeros(raw.shape, np.uint8)
    conditions[artefact], conditions[lost] = Condition.ARTEFACT, Condition.LOST
    quiet = np.zeros(raw.shape, bool)
    stilled = _without_heartbeats(slow, rate, limit_uv)
    stilled[artefact | np.isnan(raw)] = np.nan
    _mark_quiet(stilled, round(QUIET_S * rate), max(1, int(rate / 64)), limit_uv, quiet)
    # The newest stretch may go on, so less of it counts for now. Its very end has no filter yet.
    newest = slice(-round(BEGUN_S * rate), -round(BLUR_S * rate))
    begun = np.abs(detrended(stilled[:, newest].T)).max(axis=0) <= 0.6 * limit_uv
    quiet[begun, newest.start :] = True
    quiet = _widened(quiet, BLUR_S * rate)
    for channel in np.flatnonzero(quiet.any(axis=1)):
        for start, stop in runs(quiet[channel]):
            stretch = conditions[channel, start:stop]
            is_check = lost[channel, start:stop].mean() > 0.3 or _is_ripple(
                raw[channel, start:stop], rate
            )
            stretch[stretch == 0] = Condition.SENSOR_CHECK if is_check else Condition.SUPPRESSED
    return conditions.T, slow.T


def _moving_mean(rows: Floats, length: float) -> Floats:
    from scipy.ndimage import uniform_filter1d

    return uniform_filter1d(rows, max(1, round(length)))


def _widened(flags: Flags, reach: float) -> Flags:
    from scipy.ndimage import maximum_filter1d

    return maximum_filter1d(flags, 2 * round(reach) + 1)


def _level(raw: Floats, hidden: Flags) -> Floats:
    """With straight lines across what is hidden, and without the overall trend."""
    rows, steps = raw.copy(), np.arange(raw.shape[1])
    for channel in np.flatnonzero(hidden.any(axis=1)):
        seen = ~hidden[channel]
        rows[channel] = np.interp(steps, steps[seen], raw[channel, seen]) if seen.any() else 0
    return detrended(rows.T).T


def detrended(samples: Floats) -> Floats:
    """Without each column's mean and slope."""
    lines = _lines(len(samples))
    return samples - lines @ (lines.T @ samples)


@lru_cache(maxsize=16)
def _lines(length: int) -> Floats:
    """(length, 2) a constant and a ramp, which are orthonormal."""
    lines = np.column_stack([np.ones(length), np.arange(length) - (length - 1) / 2])
    return lines / np.linalg.norm(lines, axis=0)


def _is_mains(hz: Floats, rate: float) -> Flags:
    lines = np.outer([50, 60], [1, 2, 3]).ravel()
    aliased = np.abs((lines + rate / 2) % rate - rate / 2)
    return (np.abs(hz[:, None] - aliased) < 1.5).any(axis=1)


def _split(rows: Floats, rate: float) -> tuple[Floats, Floats]:
    """Below and above 30 Hz, with no delay. The upper part has no mains."""
    from scipy.fft import dct, idct

    hz, cosines = np.arange(rows.shape[1]) * rate / (2 * rows.shape[1]), dct(rows)
    upper = np.sin(np.pi / 2 * np.clip((hz - 22) / 16, 0, 1)) ** 2
    return idct(cosines * (1 - upper)), idct(cosines * upper * ~_is_mains(hz, rate))


def _is_ripple(stretch: Floats, rate: float) -> bool:
    """Whether a quiet stretch has nothing slow beneath it, as amplifier noise and EEG have."""
    from scipy.fft import dct

    trim = min(round(0.25 * rate), len(stretch) // 5)  # a check begins and ends with a jolt
    inner = stretch[trim:-trim]
    power = dct(detrended(inner), norm="ortho") ** 2
    hz = np.arange(len(inner)) * rate / (2 * len(inner))
    slow = power[(hz > 0.5) & (hz <= 4.5)].mean()
    if power.mean() > 2**2 or slow * 8 / rate > 0.25**2:
        return False
    only_last_bits = np.sort(np.unique_counts(inner).counts)[-3:].sum() > 0.93 * len(inner)
    return bool(
        only_last_bits
        or slow < 0.25 * power[~_is_mains(hz, rate)].mean()
        or slow < 0.03 * power.mean()
    )


def _without_heartbeats(rows: Floats, rate: float, limit_uv: float) -> Floats:
    from scipy.ndimage import median_filter

    stilled, baseline = rows.copy(), np.empty(rows.shape[1])
    for row in stilled:
        median_filter(row, round(0.6 * rate) | 1, output=baseline)
        height = np.abs(row - baseline)
        if np.count_nonzero(height < 0.3 * limit_uv) >= 0.15 * len(row):
            _bridge_beats(row, baseline, height, rate, 0.7 * limit_uv)
    return stilled


@kernel
def _bridge_beats(row: Floats, baseline: Floats, height: Floats, rate: float, least: float) -> None:
    """Bridge each brief spike that towers over quiet surroundings, and the wave that follows."""
    near, reach, n = round(0.025 * rate), round(0.3 * rate), len(row)
    beat_at, beat_height, t = -np.inf, 0.0, 0
    while t < n:
        if height[t] <= least:
            t += 1
            continue
        start, last, peak = max(0, t - near), t, 0.0
        while t < n and t <= last + 2 * near + 1:
            if height[t] > least:
                last, peak = t, max(peak, height[t])
            t += 1
        stop = min(n, last + near + 1)
        if not (stop - beat_at < T_WAVE_S * rate and peak < 0.6 * beat_height):
            if (stop - start - 2 * near) / rate >= QRS_S:
                continue
            below, count = 1, 1
            for k in range(max(0, start - reach), min(n, stop + reach)):
                around = not start <= k < stop
                below, count = below + (around and 5 * height[k] < peak), count + around
            if 2 * below <= count:
                continue
            beat_at, beat_height = start + near, peak
        for k in range(start, stop):
            row[k] = baseline[k]


@kernel
def _mark_constant(rows: Floats, length: int, marked: Flags) -> None:
    for c in range(len(rows)):
        start = 0
        for t in range(1, rows.shape[1] + 1):
            if t == rows.shape[1] or not abs(rows[c, t] - rows[c, start]) <= CONSTANT_UV:
                if t - start >= length:
                    for k in range(start, t):
                        marked[c, k] = True
                start = t


@kernel
def _mark_quiet(rows: Floats, length: int, hop: int, limit: float, quiet: Flags) -> None:
    """Every sample of every stretch of this length that stays within the limit of its trend."""
    middle, spread = (length - 1) / 2, length * (length**2 - 1) / 12
    half = int(middle)
    for c in range(len(rows)):
        marked_from = rows.shape[1]
        for start in range(rows.shape[1] - length, -1, -hop):
            x = rows[c, start : start + length]
            # No line passes close to three points that are so far from lying on one.
            if abs(x[0] + x[2 * half] - 2 * x[half]) > 4 * limit:
                continue
            mean = slope = 0.0
            for t in range(length):
                mean += x[t]
                slope += x[t] * (t - middle)
            mean, slope = mean / length, slope / spread
            within = 0
            for t in range(length):
                within += abs(x[t] - mean - slope * (t - middle)) <= limit
            if within == length:
                for k in range(start, min(start + length, marked_from)):
                    quiet[c, k] = True
                marked_from = start
