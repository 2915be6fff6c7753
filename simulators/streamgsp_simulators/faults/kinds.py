"""What each kind of fault does to the values of a sensor."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamgsp.arrays import Floats

BAND_HZ = (1.0, 40.0)
RAIL_UV = 187_500.0  # the range of a 24-bit amplifier with a 4.5 V reference and a gain of 24
NOISE_SD = 5.0
POP_SD = (10.0, 20.0)
POP_EVERY_S = (0.3, 1.0)
POP_DECAY_S = 0.1
MAINS_SD = 10.0
MAINS_HZ = 50.0
BRIDGE_NOISE_SD = 0.02
JUMP_MM = 100.0
GHOST_MM = 400.0
GHOST_JITTER_MM = 0.3
_POPS = 500  # before they repeat
_SINES = 256

type Effect = Callable[[Floats, Floats], Floats | float]
"""From the values, and the seconds since the fault began, to what replaces those values.

Both are time first with three axes. The values are (n, sensors, 1) microvolts or (n, sensors, 3)
millimetres, with a fourth column if the markers have flags. An effect may keep state.
"""


@dataclass(frozen=True)
class Site:
    """What a fault knows of the place where it strikes."""

    rng: np.random.Generator
    rate_hz: float
    sd_uv: float
    """Of the band-passed electrode. Markers do not use it."""


def _holding() -> Callable[[Floats], Floats]:
    """A function that gives the first finite sample it was ever shown, from that sample on."""
    held = None

    def hold(values: Floats) -> Floats:
        nonlocal held
        result = np.full_like(values, np.nan if held is None else held)
        if held is None and len(finite := np.flatnonzero(np.isfinite(values).all(axis=(1, 2)))):
            result[finite[0] :] = held = values[finite[0]].copy()
        return result

    return hold


def _stuck(site: Site) -> Effect:
    hold = _holding()
    return lambda values, _: _placed(values, hold(values[..., :3]))


def _noisy(site: Site) -> Effect:
    return lambda values, _: site.rng.normal(values, NOISE_SD * site.sd_uv)


def _popping(site: Site) -> Effect:
    onsets_s = np.r_[0, site.rng.uniform(*POP_EVERY_S, _POPS).cumsum()]
    heights_uv = site.sd_uv * site.rng.uniform(*POP_SD, _POPS) * site.rng.choice([-1, 1], _POPS)

    def effect(values: Floats, since_s: Floats) -> Floats:
        since_s = since_s % onsets_s[-1]
        latest = np.searchsorted(onsets_s, since_s, side="right") - 1
        return values + heights_uv[latest] * np.exp((onsets_s[latest] - since_s) / POP_DECAY_S)

    return effect


def _mains(site: Site) -> Effect:
    peak_uv = np.sqrt(2) * MAINS_SD * site.sd_uv
    return lambda values, since_s: values + peak_uv * np.cos(2 * np.pi * MAINS_HZ * since_s)


def _detached(site: Site) -> Effect:
    # Equal sines, spread evenly over the octaves, have a 1/f spectrum.
    low_hz, high_hz = band_hz(site.rate_hz)
    frequencies_hz = low_hz * (high_hz / low_hz) ** site.rng.random(_SINES)
    phases, hold = site.rng.uniform(0, 2 * np.pi, _SINES), _holding()

    def effect(values: Floats, since_s: Floats) -> Floats:
        # It starts from the electrode's level, since a step would give the fault away.
        sines = np.sin(2 * np.pi * frequencies_hz * since_s + phases) - np.sin(phases)
        return hold(values) + site.sd_uv * np.sqrt(2 / _SINES) * sines.sum(axis=2, keepdims=True)

    return effect


def _bridged(site: Site) -> Effect:
    hold = _holding()

    def effect(values: Floats, _: Floats) -> Floats:
        shared = values.mean(axis=1, keepdims=True)
        return site.rng.normal(shared + hold(values - shared), BRIDGE_NOISE_SD * site.sd_uv)

    return effect


def _placed(values: Floats, position: Floats | float) -> Floats:
    """Sensors with other values, and any flags as they were."""
    values[..., :3] = position
    return values


def _direction(rng: np.random.Generator) -> Floats:
    vector = rng.standard_normal(3)
    return vector / np.linalg.norm(vector)


def _jump(site: Site) -> Effect:
    offset_mm = JUMP_MM * _direction(site.rng)
    return lambda values, _: _placed(values, values[..., :3] + offset_mm)


def _ghost(site: Site) -> Effect:
    offset_mm, hold = GHOST_MM * _direction(site.rng), _holding()
    return lambda values, _: _placed(
        values, site.rng.normal(hold(values[..., :3]) + offset_mm, GHOST_JITTER_MM)
    )


def band_hz(rate_hz: float) -> tuple[float, float]:
    """The band of EEG, as far as this rate can carry it."""
    high_hz = min(BAND_HZ[1], 0.45 * rate_hz)
    return min(BAND_HZ[0], high_hz / 2), high_hz


KINDS: dict[str, dict[str, Callable[[Site], Effect]]] = {
    "eeg": {
        "missing": lambda site: lambda values, _: np.nan,
        "flat": _stuck,
        "railed": lambda site: lambda values, _: RAIL_UV,
        "noisy": _noisy,
        "popping": _popping,
        "mains": _mains,
        "detached": _detached,
        "bridged": _bridged,
    },
    "markers": {
        "missing": lambda site: lambda values, _: _placed(values, np.nan),
        "zero": lambda site: lambda values, _: _placed(values, 0.0),
        "unconfident": lambda site: lambda values, _: np.where([1, 1, 1, 0], values, 0.0),
        "frozen": _stuck,
        "jump": _jump,
        "ghost": _ghost,
        "swap": lambda site: lambda values, _: values[:, ::-1],
    },
}
PAIRED = {"bridged", "swap"}
