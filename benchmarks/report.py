"""Markdown for the live benchmark: medians over rounds, and each target with its verdict."""

from collections.abc import Iterator
from statistics import median

from systems import ANALYSING, DEFAULTS, EZMSG, FIXED, MNE_LSL, RELAY, WATCHED, System
from tables import table, verdict
from trial import Figures

SHARE_OF_BEST_PEER = 0.5
MEMORY_LIMIT_MB = 600
MEMORY_LIMIT_CHANNELS = 32
START_LIMIT_S = 5


def summarize(rounds: list[Figures]) -> Figures:
    """Medians, but for what a median would hide: all losses, the worst error and load."""
    return Figures(
        *map(median, zip(*(figures[:5] for figures in rounds), strict=True)),
        lost=sum(figures.lost for figures in rounds),
        error=max((run.error for run in rounds if run.error is not None), default=None),
        other_load_percent=max(figures.other_load_percent for figures in rounds),
    )


def figures_table(summary: dict[System, Figures]) -> str:
    header = ["System", "p50 ms", "p99 ms", "Added p50 ms", "Added p99 ms", "CPU %", "PSS MB"]
    header += ["Start s", "Lost in all", "Worst error", "Worst other load %"]
    relay = summary.get(RELAY)
    rows = [
        [
            system.title,
            f"{figures.p50_ms:.3f}",
            f"{figures.p99_ms:.3f}",
            f"{figures.p50_ms - relay.p50_ms:.3f}" if relay else "",
            f"{figures.p99_ms - relay.p99_ms:.3f}" if relay else "",
            f"{figures.cpu_percent:.1f}",
            f"{figures.memory_mb:.0f}",
            f"{figures.start_s:.2f}",
            str(figures.lost),
            "" if figures.error is None else f"{figures.error:.0e}",
            f"{figures.other_load_percent:.0f}",
        ]
        for system, figures in summary.items()
    ]
    return table(header, rows)


def targets_table(summary: dict[System, Figures], channels: int) -> str:
    rows = [
        [system.title, *row]
        for system in (DEFAULTS, FIXED, ANALYSING, WATCHED)
        if system in summary
        for row in (*_against_peers(system, summary), *_against_limits(summary[system], channels))
    ]
    return table(["System", "Target", "Measured", "Ratio", "Verdict"], rows) if rows else ""


def _against_peers(system: System, summary: dict[System, Figures]) -> Iterator[list[str]]:
    peers = [peer for peer in (MNE_LSL, EZMSG) if peer in summary]
    caveat = "" if len(peers) == 2 else ", against one peer only"
    for name, field, unit in [
        ("Added p50", "p50_ms", "ms"),
        ("Added p99", "p99_ms", "ms"),
        ("CPU", "cpu_percent", "%"),
    ]:
        target = f"{name} ≤ {SHARE_OF_BEST_PEER} × the better peer's"
        is_delay = unit == "ms"
        if not peers or (is_delay and RELAY not in summary):
            yield [target, "", "", "not measured"]
            continue
        floor = getattr(summary[RELAY], field) if is_delay else 0
        costs = {each: getattr(figures, field) - floor for each, figures in summary.items()}
        best = min(peers, key=costs.get)
        ours, theirs = costs[system], costs[best]
        measured = f"{ours:.3g} {unit} against {theirs:.3g} {unit} ({best.title})"
        if theirs > 0:
            ratio = ours / theirs
            yield [target, measured, f"{ratio:.2f}", verdict(ratio, SHARE_OF_BEST_PEER) + caveat]
        else:
            yield [target, measured, "", "too noisy: a peer beat the relay"]


def _against_limits(figures: Figures, channels: int) -> Iterator[list[str]]:
    limits = [("First result", figures.start_s, START_LIMIT_S, "s")]
    if channels == MEMORY_LIMIT_CHANNELS:
        limits.append(("PSS", figures.memory_mb, MEMORY_LIMIT_MB, "MB"))
    for name, value, limit, unit in limits:
        target = f"{name} ≤ {limit} {unit}"
        yield [target, f"{value:.3g} {unit}", f"{value / limit:.2f}", verdict(value, limit)]
