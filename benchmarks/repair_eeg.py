"""EEG verdicts and repair on real recordings, through `Pipeline` with default settings."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import mne
import numpy as np
import pyxdf
from scipy.signal import butter, sosfilt
from scipy.stats import gmean

from streamgsp import Pipeline, Status, Stream
from streamgsp.io.files import open_recording
from tables import table

RECORDINGS = {
    "eeglab_data.set": (),
    "starstim32_500hz.nedf": (),
    "vonwegner_rest30_250hz.edf": (),
    "eegmmidb/S001R01.edf": (),
    "eegmmidb/S001R02.edf": (),
    "eegmmidb/S001R04.edf": (),
    "eegmmidb/S003R01.edf": ("Cp6.", "C4.."),
    "eegmmidb/S003R02.edf": ("Cp6.", "C4.."),
    "eegmat/Subject00_1.edf": (),
    "eegmat/Subject00_2.edf": (),
    "eegmat/Subject01_1.edf": (),
}
"""Each with the electrodes that are bad throughout."""
START_S = 35
EPISODES = 48
FAULTS = ("flat", "noise", "walk")


@dataclass(frozen=True, eq=False)
class Take:
    stream: Stream
    raw: np.ndarray
    bad: list[int]

    def at(self, seconds: float) -> int:
        return round(seconds * self.stream.rate)

    def band_pass(self, x: np.ndarray) -> np.ndarray:
        sections = butter(4, [1, 40], "bandpass", fs=self.stream.rate, output="sos")
        return sosfilt(sections, x - x[0], axis=0)

    @property
    def good(self) -> np.ndarray:
        return np.setdiff1d(np.arange(self.raw.shape[1]), self.bad)

    def runs(self, seconds: float, every_s: float) -> list[list[slice]]:
        """Episodes for as many runs as it takes to have EPISODES, each run shifted a little."""
        last = len(self.raw) / self.stream.rate - seconds
        runs: list[list[slice]] = []
        while sum(map(len, runs)) < EPISODES:
            starts = np.arange(START_S + len(runs) * 1.7 % every_s, last, every_s)
            runs.append([slice(self.at(start), self.at(start + seconds)) for start in starts])
        return runs

    def flagged(self, raw: np.ndarray) -> np.ndarray:
        return Pipeline(self.stream).process(raw).status != Status.MEASURED


@cache
def load(data: Path, name: str) -> Take:
    """The scalp electrodes, without the constant padding at the end."""
    recording = open_recording(data / "eeg" / name)
    found = Stream.from_description(recording.description)
    raw = recording.read(recording.length)[:, found.columns[:, 0]] * found.scales
    moving = np.flatnonzero(np.abs(np.diff(raw, axis=0)).max(axis=1))
    if moving[-1] < len(raw) - 2:
        raw = raw[: moving[-1] - round(0.1 * found.rate)]
    bad = [found.sensors.index(sensor) for sensor in RECORDINGS[name]]
    return Take(Stream.eeg(found.sensors, found.rate), raw, bad)


def rms(x: np.ndarray) -> float:
    return np.sqrt(np.mean(x**2))


def splines(take: Take, truth: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """MNE's estimate. It is told of the electrodes that are bad throughout, too."""
    names = list(take.stream.sensors)
    raw = mne.io.RawArray(truth.T.copy(), mne.create_info(names, take.stream.rate, "eeg"))
    places = dict(zip(names, take.stream.positions / 1000, strict=True))
    raw.set_montage(mne.channels.make_dig_montage(places, coord_frame="head"))
    raw.info["bads"] = [names[i] for i in (*hidden, *take.bad)]
    return raw.interpolate_bads(origin=(0, 0, 0)).get_data(hidden).T


