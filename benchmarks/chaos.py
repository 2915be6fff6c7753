"""Kills each process of a recording service at random moments, and checks what is left.

python benchmarks/chaos.py [--kills N] [--seed S]
"""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from collections import defaultdict
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import httpx
import numpy as np
import pyxdf

from clients import zmq_client
from rig import Service, unique, until
from streamgsp.io import loopback, lsl
from streamgsp.io.xdf.recorded import RecordedFile
from streamgsp_simulators import simulate
from tables import table

ROLES = ("processing", "slow_lane", "recorder", "api")
RATE_HZ, CHUNK = 256, 8
RESUME_S, LAST_S = 5.0, 1.0


class Amplifier(threading.Thread):
    """Sends in real time. A sample's stamp tells its number."""

    def __init__(self, name: str) -> None:
        super().__init__(daemon=True)
        recording = simulate("eeg", name=name)
        self.loop, self._outlet = recording.read(60 * RATE_HZ), lsl.Outlet(recording.description)
        self.sent, self.stopping = 0, threading.Event()

    def run(self) -> None:
        until(lambda: self._outlet.wait_for_consumer(0.1))
        self.epoch = lsl.clock() + 0.3
        for first in count(0, CHUNK):
            numbers = np.arange(first, first + CHUNK)
            stamps = self.epoch + numbers / RATE_HZ
            if self.stopping.wait(max(0, stamps[-1] - lsl.clock())):
                return
            self._outlet.push(self.loop[numbers % len(self.loop)], stamps)
            self.sent += CHUNK


class Trial:
    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self.name = unique("chaos")
        self.service = stack.enter_context(
            Service("run", "--stream", self.name, "--record", folder)
        )
        self.inbox = stack.enter_context(
            zmq_client(self.service, self.name, "smoothness", "events")
        )
        self.amplifier = Amplifier(self.name)
        self.amplifier.start()
        stack.callback(self.amplifier.join)
        stack.callback(self.amplifier.stopping.set)
        self.service.reaches(self.name, state="running")
        self.path = self.service.http.get("/api/recording").json()["file"]

    def pid(self, role: str) -> int | None:
        with suppress(httpx.HTTPError, KeyError):
            processes = self.service.http.get("/health").json()["processes"]
            ours = (p for p in processes if p["process"] in (role, f"{role} of {self.name}"))
            return next((p["pid"] for p in ours if p["alive"]), None)
        return None

    def recorded(self) -> int:
        return sum(t.count for t in RecordedFile(self.path).tracks.values() if t.name == self.name)

    def kill(self, role: str) -> float:
        """Seconds until a sample that was sent after the kill is published and on disk."""
        os.kill(pid := until(lambda: self.pid(role)), signal.SIGKILL)
        began, after = time.monotonic(), self.amplifier.sent + 4 * CHUNK
        stamp = self.amplifier.epoch + after / RATE_HZ
        until(lambda: any(m["time"] > stamp for m in self.inbox.of("smoothness")[-1:]))
        if role == "recorder":
            until(lambda: self.recorded() > after)
        seconds = time.monotonic() - began
        until(lambda: self.pid(role) not in (None, pid))
        return seconds

    def numbers_on_disk(self) -> np.ndarray:
        """As pyxdf reads the file. Each sample must be the one that was sent with its stamp."""
        raw = {"synchronize_clocks": False, "dejitter_timestamps": False}
        (stream,), _ = pyxdf.load_xdf(self.path, select_streams=[{"name": self.name}], **raw)
        numbers = np.rint((stream["time_stamps"] - self.amplifier.epoch) * RATE_HZ).astype(int)
        loop = self.amplifier.loop
        np.testing.assert_array_equal(stream["time_series"], loop[numbers % len(loop)])
        return numbers


def run(folder: Path, kills: int, seed: int) -> dict:
    rng, waits = np.random.default_rng(seed), defaultdict(list)
    with ExitStack() as stack:
        trial = Trial(stack, folder)
        for role in rng.permutation(ROLES * kills).tolist():
            time.sleep(rng.uniform(0, 1))
            waits[role].append(trial.kill(role))
        model = trial.service.reaches(trial.name, state="running")["model"]
        until(lambda: trial.service.stream(trial.name).get("model", 0) > model)  # it still learns
        unharmed, gaps_before = trial.amplifier.sent, len(trial.inbox.events("gap"))
        waits["acquisition"].append(trial.kill("acquisition"))
        gaps = until(lambda: trial.inbox.events("gap")[gaps_before:])
        time.sleep(1 + rng.uniform(0, 1))
        sent = trial.amplifier.sent
        os.killpg(trial.service.pid, signal.SIGKILL)
        trial.service.wait()
        trial.service.sweep()
    numbers = trial.numbers_on_disk()
    steps = np.diff(numbers)
    return {
        "waits": waits,
        "each once": np.array_equal(numbers[:unharmed], np.arange(unharmed)) and not gaps_before,
        "holes": (steps[steps != 1] - 1).tolist(),
        "reported": [gap["samples"] for gap in gaps],
        "last_s": (sent - 1 - numbers[-1]) / RATE_HZ,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20, help="of each process")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    loopback.confine_lsl()
    with tempfile.TemporaryDirectory() as folder:
        found = run(Path(folder), options.kills, options.seed)
    waits = found.pop("waits")
    rows = [[r, str(len(s)), f"{np.median(s):.1f}", f"{max(s):.1f}"] for r, s in waits.items()]
    print(table(["Killed", "Times", "Resumed after, median s", "Longest, s"], sorted(rows)))
    print(f"\nEvery sample is in the recording once: {found['each once']}")
    print(f"Killing acquisition left holes of {found['holes']}; events said {found['reported']}.")
    print(f"Killing everything lost the last {found['last_s']:.2f} s.")
    in_time = max(map(max, waits.values())) <= RESUME_S and found["last_s"] <= LAST_S
    sys.exit(not (in_time and found["each once"] and found["holes"] == found["reported"]))


if __name__ == "__main__":
    main()
