"""From LSL push to `feedback`, on ZeroMQ and on LSL, beside a bare relay: `feedback_delay.py`."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pylsl
import zmq
from msgspec import msgpack

from eeg import hemisphere, spiral_labels, synthesize
from job import Job
from peers import STAMP
from rig import Service, unique, write_config
from streamgsp.io.loopback import confine_lsl
from systems import RELAY
from tables import table, verdict
from trial import start_source
from workload import Workload

CHANNELS, RATE_HZ = 32, 256
BASELINE_S, TIMED_S = 10, 8
LIMIT_MS = 2


def timed(receive: Callable[[], float], skip_s: float) -> np.ndarray:
    """The p50 and p99 in ms. `receive` waits for a result, and gives its sample's stamp."""
    start, delays = receive() + skip_s, []
    while (stamp := receive()) < start + TIMED_S:
        if stamp >= start:
            delays.append(pylsl.local_clock() - stamp)
    return 1e3 * np.percentile(delays, [50, 99], method="higher")


def subscribed(stack: ExitStack, address: str, topic: str) -> zmq.Socket:
    socket = stack.enter_context(zmq.Context.instance().socket(zmq.SUB))
    socket.rcvtimeo, socket.linger = 30_000, 0
    socket.subscribe(topic)
    socket.connect(address)
    return socket


def trial(way: str, workload: Workload) -> np.ndarray:
    name = unique("bench")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        stack.callback(stack.enter_context(start_source(name, workload, folder)).kill)
        if way == "Bare relay":
            launch = RELAY.launch(name, workload, folder)
            relay = subprocess.Popen(launch.command, env=launch.environment)
            stack.callback(stack.enter_context(relay).kill)
            socket = subscribed(stack, launch.address, "")
            return timed(lambda: STAMP.unpack_from(socket.recv())[0], 2)
        blocks = [
            {"phase": "baseline", "seconds": BASELINE_S},
            {"phase": "training", "seconds": 600},
        ]
        feedback = {"feature": {"site": workload.labels[20]}, "blocks": blocks, "autostart": True}
        config = write_config(folder, feedback=feedback | {"lsl": way == "LSL"})
        service = stack.enter_context(Service("run", config, "--stream", name))
        if way == "LSL":
            inlet = pylsl.StreamInlet(*pylsl.resolve_byprop("name", f"{name}-feedback"))
            stack.callback(inlet.close_stream)
            figures = timed(lambda: inlet.pull_sample(30)[1], BASELINE_S + 2)
        else:
            socket = subscribed(stack, service.zmq, f"{name}/feedback/")
            figures = timed(
                lambda: msgpack.decode(socket.recv_multipart()[1])["time"], BASELINE_S + 2
            )
        if service.get(name, "history?topic=protocol")["messages"][-1]["block"] != 1:
            sys.exit("The protocol did not reach its training block.")
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    confine_lsl()
    positions, ways = hemisphere(CHANNELS), ("Bare relay", "ZeroMQ", "LSL")
    samples = synthesize(positions, RATE_HZ, 30)
    workload = Workload(spiral_labels(CHANNELS), RATE_HZ, samples, Job(positions))
    figures = np.median([[trial(way, workload) for way in ways] for _ in range(rounds)], axis=0)
    rows = [
        [way, f"{p50:.2f}", f"{p99:.2f}", f"{added:.2f}", verdict(added, LIMIT_MS)]
        for way, (p50, p99), added in zip(ways, figures, figures[:, 1] - figures[0, 1], strict=True)
    ]
    rows[0][3:] = "", ""
    print(table(["Way", "p50 ms", "p99 ms", "Added p99 ms", f"Under {LIMIT_MS} ms"], rows))


if __name__ == "__main__":
    main()
