"""Neurofeedback on real recordings and a simulated participant: `feedback.py DATA`."""

import argparse
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfilt
from scipy.stats import ttest_1samp

from streamgsp import Pipeline, Stream
from streamgsp.feedback import Envelope
from streamgsp.io.files import open_recording
from streamgsp.layout import find_sensor
from streamgsp_simulators import head
from streamgsp_simulators.participant import Participant
from tables import table

CLEAR_ALPHA = (
    "eeglab_data.set",
    "vonwegner_rest30_250hz.edf",
    "eegmat/Subject00_1.edf",
    "eegmat/Subject00_2.edf",
    "eegmat/Subject01_1.edf",
    "eegmmidb/S001R02.edf",
    "eegmmidb/S003R02.edf",
)
WEAK_ALPHA = (
    "eegmmidb/S001R01.edf",
    "eegmmidb/S001R04.edf",
    "eegmmidb/S003R01.edf",
    "starstim32_500hz.nedf",
)
DELAYS_MS = (0, 20, 40, 60, 80, 100, 150, 200, 300)
FIT_S = 30
CLENCHES = {
    "eeg/starstim32_500hz.nedf": ("P4", 20, 4),
    "vendor_csv/OpenBCI_GUI-v6-blinks-jawClench-alpha.txt": (6, 10, 2),
}
"""Each with the training site, the seconds of baseline, and how far a clench stands out."""


def load(path: Path) -> tuple[Stream, np.ndarray]:
    recording = open_recording(path)
    return Stream.from_description(recording.description), recording.read(recording.length)


class Channel:
    """P4 of a recording, and the envelope that hindsight gives."""

    def __init__(self, path: Path) -> None:
        stream, samples = load(path)
        site, self.rate = find_sensor("P4", stream.sensors), stream.rate
        self.x = samples[:, stream.columns[site, 0]].astype(float) * stream.scales[site]
        hz = np.fft.fftfreq(len(self.x), 1 / self.rate)
        self.truth = np.abs(np.fft.ifft(2 * np.fft.fft(self.x) * ((hz >= 8) & (hz <= 12))))
        self.fit = round(FIT_S * self.rate)

    def r(self, estimate: np.ndarray, lag: int) -> float:
        return np.corrcoef(estimate[self.fit :], self.truth[self.fit - lag : -lag or None])[0, 1]

    def estimate(self, method: str, lag: int, width: float = 2.0) -> np.ndarray:
        if method == "Butterworth":
            band = sosfilt(
                butter(2, [8, 12], "bandpass", fs=self.rate, output="sos"), self.x - self.x[0]
            )
            return sosfilt(butter(2, width, fs=self.rate, output="sos"), np.abs(band))
        if method == "Complex FIR":
            return Envelope(self.rate, delay=lag / self.rate).process(self.x)
        return Envelope.fit(self.x[: self.fit], self.rate, delay=lag / self.rate).process(self.x)

    def score(self, method: str, delay_ms: float) -> float:
        """At the last whole sample within the delay. Butterworth gets its best smoother."""
        lag = int(delay_ms / 1000 * self.rate + 1e-9)
        widths = (1, 2, 3, 4, 6, 8) if method == "Butterworth" else (0,)
        return max(self.r(self.estimate(method, lag, width), lag) for width in widths)

    def needed_ms(self, method: str) -> float:
        """The least delay at which r reaches 0.9."""
        lags = range(0, round(0.4 * self.rate), max(1, round(self.rate / 250)))
        delays = (1000 * lag / self.rate for lag in lags)
        return next((ms for ms in delays if self.score(method, ms) >= 0.9), np.nan)

    def best_lag_ms(self, method: str) -> float:
        """Of the design for 60 ms."""
        estimate = self.estimate(method, int(0.06 * self.rate + 1e-9), width=4)
        return (
            1000
            * np.argmax([self.r(estimate, lag) for lag in range(int(self.rate / 2))])
            / self.rate
        )


