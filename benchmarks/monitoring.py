"""The anesthesia measures on real recordings, and on suppression with known truth.

python benchmarks/monitoring.py DATA
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.io import loadmat
from scipy.signal import butter, sosfilt
from scipy.stats import spearmanr

from streamgsp import Pipeline, Stream
from tables import table

MONITOR_HZ = 128
SENSOR_CHECKS_S = {"bis_case1": (532, 1129, 1726, 2626, 3221), "bis_case5": (523, 1120, 1717, 2313)}
EMERGENCES = "kyoto_propofol_case01_emergence10min", "kyoto_sevoflurane_case01_emergence30min"
VOLUNTEER = {"awake": "t180", "unconscious": "t3070"}


def monitor(stream: Stream, samples: np.ndarray, times=None, **config) -> list[dict]:
    pipeline = Pipeline(stream, {"anesthesia": {}} | config)
    messages = pipeline.process(samples, times).messages + pipeline.finish()
    return [message for message in messages if message["topic"] == "anesthesia"]


def column(messages: list[dict], name: str) -> np.ndarray:
    return np.array([message[name] for message in messages])


def one_channel(samples: np.ndarray) -> list[dict]:
    return monitor(Stream.eeg(1, MONITOR_HZ), samples[:, None])


def operation(data: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    file = loadmat(data / "anesthesia" / f"{name}.mat", squeeze_me=True)
    return file["EEG"], file["bis"]


def rise(ratios: np.ndarray, at_s: int) -> float:
    """The most by which the ratio exceeds its value before a sensor check."""
    return np.nanmax(ratios[at_s - 2 : at_s + 20]) - ratios[at_s - 3]


def volunteer(data: Path, state: str) -> list[dict]:
    """The file has a top view of the cap and no positions, so the grid is laid on a sphere."""
    name = f"eeganes07laplac250_detrend_all_{VOLUNTEER[state]}.mat"
    file = loadmat(data / "anesthesia" / name, squeeze_me=True)
    grid, positions = file["egrid_0indexed"], np.full((64, 3), np.nan)
    for row, place in np.argwhere(np.isfinite(grid)):
        x, y = (place - 5) / 5 * 1.4, (4 - row) / 4 * 1.4
        down = np.hypot(x, y)
        side = np.sinc(down / np.pi)
        positions[int(grid[row, place])] = 90 * np.array([side * x, side * y, np.cos(down)])
    stream = Stream.eeg(64, float(file["Fs"]))
    return monitor(Stream.from_values(stream.as_values() | {"positions": positions}), file["y"])


def burst_suppression(share: float, seed: int, rate=250, noise_uv=1.0, heart_uv=20.0, channels=4):
    """Two minutes with amplifier noise, ECG and mains, and the truth. A fourth channel is dead."""
    rng, n = np.random.default_rng(seed), round(120 * rate)
    t = np.arange(n) / rate
    cycles = rng.uniform(0.6, 1.4, 100) * 2 / min(share or 1, 1 - share)
    turns = np.outer(cycles, [1 - share, share]).ravel().cumsum()
    silent = np.searchsorted(turns, t) % 2 == 1
    sources = sosfilt(butter(2, [0.5, 14], "band", fs=rate, output="sos"), rng.normal(size=(5, n)))
    brain = (sources[:channels] * 0.5 + sources[4]).T
    brain *= 30 / brain.std() * np.where(silent, 0.02, 1)[:, None]
    phase = t * rng.uniform(0.9, 1.6) % 1
    waves = ((1, 0.3, 0.015), (-0.3, 0.34, 0.015), (0.25, 0.58, 0.06))
    heart = sum(height * np.exp(-(((phase - at) / width) ** 2)) for height, at, width in waves)
    samples = brain + rng.normal(0, noise_uv, brain.shape) + rng.uniform(-2e4, 2e4, channels)
    samples += np.outer(
        heart_uv * heart + 5 * np.sin(100 * np.pi * t), rng.uniform(0.5, 1, channels)
    )
    samples[:, 3:] = 0
    return Stream.eeg(["Fp1", "Fp2", "F7", "F8"][:channels], rate), samples, silent


def ratio_errors(stream: Stream, samples: np.ndarray, silent: np.ndarray) -> np.ndarray:
    span = round(63 * stream.rate)
    return np.array(
        [
            m["suppression_ratio"] - 100 * silent[m["index"] + 1 - span : m["index"] + 1].mean()
            for m in monitor(stream, samples)
            if m["index"] >= span
        ]
    )


def _simulated() -> str:
    kinds = {
        "4 channels, 250 Hz": {},
        "1 channel, 128 Hz": {"rate": 128, "channels": 1},
        "Noise of 2 µV": {"noise_uv": 2},
        "Noise of 0.3 µV, 1000 Hz": {"noise_uv": 0.3, "rate": 1000},
        "ECG of 50 µV": {"heart_uv": 50},
        "ECG of 8 µV": {"heart_uv": 8},
    }
    shares = 0, 0.1, 0.3, 0.5, 0.7, 0.9
    rows = []
    for name, options in kinds.items():
        errors = [
            np.concatenate(
                [ratio_errors(*burst_suppression(s, seed, **options)) for seed in range(3)]
            )
            for s in shares
        ]
        rows.append([name, *(f"{e[np.abs(e).argmax()]:+.1f}" for e in errors)])
    return table(["Largest error, points", *(f"{share:.0%}" for share in shares)], rows)


def _operations(data: Path) -> str:
    rows = []
    for name, checks in SENSOR_CHECKS_S.items():
        samples, bis = operation(data, name)
        messages = one_channel(samples)
        rises = [rise(column(messages, "suppression_ratio"), at) for at in checks]
        row = [name, f"{max(rises):.1f}"]
        for field in ("spectral_edge", "entropy"):
            parts = np.array_split(column(messages, field), len(bis))
            means = np.array(
                [p[np.isfinite(p)].mean() if np.isfinite(p).any() else np.nan for p in parts]
            )
            both = np.isfinite(means) & (bis > 0)
            pair = means[both], bis[both]
            row.append(f"{np.corrcoef(*pair)[0, 1]:.2f} ({spearmanr(*pair)[0]:.2f})")
        rows.append([*row, f"{np.nanmean(column(messages, 'valid_fraction')):.2f}"])
    header = ["Operation", "Largest rise at a check", "Edge with BIS, r (ρ)", "Entropy with BIS"]
    return table([*header, "Valid"], rows)


def _emergences(data: Path) -> str:
    rows = []
    for name in EMERGENCES:
        path = data / "anesthesia" / f"{name}.tsv"
        samples = np.loadtxt(path, delimiter="\t", skiprows=1, usecols=range(2, 18))
        messages = one_channel(samples.ravel())
        for field, form in (("spectral_edge", ".1f"), ("entropy", ".2f")):
            fifths = np.array_split(column(messages, field), 5)
            rows.append([name.split("_")[1], field, *(f"{np.nanmedian(f):{form}}" for f in fifths)])
    return table(["Emergence", "Median of", "First fifth", "2nd", "3rd", "4th", "Last"], rows)


def _volunteer(data: Path) -> str:
    rows = []
    for state in VOLUNTEER:
        messages = volunteer(data, state)
        values = column(messages, "anteriorization")
        coherence = np.nanmean(column(messages, "global_coherence"), axis=0)
        figures = np.nanmedian(values), np.nanmin(values), np.nanmax(values), coherence[16:25].max()
        rows.append([state, *(f"{figure:.2f}" for figure in figures)])
    return table(["Volunteer", "Anteriorization", "Least", "Most", "Alpha coherence"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for part in (_volunteer, _operations, _emergences):
        print(part(data), end="\n\n", flush=True)
    print(_simulated())


if __name__ == "__main__":
    main()
