"""Two ways to take the heartbeat out of EEG, and what each costs.

Dropping the graph mode that follows the ECG is proposed, and not tried, in Lioi et al., "Gradients
of connectivity as graph Fourier bases of brain activity". Regression is the classical way.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.fft import irfft, next_fast_len, rfft

from streamgsp.arrays import Floats
from streamgsp.errors import InputError
from streamgsp.graph.checks import checked_count, checked_signals
from streamgsp.graph.graph import Graph
from streamgsp.graph.sampling import fill_harmonically

LEAST_CORRELATION = 0.3
_CONTROLS = 8


class ModeRemoval(NamedTuple):
    """x − uuᵀx. The artefact is what regression on the ECG explains, and the EEG is the rest."""

    mode: int | None
    """None if no mode follows the ECG closely enough. Nothing is then removed."""
    pattern: Floats
    """The mode u, or zeros."""
    correlation: float
    """Of the closest mode with the ECG, as a magnitude."""
    lag: int
    """Samples by which that mode follows the ECG."""
    artefact_removed: float
    """A share of its energy: (uᵀa)² / ‖a‖² for the topography a."""
    eeg_lost: float
    """A share of its energy."""

    def apply(self, eeg: ArrayLike) -> Floats:
        """NaN stays, and counts as 0 for the other sensors."""
        eeg = checked_signals(eeg, len(self.pattern))
        return eeg - np.multiply.outer(np.nan_to_num(eeg) @ self.pattern, self.pattern)


class Regression(NamedTuple):
    """x(t) − a·ecg(t − lag)."""

    pattern: Floats
    """The topography a."""
    lag: int
    artefact_share: float
    """The share of the recording's energy that the ECG explains."""
    eeg_lost: float
    """The share of the EEG that goes by chance, measured with the ECG reversed in time."""

    def apply(self, eeg: ArrayLike, ecg: ArrayLike) -> Floats:
        """NaN stays. Where the ECG is missing, nothing is removed."""
        eeg, heart = _checked(eeg, ecg, len(self.pattern))
        return eeg - np.outer(_delayed(heart, self.lag), self.pattern)


def fit_ecg(
    graph: Graph,
    eeg: ArrayLike,
    ecg: ArrayLike,
    max_lag: int = 0,
    least_correlation: float = LEAST_CORRELATION,
) -> tuple[ModeRemoval, Regression]:
    """Fit both removals to (n, sensors) EEG and (n,) ECG, which are best filtered alike.

    A pulse comes after the beat, so lags up to `max_lag` samples are searched. Missing sensors are
    filled harmonically, and samples without any are left out.
    """
    graph.require_orthonormal("removing a mode")
    eeg, heart = _checked(eeg, ecg, len(graph))
    max_lag = checked_count(max_lag, "max_lag", len(eeg) // 2, least=0)
    if not np.isfinite(eeg).all():
        eeg = fill_harmonically(graph, eeg)
    present = np.isfinite(eeg).any(axis=1) & np.isfinite(np.asarray(ecg, dtype=float))
    if present.sum() < 3 or not np.ptp(heart[present]):
        raise InputError("The ECG is flat, or missing wherever there is EEG. Check its lead.")
    eeg = np.nan_to_num(eeg[present] - np.nan_to_num(eeg[present]).mean(axis=0))
    spectrum = np.zeros((len(present), len(graph)))
    spectrum[present] = graph.gft(eeg)
    energy = np.vecdot(spectrum.T, spectrum.T)
    if not energy.any():
        raise InputError("The EEG is flat, so there is nothing to remove from it.")

    products = _lagged_products(spectrum, heart, max_lag)
    heart_energy = _lagged_products(present[:, None].astype(float), heart**2, max_lag)
    heart_energy = np.maximum(heart_energy, 1e-9 * heart_energy.max())
    explained = products**2 / heart_energy  # (lags, modes)
    lag = int(explained.sum(axis=1).argmax())
    slopes = products[lag] / heart_energy[lag]
    rest = spectrum - np.outer(_delayed(heart, lag) * present, slopes)
    rest_energy = np.vecdot(rest.T, rest.T) + 1e-30 * energy.sum()
    regression = Regression(
        graph.igft(slopes),
        lag,
        float(explained[lag].sum() / energy.sum()),
        _explained_by_chance(rest[present], heart[present]) / float(rest_energy.sum()),
    )

    # A mode that the reference has emptied holds only rounding, which may follow anything.
    correlations = np.sqrt(explained / np.maximum(energy, 1e-9 * energy.sum()))
    mode_lag, mode = map(int, np.unravel_index(correlations.argmax(), correlations.shape))
    correlation = float(correlations[mode_lag, mode])
    if correlation <= least_correlation:
        return ModeRemoval(None, np.zeros(len(graph)), correlation, mode_lag, 0.0, 0.0), regression
    removed = float(explained[lag, mode] / explained[lag].sum())
    lost = float(rest_energy[mode] / rest_energy.sum())
    pattern = graph.basis[:, mode].copy()
    return ModeRemoval(mode, pattern, correlation, mode_lag, removed, lost), regression


def _checked(eeg: ArrayLike, ecg: ArrayLike, sensors: int) -> tuple[Floats, Floats]:
    """The EEG, and the ECG less its mean, with 0 where it is missing."""
    eeg, ecg = np.asarray(eeg, dtype=float), np.asarray(ecg, dtype=float)
    if ecg.ndim != 1 or eeg.shape != (len(ecg), sensors):
        raise InputError(
            f"The EEG has the shape {eeg.shape} and the ECG {ecg.shape}. "
            f"Give (n, {sensors}) and (n,)."
        )
    known = np.isfinite(ecg)
    return eeg, np.where(known, ecg - (ecg[known].mean() if known.any() else 0), 0)


def _delayed(heart: Floats, lag: int) -> Floats:
    return np.pad(heart, (lag, 0))[: len(heart)]


def _lagged_products(columns: Floats, heart: Floats, max_lag: int) -> Floats:
    """Σₜ columns[t] · heart[t − lag], for each lag from 0."""
    size = next_fast_len(len(heart) + max_lag, real=True)
    cross = rfft(columns, size, axis=0) * rfft(heart, size).conj()[:, None]
    return irfft(cross, size, axis=0)[: max_lag + 1]


def _explained_by_chance(eeg: Floats, heart: Floats) -> float:
    """The mean energy that regression takes with a signal of the ECG's spectrum, and no link."""
    shifts = np.arange(_CONTROLS) * len(heart) // _CONTROLS
    controls = np.array([np.roll(heart[::-1], shift) for shift in shifts])
    return float(np.sum((controls @ eeg) ** 2) / (_CONTROLS * (heart @ heart)))
