"""All that is measured on one window of EEG."""

from typing import Any

import numpy as np

from streamgsp.anesthesia.conditions import Condition, detrended, examine
from streamgsp.anesthesia.entropy import permutation_entropy
from streamgsp.anesthesia.spatial import anteriorization, global_coherence, is_full_cap
from streamgsp.arrays import Codes, Flags, Floats, Integers
from streamgsp.graph.weights import hjorth_weights
from streamgsp.numerics.gaussian import Conditional
from streamgsp.numerics.spectra import (
    band_power,
    density,
    multitaper,
    rebinned,
    spectral_edge,
    taper_coefficients,
)

WINDOW_S = 4
COHERENCE_WINDOWS = 4
FREQUENCIES = np.arange(81) / 2
BANDS = {
    "slow": (0.1, 1.0),
    "delta": (1.0, 4.0),
    "theta": (4.0, 8.0),
    "alpha": (8.0, 12.0),
    "beta": (13.0, 25.0),
    "gamma": (25.0, 40.0),
}
ENTROPY_HZ = 100

type Values = dict[str, Any]


def measure(
    rows: Floats, rate: float, second: int, chosen: Integers, limit_uv: float, cap: Values | None
) -> Values:
    """`rows` end with the window, in which a second has `second` rows. NaN is not measured.

    `seconds` holds, for each of its seconds, the share of time in each `Condition`.
    """
    window = rows[-WINDOW_S * second :].astype(float)
    conditions, slow = examine(window, rate, limit_uv)
    usable = (conditions <= Condition.SUPPRESSED).all(axis=0)
    overall, used = _consensus(conditions[:, chosen]), chosen[usable[chosen]]
    if (overall > Condition.SUPPRESSED).any():
        used, usable = used[:0], np.zeros_like(usable)
    active = overall == Condition.EEG
    shares = (overall[:, None] == np.arange(len(Condition))).reshape(WINDOW_S, second, -1)
    result = {
        "seconds": shares.mean(axis=1),
        "unusable": int((conditions[-second:, chosen] >= Condition.SENSOR_CHECK).all(axis=0).sum()),
        "channels": len(used),
        **_spectral(window[:, used], slow[:, used], rate, active),
    }
    if cap:
        result |= _spatial(rows, rate, len(window), usable & (active.mean() >= 0.5), **cap)
    return result


def _consensus(conditions: Codes) -> Codes:
    """The condition of the head: that of most channels which show EEG or suppression."""
    eeg, suppressed, check, artefact, _ = (np.sum(conditions == c, axis=1) for c in Condition)
    valid = eeg + suppressed
    return np.select(
        [artefact > valid, check > valid, valid == 0, suppressed > eeg],
        [Condition.ARTEFACT, Condition.SENSOR_CHECK, Condition.LOST, Condition.SUPPRESSED],
        Condition.EEG,
    )


def _spectral(window: Floats, slow: Floats, rate: float, active: Flags) -> Values:
    hz, power, entropy = FREQUENCIES, np.full(len(FREQUENCIES), np.nan), np.nan
    # In suppression, the edge and the entropy would describe the amplifier's noise.
    telling = window.size > 0 and active.mean() >= 0.5
    if window.size:
        hz, powers = multitaper(detrended(window), rate)
        power = powers.mean(axis=1)
    if telling:
        lag = max(1, round(rate / ENTROPY_HZ))
        entropy = permutation_entropy(np.where(active[:, None], slow, np.nan), 3, lag).mean().item()
    bands = {name: band_power(hz, power, band).item() for name, band in BANDS.items()}
    total = band_power(hz, power, (0.1, 40)).item()
    return {
        "frequencies": FREQUENCIES.astype(np.float32),
        "spectrum": rebinned(hz, power, FREQUENCIES).astype(np.float32),
        "power": bands,
        "relative_power": {name: value / total for name, value in bands.items()},
        "spectral_edge": spectral_edge(hz, power) if telling else np.nan,
        "median_frequency": spectral_edge(hz, power, 0.5) if telling else np.nan,
        "entropy": entropy,
    }


def _spatial(
    rows: Floats, rate: float, length: int, usable: Flags, positions: Floats, graph: Values | None
) -> Values:
    n = len(usable)
    placed = usable & np.isfinite(positions).all(axis=1)
    result: Values = {
        "anteriorization": np.nan,
        "global_coherence": np.full(len(FREQUENCIES), np.nan, np.float32),
        "baseline_model": graph and graph["model"],
        "band_smoothness": dict.fromkeys(BANDS, np.nan),
        "graph_spectrum": {name: np.full(n, np.nan, np.float32) for name in BANDS},
    }
    if placed.sum() < n / 2 or not is_full_cap(positions[placed], fewest=8):
        return result
    weights = hjorth_weights(positions[placed])
    hjorth = np.eye(len(weights)) - weights / weights.sum(axis=0)
    pieces = (rows if placed.all() else rows[:, placed]).reshape(-1, length, len(hjorth))[::-1]
    referred = [(detrended(piece) @ hjorth).astype(np.float32) for piece in pieces]
    loudest = 10 * np.vdot(referred[0], referred[0])  # an artefact would pass for coherence
    windows = np.array([w.T for w in referred if np.vdot(w, w) < loudest]).transpose(2, 0, 1)
    hz, coefficients = taper_coefficients(windows, rate, dtype=np.float32)
    alpha = band_power(hz, density(coefficients[:, :, 0]), BANDS["alpha"])
    result["anteriorization"] = anteriorization(alpha, positions[placed])
    if windows.shape[1] >= COHERENCE_WINDOWS - 1:
        bins = np.rint(FREQUENCIES / hz[1]).astype(int).clip(max=len(hz) - 1)
        estimates = np.concatenate(coefficients[:, bins].transpose(2, 0, 1, 3))
        result["global_coherence"] = global_coherence(estimates).astype(np.float32)
    return result | (_on_graph(rows[-length:].astype(float), rate, usable, graph) if graph else {})


def _on_graph(window: Floats, rate: float, usable: Flags, graph: Values) -> Values:
    """Each band's shares of power by mode, and their mean eigenvalue. No reference alters them."""
    eigenvalues, basis = graph["eigenvalues"], graph["basis"]
    filled = np.ascontiguousarray(detrended(np.where(usable, window, 0)))
    if not usable.all():
        hidden = np.tile(~usable, (len(filled), 1))
        Conditional.harmonic(basis * eigenvalues @ basis.T).fill(filled, hidden)
    hz, power = multitaper((filled - filled.mean(axis=1, keepdims=True)) @ basis, rate)
    bands = {name: band_power(hz, power, band) for name, band in BANDS.items()}
    shares = {name: modes / modes.sum() for name, modes in bands.items()}
    return {
        "band_smoothness": {name: float(share @ eigenvalues) for name, share in shares.items()},
        "graph_spectrum": {name: share.astype(np.float32) for name, share in shares.items()},
    }
