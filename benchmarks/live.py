"""Delay from LSL push to ZeroMQ receipt, CPU and memory: streamgsp beside its peers.

ezmsg needs pre-releases, so it has its own environment. Name its Python in EZMSG_PYTHON:

    uv venv .venv-ezmsg
    uv pip install -p .venv-ezmsg --prerelease allow ezmsg-lsl ezmsg-sigproc ezmsg-zmq
    EZMSG_PYTHON=.venv-ezmsg/bin/python python benchmarks/live.py
"""

import argparse
import re
import shutil
import signal
import sys
from dataclasses import replace

from eeg import hemisphere, spiral_labels, synthesize, with_flicker
from job import Job
from report import figures_table, summarize, targets_table
from source import PUSHES_PER_S
from streamgsp.io.loopback import confine_lsl
from systems import ANALYSING, EZMSG, SYSTEMS, WATCHED, System
from trial import Figures, run_trial
from workload import Workload

LOOP_S = 30
QUIET_PERCENT = 15  # of one core, taken by other programs


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"(\d+)x([1-9]\d*)", text)
    if not match or int(match[1]) < 16 or int(match[2]) % PUSHES_PER_S:
        raise argparse.ArgumentTypeError(
            f"give at least 16 channels and a multiple of {PUSHES_PER_S} Hz, as in 32x256"
        )
    return int(match[1]), int(match[2])


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--rounds", type=int, default=5)
    add("--seconds", type=float, default=6, help="timed in each run")
    add("--size", type=size, nargs="+", action="extend", help="default: 32x256 256x2048")
    add("--systems", choices=SYSTEMS, nargs="+", action="extend", help="default: the first five")
    add("--flicker", action="store_true", help="NaN episodes, for streamgsp's default settings")
    add("--attempts", type=int, default=3, help="at a run that other programs disturb")
    options = parser.parse_args()
    if min(options.rounds, options.seconds, options.attempts) < 1:
        parser.error("--rounds, --seconds and --attempts must be at least 1")
    wanted = options.systems or SYSTEMS.keys() - {ANALYSING.key, WATCHED.key}
    systems = [system for key, system in SYSTEMS.items() if key in wanted]
    if EZMSG in systems and not shutil.which(EZMSG.python or ""):
        if options.systems or EZMSG.python:
            parser.error("EZMSG_PYTHON must name a Python that has ezmsg; see --help")
        print("Leaving ezmsg out, as EZMSG_PYTHON is not set; see --help.", file=sys.stderr)
        systems.remove(EZMSG)
    options.systems, options.size = systems, options.size or [(32, 256), (256, 2048)]
    return options


def quietest_trial(system: System, workload: Workload, options: argparse.Namespace) -> Figures:
    """Only the load of other programs decides which attempt counts, never the result."""
    attempts = []
    for _ in range(options.attempts):
        attempts.append(figures := run_trial(system, workload, options.seconds))
        quiet = figures.other_load_percent <= QUIET_PERCENT
        pairs = [f"{key}={v:.3g}" for key, v in figures._asdict().items() if v is not None]
        print(f"  {system.key:16}", *pairs, "" if quiet else "DISTURBED", file=sys.stderr)
        if quiet:
            break
    return min(attempts, key=lambda figures: figures.other_load_percent)


def compare(channels: int, rate_hz: int, options: argparse.Namespace) -> None:
    positions = hemisphere(channels)
    samples = synthesize(positions, rate_hz, LOOP_S)
    clean = Workload(spiral_labels(channels), rate_hz, samples, Job(positions))
    harder = replace(clean, samples=with_flicker(samples, rate_hz)) if options.flicker else clean
    title = f"{channels} channels at {rate_hz} Hz"
    runs = {system: [] for system in options.systems}
    for number in range(options.rounds):
        print(f"{title}, round {number + 1} of {options.rounds}", file=sys.stderr)
        for system in options.systems[:: -1 if number % 2 else 1]:
            workload = harder if system.learns else clean
            runs[system].append(quietest_trial(system, workload, options))

    summary = {system: summarize(rounds) for system, rounds in runs.items()}
    notes = [f"Medians of {options.rounds} × {options.seconds:g} s."]
    if options.flicker:
        notes.append("For streamgsp's default settings, a quarter of the channels flickered.")
    if any(figures.other_load_percent > QUIET_PERCENT for figures in summary.values()):
        notes.append(f"**Disturbed:** other programs took over {QUIET_PERCENT}% of a core.")
    parts = [f"## {title}", " ".join(notes), figures_table(summary)]
    parts.append(targets_table(summary, channels))
    print(*filter(None, parts), sep="\n\n", end="\n\n", flush=True)


def main() -> None:
    confine_lsl()
    # A shell's background job ignores SIGINT, and the systems would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    options = parse_options()
    for channels, rate_hz in options.size:
        compare(channels, rate_hz, options)


if __name__ == "__main__":
    main()
