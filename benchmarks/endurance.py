"""Hours of signal through a recording service, as fast as it records them.

python benchmarks/endurance.py [--hours H]
The signal repeats every two minutes, so results should repeat too.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from processes import tree, tree_memory_mb
from rig import Service, unique, until
from streamgsp.client import subscribe
from streamgsp.io import loopback, lsl
from streamgsp_simulators import simulate
from tables import table

RATE_HZ, LOOP_S, PUSH_S = 256, 120, 5
READINGS = 6
RECORDER_LEAD_S = 20
"""It may fall behind by twice this, and the ring holds 70 s."""


def _open_files(process, before: float) -> int:
    """LSL's searches hold a socket or two for a moment, so a rise gets time to pass."""
    deadline = time.monotonic() + 10
    while (count := sum(member.num_fds() for member in tree(process))) > before:
        if time.monotonic() > deadline:
            break
    return count


def _await_recorder(service: Service, samples: int) -> None:
    """Unchecked, this sender would fill the ring between two of the recorder's visits."""
    until(lambda: service.http.get("/api/recording").json()["samples"] >= samples)


def run(folder: Path, loops: int) -> list[dict]:
    """A reading after each sixth of the run."""
    name, readings = unique("endurance"), []
    recording = simulate("eeg", name=name)
    pushes = recording.read(LOOP_S * RATE_HZ).reshape(-1, PUSH_S * RATE_HZ, 32)
    with (
        Service("run", "--stream", name, "--record", folder) as service,
        subscribe(service.zmq, name, ["signal", "smoothness"], timeout=90) as messages,
    ):
        outlet, process = lsl.Outlet(recording.description), psutil.Process(service.pid)
        until(lambda: outlet.wait_for_consumer(0.1) and "sensors" in service.stream(name))
        epoch, sent, began = lsl.clock(), 0, time.monotonic()
        for loop in range(1, loops + 1):
            results = {"signal": [], "smoothness": []}
            for samples in pushes:
                outlet.push(samples, epoch + (sent + np.arange(len(samples))) / RATE_HZ)
                sent += len(samples)
                if sent % (RECORDER_LEAD_S * RATE_HZ) == 0:
                    _await_recorder(service, sent - RECORDER_LEAD_S * RATE_HZ)
                for message in messages:
                    results[topic := message["topic"]].append(message[topic])
                    if topic == "smoothness" and message["index"] + len(message[topic]) == sent:
                        break
            if loop % max(1, loops // READINGS) == 0:
                readings.append(
                    {key: np.concatenate(parts) for key, parts in results.items()}
                    | {
                        "hours": sent / RATE_HZ / 3600,
                        "speed": sent / RATE_HZ / (time.monotonic() - began),
                        "memory": tree_memory_mb(process),
                        "files": _open_files(
                            process, readings[-1]["files"] if readings[1:] else np.inf
                        ),
                        "lost": service.stream(name)["samples_lost"]
                        + service.http.get("/api/recording").json()["samples_lost"],
                    }
                )
    return readings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=6)
    loops = max(1, round(parser.parse_args().hours * 3600 / LOOP_S))
    loopback.confine_lsl()
    with tempfile.TemporaryDirectory() as folder:
        readings = run(Path(folder), loops)
    first = readings[0]
    header = ["Hours", "Times real time", "Memory, MB", "Open files", "Samples lost"]
    header += ["Largest change in `signal`, µV", "Mean smoothness, to the first"]
    rows = [
        [
            f"{r['hours']:.1f}",
            *(f"{r[key]:.0f}" for key in ("speed", "memory", "files", "lost")),
            f"{np.abs(r['signal'] - first['signal']).max():.1g}",
            f"{r['smoothness'].mean() / first['smoothness'].mean():.4f}",
        ]
        for r in readings
    ]
    print(table(header, rows))


if __name__ == "__main__":
    main()
