"""One run of one system: a source, the system and a subscriber, each in its own process."""

import subprocess
import sys
import uuid
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import psutil
import zmq
from pylsl import local_clock

from arrivals import Arrivals
from processes import CpuReading, stop, tree_memory_mb
from reference import SETTLING_S
from systems import System
from workload import Workload

READY_LIMIT_S = 90.0
WARM_UP_S = 2.0
MARGIN_S = 0.25  # keeps the pauses for reading CPU clocks away from the timed samples


class Figures(NamedTuple):
    p50_ms: float
    p99_ms: float
    cpu_percent: float
    memory_mb: float
    start_s: float
    lost: int
    error: float | None
    other_load_percent: float


class Subscriber:
    """Keeps frames and their receipt times, and decodes nothing."""

    def __init__(self, socket: zmq.Socket, address: str, topics: list[str]) -> None:
        self.frames: list[bytes] = []
        self.times: list[float] = []
        self._socket = socket
        socket.rcvtimeo, socket.reconnect_ivl, socket.rcvhwm, socket.linger = 50, 10, 0, 0
        for topic in topics:
            socket.subscribe(topic)
        socket.connect(address)

    def listen(self, seconds: float) -> None:
        receive, frames, times = self._socket.recv, self.frames, self.times
        now = local_clock()
        end = now + seconds
        while now < end:
            try:
                frames.append(receive())
                times.append(now := local_clock())
            except zmq.Again:
                now = local_clock()


def start_source(stream: str, workload: Workload, folder: Path) -> subprocess.Popen:
    np.save(path := folder / "samples.npy", workload.samples)
    script = Path(__file__).with_name("source.py")
    command = [sys.executable, script, stream, str(workload.rate_hz), path]
    source = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    if not source.stdout.readline():
        raise SystemExit("The LSL source did not start; its error is above.")
    return source


def run_trial(system: System, workload: Workload, seconds: float) -> Figures:
    stream = f"bench-{uuid.uuid4().hex[:8]}"
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="streamgsp-bench-")))
        launch = system.launch(stream, workload, folder)
        source = cleanup.enter_context(start_source(stream, workload, folder))
        socket = cleanup.enter_context(zmq.Context.instance().socket(zmq.SUB))
        subscriber = Subscriber(socket, launch.address, launch.topics)
        log = folder / "output.txt"
        with log.open("w") as output:
            launched = local_clock()
            process = psutil.Popen(
                launch.command, env=launch.environment, stdout=output, stderr=output
            )
        cleanup.callback(stop, process)

        def listen(seconds: float) -> None:
            subscriber.listen(seconds)
            if process.poll() is not None:
                raise SystemExit(f"{system.title} ended early. It wrote:\n{log.read_text()}")

        while not system.is_ready(subscriber.frames):
            if local_clock() > launched + READY_LIMIT_S:
                raise SystemExit(f"{system.title} never got ready. It wrote:\n{log.read_text()}")
            listen(0.25)
        if launch.page:
            from dashboard import watching

            cleanup.enter_context(watching(launch.page, stream))
        listen(max(WARM_UP_S, SETTLING_S + 1 - seconds))  # the last second gets checked

        before = CpuReading.take(process)
        listen(MARGIN_S)
        start = local_clock()
        listen(seconds + MARGIN_S)
        cpu, other_load = CpuReading.take(process).percentages_since(before)
        memory = tree_memory_mb(process)
        listen(MARGIN_S)  # so that a late sample is not taken for a lost one
        stop(process)
        pushes = np.frombuffer(source.communicate()[0])

    arrivals = Arrivals(system, workload, pushes, subscriber.frames, subscriber.times)
    timed = arrivals.pushed_between(start, start + seconds)
    delays_ms = 1e3 * (arrivals.received - arrivals.pushed)[timed]
    p50, p99 = np.percentile(delays_ms, [50, 99], method="higher")
    first_result_s = arrivals.received.min() - launched
    lost = int(np.isinf(delays_ms).sum())
    error = arrivals.check(timed[-workload.rate_hz :])
    return Figures(p50, p99, cpu, memory, first_result_s, lost, error, other_load)
