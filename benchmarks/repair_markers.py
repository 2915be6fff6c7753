"""How well hidden and faulty markers are found and repaired, on real takes."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.stats import gmean

from streamgsp import Pipeline, Status, Stream
from streamgsp.io.files import open_recording
from tables import table

RUNS = 24
"""Passes over each take. Each has other gaps, with three seconds from one to the next."""
TUNED_ON = ("ktk_tennis_serve", "pyomeca_markers_analogs")
GAPPY = ("ktk_basket_sprint", "ezc3d_BTS")
COPIES = ("ktk_tennis_serve_nan",)


@dataclass(frozen=True, eq=False)
class Take:
    name: str
    stream: Stream
    frames: np.ndarray

    @property
    def second(self) -> int:
        return round(self.stream.rate)

    @property
    def seen(self) -> np.ndarray:
        return np.isfinite(self.frames).all(axis=2)

    def starts(self, rng: np.random.Generator) -> range:
        """After 10 s, or half the take."""
        first, last = min(10 * self.second, len(self.frames) // 2), len(self.frames) - self.second
        if last < first:
            return range(0)
        first += rng.integers(min(3 * self.second, last - first + 1))
        return range(first, last + 1, 3 * self.second)

    def steady(self, start: int) -> np.ndarray:
        """The markers that have a true position from just before `start` for a second."""
        return np.flatnonzero(self.seen[start - 3 : start + self.second].all(axis=0))


@dataclass(frozen=True)
class Score:
    """Mean errors in mm, one for each episode."""

    ours: np.ndarray
    rigid: np.ndarray
    covered: np.ndarray
    unavailable: int

    @property
    def ratios(self) -> np.ndarray:
        return self.rigid / self.ours


def load(path: Path) -> Take:
    recording = open_recording(path)
    stream = Stream.from_description(recording.description)
    frames = recording.read(recording.length)[:, stream.columns] * stream.scales[:, None]
    return Take(path.stem, Stream.markers(stream.sensors, stream.rate), frames)


@cache
def takes(data: Path) -> list[Take]:
    return [load(p) for p in sorted((data / "mocap").glob("*.c3d")) if p.stem not in COPIES]


def rigid_fill(past: np.ndarray, gap: np.ndarray, marker: int, visible: np.ndarray) -> np.ndarray:
    """Carry a marker on from its last position with the three that best kept their distance."""
    lengths = np.linalg.norm(past[:, visible] - past[:, [marker]], axis=2)
    donors = visible[np.argsort(np.nanstd(lengths, 0) + 0.01 * np.nanmean(lengths, 0))[:3]]
    before, centres = past[-1, donors].mean(axis=0), gap[:, donors].mean(axis=1)
    u, _, vt = np.linalg.svd((gap[:, donors] - centres[:, None]).mT @ (past[-1, donors] - before))
    u[:, :, 2] *= np.linalg.det(u @ vt)[:, None]
    return centres + u @ vt @ (past[-1, marker] - before)


def episodes_of(take: Take, rng: np.random.Generator) -> Iterator[tuple[slice, np.ndarray]]:
    for start in take.starts(rng):
        if len(steady := take.steady(start)) >= 4:
            count = rng.integers(1, len(steady) // 4 + 1)
            yield slice(start, start + take.second), rng.choice(steady, count, replace=False)


@cache
def score_gaps(take: Take, runs: int = RUNS) -> Score:
    """An unavailable sample counts with the error of holding the last position."""
    rng, ours, rigid, covered, unavailable = np.random.default_rng(0), [], [], [], 0
    short = len(take.frames) < 15 * take.second
    for _ in range(runs * (4 if short else 1)):
        episodes, frames = list(episodes_of(take, rng)), take.frames.copy()
        for span, hidden in episodes:
            frames[span, hidden] = np.nan
        out = Pipeline(take.stream).process(frames)
        for span, hidden in episodes:
            truth, got = take.frames[span][:, hidden], out.signal[span][:, hidden]
            lost = np.isnan(got)
            errors = np.linalg.norm(
                np.where(lost, frames[span.start - 1, hidden], got) - truth, axis=2
            )
            visible = np.setdiff1d(take.steady(span.start), hidden)
            filled = [rigid_fill(frames[: span.start], frames[span], m, visible) for m in hidden]
            ours.append(errors.mean())
            rigid.append(np.linalg.norm(np.stack(filled, axis=1) - truth, axis=2).mean())
            covered.extend((errors <= out.error_bound[span][:, hidden]).ravel())
            unavailable += lost[..., 0].sum()
    return Score(np.array(ours), np.array(rigid), np.array(covered), unavailable)


@cache
def swap_delays(take: Take, runs: int = RUNS) -> np.ndarray:
    """Frames until both are flagged. Every other swap is between nearest neighbours."""
    rng, delays = np.random.default_rng(1), []
    for _ in range(runs):
        frames, swaps = take.frames.copy(), []
        for start in take.starts(rng):
            if len(steady := take.steady(start)) < 4:
                continue
            a, b = rng.choice(steady, 2, replace=False)
            if (len(delays) + len(swaps)) % 2:
                apart = np.linalg.norm(frames[start, steady] - frames[start, a], axis=1)
                b = steady[np.argsort(apart)[1]]
            span = slice(start, start + take.second)
            frames[span, [a, b]] = frames[span, [b, a]]
            swaps.append((span, [a, b]))
        status = Pipeline(take.stream).process(frames).status
        for span, pair in swaps:
            flagged = status[span, pair].all(axis=1)
            delays.append(flagged.argmax() if flagged.any() else np.inf)
    return np.array(delays)


@cache
def untouched(take: Take) -> tuple[float, float, np.ndarray, np.ndarray]:
    """The flagged share of seen samples, the repaired share of unseen ones, and steps back.

    The steps are those to markers that stay, and then those to briefer sightings.
    """
    out, seen = Pipeline(take.stream).process(take.frames), take.seen
    repaired, measured = out.status == Status.REPAIRED, out.status == Status.MEASURED
    steps = np.linalg.norm(np.diff(out.signal, axis=0), axis=2)
    # A sighting of one or two frames is often a ghost, and so no truth.
    stays = measured[1:-2] & measured[2:-1] & measured[3:]
    back = repaired[:-3] & ~seen[:-3] & measured[1:-2]
    filled = repaired[~seen].sum() / max(1, (~seen).sum())
    return 1 - measured[seen].mean(), filled, steps[:-2][back & stays], steps[:-2][back & ~stays]


def _long(data: Path) -> list[Take]:
    return [take for take in takes(data) if len(take.frames) >= 5 * take.second]


def rows(data: Path) -> list[tuple[str, str, str, bool]]:
    """Each test with its target, what was measured, and whether that meets it."""
    scores = {take.name: score_gaps(take) for take in _long(data)}
    hard = {name: score for name, score in scores.items() if score.rigid.mean() > 2}
    ratios = {name: gmean(score.ratios) for name, score in hard.items()}
    overall = gmean(np.concatenate([score.ratios for score in hard.values()]))
    error = np.concatenate([score.ours for score in hard.values()]).mean()
    lost = sum(score.unavailable for score in scores.values())
    covered = np.concatenate([score.covered for score in scores.values()]).mean()
    delays = np.concatenate([swap_delays(take) for take in _long(data)])
    flagged = max(untouched(take)[0] for take in takes(data) if take.name not in GAPPY)
    gappy = [untouched(take)[2:] for take in takes(data) if take.name in GAPPY]
    returns, glimpses = map(np.concatenate, zip(*gappy, strict=True))
    worst = min(ratios, key=ratios.__getitem__)
    return [
        (
            "Markers, 1 s gaps: error below rigid-body fill, worst take",
            "2.5 times",
            f"{ratios[worst]:.2f} ({worst})",
            bool(ratios[worst] >= 2.5),
        ),
        ("The same over all takes", "4 times", f"{overall:.2f}", bool(overall >= 4)),
        ("Mean error in those gaps", "under 6 mm", f"{error:.1f} mm", bool(error < 6)),
        ("Samples unavailable in those gaps", "none", str(lost), not lost),
        (
            "Marker errors inside their bound",
            "85 to 95%",
            f"{covered:.0%}",
            bool(0.85 <= covered <= 0.95),
        ),
        (
            "Two markers swap labels",
            "flagged within 3 frames",
            f"{(delays < 3).sum()} of {len(delays)}",
            bool((delays < 3).all()),
        ),
        (
            "Marker time flagged, worst clean take",
            "under 0.2%",
            f"{flagged:.3%}",
            bool(flagged < 0.002),
        ),
        (
            "Real gaps: step from the last estimate to a marker that stays",
            "none over 300 mm",
            f"median {np.median(returns):.0f} mm, largest {returns.max():.0f} mm; "
            f"{(glimpses >= 300).sum()} of {len(glimpses)} briefer sightings are over",
            bool(returns.max() < 300),
        ),
    ]


def details(data: Path) -> str:
    """A Markdown table with one line for each take."""
    lines = []
    for take in takes(data):
        flagged, repaired, returns, _ = untouched(take)
        gaps = ["–"] * 6
        if take in _long(data):
            score, delays = score_gaps(take), swap_delays(take)
            gaps = [
                str(len(score.ours)),
                f"{score.rigid.mean():.1f}",
                f"{score.ours.mean():.1f}",
                f"{gmean(score.ratios):.2f}",
                f"{score.covered.mean():.0%}",
                f"{(delays < 3).sum()}/{len(delays)}",
            ]
        real = f"{repaired:.0%}, {returns.max():.0f} mm" if len(returns) else "–"
        name = take.name + " (tuned on)" * (take.name in TUNED_ON)
        lines.append([name, *gaps, f"{flagged:.3%}", real])
    header = ["Take", "Episodes", "Rigid mm", "Ours mm", "Ratio", "In bound", "Swaps", "Flagged"]
    return table([*header, "Real gaps: repaired, largest step back"], lines)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    results = [[*row, "met" if met else "missed"] for *row, met in rows(folder)]
    print(table(["Test", "Target", "Measured", ""], results), details(folder), sep="\n\n")