def envelopes(data: Path) -> None:
    methods = ("Fitted", "Complex FIR", "Butterworth")
    channels = {name: Channel(data / "eeg" / name) for name in CLEAR_ALPHA + WEAK_ALPHA}
    needed = {name: [c.needed_ms(m) for m in methods] for name, c in channels.items()}
    rows = [
        [
            Path(name).stem,
            " / ".join(f"{channel.score(method, 60):.3f}" for method in methods),
            " / ".join(f"{ms:.0f}" for ms in needed[name]),
            " / ".join(f"{channel.best_lag_ms(method):.0f}" for method in methods),
        ]
        for name, channel in channels.items()
    ]
    print(" / ".join(methods))
    print(table(["Recording", "r at 60 ms", "ms for r = 0.9", "Lag of best r, ms"], rows))
    print(
        "\nMean ms for r = 0.9, clear alpha:", np.mean([needed[n] for n in CLEAR_ALPHA], 0).round()
    )
    curves = [
        [
            m,
            *(
                f"{np.mean([channels[n].score(m, ms) for n in CLEAR_ALPHA]):.2f}"
                for ms in DELAYS_MS
            ),
        ]
        for m in methods
    ]
    print(table(["Mean r at", *(f"{ms} ms" for ms in DELAYS_MS)], curves))


def protocol(site: str, baseline_s: float, training_s: float, **keys: object) -> dict:
    blocks = [
        {"phase": "baseline", "seconds": baseline_s},
        {"phase": "training", "seconds": training_s},
    ]
    return {"feedback": {"feature": {"site": site}, "blocks": blocks, "autostart": True, **keys}}


def eyes(data: Path, person: str) -> tuple[float, float]:
    """The shares of valid time that are rewarded, after a baseline with open eyes."""
    (stream, opened), (_, closed) = (
        load(data / f"eeg/eegmmidb/{person}R0{run}.edf") for run in (1, 2)
    )
    pipeline = Pipeline(stream, protocol("P4", FIT_S, 600, threshold={"percentile": 70}))
    parts = (pipeline.process(x[:9600]).topics["feedback"] for x in (opened, closed))
    first, second = (part["reward"].sum() / part["valid"].sum() for part in parts)
    return first, second


def clenching(data: Path, name: str) -> tuple[float, float, float]:
    """Seconds of clenching, of reward during it, and of reward at other times.

    Clenches are found with hindsight: zero-phase 65 to 95 Hz far above its usual size.
    """
    from scipy.ndimage import uniform_filter1d
    from scipy.signal import sosfiltfilt

    (stream, samples), (site, baseline_s, times) = load(data / name), CLENCHES[name]
    site = stream.sensors[site] if isinstance(site, int) else site
    out = Pipeline(stream, protocol(site, baseline_s, 600)).process(samples).topics["feedback"]
    sections = butter(4, [65, 95], "bandpass", fs=stream.rate, output="sos")
    fast = sosfiltfilt(sections, samples[:, stream.columns[:, 0]].astype(float), axis=0)
    size = np.sqrt(uniform_filter1d(np.mean(fast**2, axis=1), round(0.02 * stream.rate)).clip(0))
    clenched = (size > times * np.median(size)) & (out["phase"] == "training")
    parts = clenched, out["reward"] & clenched, out["reward"] & ~clenched
    first, second, third = (part.sum() / stream.rate for part in parts)
    return first, second, third


def learning(seed: int, arm: str, seconds: int = 120) -> float:
    """How much the participant's alpha amplitude has grown, as a logarithm."""
    labels, participant = ["Fp1", "P4"], Participant(seed)
    columns = [list(head.ELECTRODES).index(label) for label in labels]
    control = {"arms": ["sham"], "sham_band": [16, 20]} if arm == "sham" else {}
    config = protocol("P4", 20, seconds, threshold={"percentile": 50}, control=control)
    pipeline = Pipeline(Stream.eeg(labels, head.RATE_HZ), config)
    while pipeline.index < (21 + seconds) * head.RATE_HZ:
        samples = np.concatenate([participant.step() for _ in range(4)])
        for block in pipeline.blocks(samples[:, columns], None):
            participant.feel(block.reward, block.valid)
    return participant.skill


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real recordings")
    data = parser.parse_args().data
    for person in ("S001", "S003"):
        print(
            person,
            "is rewarded {:.0%} with open and {:.0%} with closed eyes".format(*eyes(data, person)),
        )
    for name in CLENCHES:
        text = "{:.1f} s of clenching earn {:.3f} s of reward, and the rest {:.1f} s"
        print(f"{Path(name).name}:", text.format(*clenching(data, name)))
    for arm in ("real", "sham"):
        skills = np.array([learning(seed, arm) for seed in range(20)])
        low, middle, high = np.percentile(np.exp(skills), [0, 50, 100])
        p = ttest_1samp(skills, 0).pvalue
        print(f"{arm}: alpha × {middle:.2f} ({low:.2f} to {high:.2f}) in 20 runs, p = {p:.1g}")
    envelopes(data)


if __name__ == "__main__":
    main()