def dropouts(take: Take) -> tuple[float, float]:
    """How many times less we err than MNE, and the share of our errors within their bound."""
    rng, truth, ratios, within = np.random.default_rng(1), take.band_pass(take.raw), [], []
    for episodes in take.runs(5, 12):
        raw = take.raw.copy()
        sizes = rng.integers(1, raw.shape[1] // 4 + 1, len(episodes))
        hidden = [np.sort(rng.choice(take.good, size, replace=False)) for size in sizes]
        for rows, channels in zip(episodes, hidden, strict=True):
            raw[rows, channels] = np.nan
        out = Pipeline(take.stream).process(raw)
        for rows, channels in zip(episodes, hidden, strict=True):
            true = truth[rows, channels]
            error = np.nan_to_num(out.signal[rows, channels] - true, nan=1e6)
            ratios.append(rms(splines(take, truth[rows], channels) - true) / rms(error))
            within.append(np.mean(np.abs(error) <= out.error_bound[rows, channels]))
    return gmean(ratios), np.mean(within)


def found_in_time(take: Take, fault: str) -> float:
    """The share of 3 s faults that are flagged within half a second."""
    rng, found = np.random.default_rng(2), []
    sd = take.band_pass(take.raw)[take.at(2) :].std(axis=0)
    for episodes in take.runs(3, 8):
        raw, channels = take.raw.copy(), rng.choice(take.good, len(episodes))
        for rows, c in zip(episodes, channels, strict=True):
            n, level = rows.stop - rows.start, raw[rows.start - 1, c]
            walk = take.band_pass(np.cumsum(rng.normal(size=2 * n)))[n:]
            raw[rows, c] = {
                "flat": level,
                "noise": raw[rows, c] + 5 * sd[c] * rng.normal(size=n),
                "walk": level + 3 * sd[c] * walk / walk.std(),
            }[fault]
        flagged = take.flagged(raw)
        for rows, c in zip(episodes, channels, strict=True):
            found.append(flagged[rows.start : rows.start + take.at(0.5), c].any())
    return np.mean(found)


def false_flags(take: Take) -> float:
    return take.flagged(take.raw)[take.at(START_S) :, take.good].mean()


def bursts_replaced(take: Take) -> float:
    """The share of focal 10 Hz bursts, of 2 to 8 SD and 35 to 45 mm, that get a sensor flagged."""
    rng, places, replaced = np.random.default_rng(3), take.stream.positions, []
    sd, anyway = np.median(take.band_pass(take.raw).std(axis=0)), take.flagged(take.raw)
    for episodes in take.runs(2, 8):
        raw = take.raw.copy()
        for rows in episodes:
            distances = np.linalg.norm(places - places[rng.choice(take.good)], axis=1)
            field = rng.uniform(2, 8) * sd * np.exp(-0.5 * (distances / rng.uniform(35, 45)) ** 2)
            seconds = np.arange(rows.stop - rows.start) / take.stream.rate
            raw[rows] += np.outer(np.sin(20 * np.pi * seconds) * np.hanning(len(seconds)), field)
        flagged = take.flagged(raw) & ~anyway
        replaced += [flagged[rows].any() for rows in episodes]
    return np.mean(replaced)


def bad_from_the_start(data: Path) -> list[tuple[float, float]]:
    """For each such electrode: when it is first flagged, and for what share of the time after."""
    takes = [load(data, name) for name, bad in RECORDINGS.items() if bad]
    streams, _ = pyxdf.load_xdf(
        data / "xdf/openbci_eeg_markers.xdf", select_streams=[{"type": "EEG"}]
    )
    takes.append(Take(Stream.eeg(8, 250), streams[0]["time_series"], [7]))
    columns = [(take, column) for take in takes for column in take.flagged(take.raw).T[take.bad]]
    return [(c.argmax() / take.stream.rate, c[c.argmax() :].mean()) for take, c in columns]


@cache
def scores(data: Path) -> dict[str, dict[str, float]]:
    mne.set_log_level("ERROR")
    by_name = {}
    for name in RECORDINGS:
        take = load(data, name)
        by_name[name] = dict(zip(("ratio", "within"), dropouts(take), strict=True))
        by_name[name] |= {fault: found_in_time(take, fault) for fault in FAULTS}
        by_name[name] |= {"clean": false_flags(take), "bursts": bursts_replaced(take)}
    return by_name


def rows(data: Path) -> list[tuple[str, str, str, bool]]:
    """Test, target, what was measured, and whether that meets the target."""
    each = list(scores(data).values())
    column = {key: np.array([row[key] for row in each]) for key in each[0]}
    ratio, found = column["ratio"], [column[fault].mean() for fault in FAULTS]
    first, after = np.transpose(bad_from_the_start(data))
    starstim = load(data, "starstim32_500hz.nedf")
    artefacts = starstim.flagged(starstim.raw)[starstim.at(26) : starstim.at(50)].mean()
    return [
        (
            "EEG dropouts, each recording",
            "≥ 1.4 × below MNE",
            f"{ratio.min():.2f} at worst; {np.sum(ratio >= 1.4)} of {len(ratio)} reach it",
            ratio.min() >= 1.4,
        ),
        ("EEG dropouts, over all", "≥ 2 × below MNE", f"{gmean(ratio):.2f}", gmean(ratio) >= 2),
        (
            "EEG errors within their 90% bound",
            "85 to 95%",
            f"{column['within'].mean():.1%}",
            abs(column["within"].mean() - 0.9) <= 0.05,
        ),
        (
            "EEG faults flagged within 0.5 s: flat, noise, walk",
            "≥ 98% each",
            ", ".join(f"{share:.1%}" for share in found),
            min(found) >= 0.98,
        ),
        (
            "Clean EEG flagged",
            "< 0.2% on each",
            f"{column['clean'].mean():.3%}; {column['clean'].max():.3%} at worst",
            column["clean"].max() < 0.002,
        ),
        (
            "Electrodes bad from the start",
            "within 15 s, then ≥ 90%",
            f"within {first.max():.1f} s, then {after.min():.0%}",
            first.max() <= 15 and after.min() >= 0.9,
        ),
        ("Clenches and blinks replaced", "none", f"{artefacts:.2%}", artefacts == 0),
        (
            "Focal 10 Hz bursts replaced",
            "none",
            f"{column['bursts'].mean():.1%}",
            not column["bursts"].any(),
        ),
    ]


def details(data: Path) -> str:
    heads = [
        "Recording",
        "× below MNE",
        "Within bound",
        "Flat",
        "Noise",
        "Walk",
        "Clean flagged",
        "Bursts replaced",
    ]
    formats = [".2f", ".0%", ".0%", ".0%", ".0%", ".3%", ".0%"]
    return table(
        heads,
        [
            [Path(name).stem, *map(format, row.values(), formats, strict=True)]
            for name, row in scores(data).items()
        ],
    )
