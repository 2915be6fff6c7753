"""Ten minutes of 32 channels at 256 Hz: streamgsp's Pipeline beside MNE with PyGSP."""

import os

from blas import ONE_THREAD

os.environ.update(ONE_THREAD)

import argparse
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import mne
import numpy as np

import streamgsp
from eeg import synthesize
from job import BAND_HZ, ORDER, Job, Results
from peers import PygspSteps
from reference import SETTLING_S, band_pass, relative_error, require_agreement
from tables import table, verdict
from workload import Workload

MONTAGE = "biosemi32"
RATE_HZ = 256
DURATION_S = 600
SHARE_OF_PEER = 0.5
PEER, FIXED, DEFAULTS = "MNE + PyGSP", "streamgsp, the peers' job", "streamgsp, default settings"

type Run = Callable[[], tuple[np.ndarray, Results]]
"""The timed part. It gives the repaired signal and the results; set-up is done beforehand."""


def make_workload() -> Workload:
    places = mne.channels.make_standard_montage(MONTAGE).get_positions()["ch_pos"]
    positions = np.array([place / np.linalg.norm(place) for place in places.values()])
    samples = synthesize(positions, RATE_HZ, DURATION_S).astype(np.float64)
    return Workload(list(places), RATE_HZ, samples, Job(positions))


def prepare_mne(workload: Workload) -> Run:
    # MNE works on this array in place, which spares it a copy. Every step is linear, so
    # microvolts can stand in for its volts.
    signal = workload.samples.T.copy()
    raw = mne.io.RawArray(signal, mne.create_info(workload.labels, RATE_HZ, "eeg"))
    raw.set_montage(MONTAGE)
    raw.info["bads"] = [workload.labels[channel] for channel in workload.job.bad]
    graph_steps = PygspSteps(workload.job)

    def run() -> tuple[np.ndarray, Results]:
        design = {"order": ORDER, "ftype": "butter", "output": "sos"}
        raw.filter(*BAND_HZ, method="iir", iir_params=design, phase="forward")
        raw.interpolate_bads()
        return signal.T, graph_steps(signal)

    return run


def prepare_streamgsp(workload: Workload, config: dict) -> Run:
    stream = streamgsp.Stream.eeg(workload.labels, rate=float(RATE_HZ))
    pipeline = streamgsp.Pipeline(stream, config)

    def run() -> tuple[np.ndarray, Results]:
        out = pipeline.process(workload.samples)
        return out.signal, Results(out.gft, out.smoothness, out.filtered)

    return run


def check(title: str, run: Run, workload: Workload) -> None:
    signal, found = run()
    if title == DEFAULTS:  # its graph is learned, so nothing fixed compares with it
        return
    job, settled = workload.job, slice(round(SETTLING_S * RATE_HZ), None)
    repaired = job.repair(band_pass(workload.samples, RATE_HZ))
    if title == PEER:  # MNE fills by spherical splines, not from the graph
        repaired[:, job.bad] = signal[:, job.bad]
    found = Results(*(values[settled] for values in found))
    require_agreement(title, relative_error(found, job.transform(repaired[settled])))


def seconds_for(run: Run) -> float:
    start = time.perf_counter()
    _kept_until_timed = run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    mne.set_log_level("ERROR")
    workload = make_workload()
    with TemporaryDirectory(prefix="streamgsp-bench-") as folder:
        systems = {
            PEER: partial(prepare_mne, workload),
            FIXED: partial(prepare_streamgsp, workload, workload.fixed_config(Path(folder))),
            DEFAULTS: partial(prepare_streamgsp, workload, {}),
        }
        for title, prepare in systems.items():
            check(title, prepare(), workload)  # also the warm-up
        times = {title: [] for title in systems}
        for number in range(rounds):
            for title in list(systems)[:: -1 if number % 2 else 1]:
                times[title].append(seconds := seconds_for(systems[title]()))
                print(f"round {number + 1}: {title}: {1e3 * seconds:.1f} ms", file=sys.stderr)

    medians = {title: median(seconds) for title, seconds in times.items()}
    rows = [[title, f"{1e3 * s:.1f}", f"{DURATION_S / s:,.0f}"] for title, s in medians.items()]
    ratio = medians[FIXED] / medians[PEER]
    print(
        f"## {DURATION_S // 60} minutes of {len(workload.labels)} channels at {RATE_HZ} Hz",
        f"Medians of {rounds}, with one BLAS thread.",
        table(["System", "Time ms", "× real time"], rows),
        f"On the peers' job, streamgsp takes {ratio:.2f} × the time of {PEER}. "
        f"Target ≤ {SHARE_OF_PEER}: {verdict(ratio, SHARE_OF_PEER)}.",
        sep="\n\n",
    )


if __name__ == "__main__":
    main()
