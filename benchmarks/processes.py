"""Process trees: what they use, and how they end."""

import signal
import sys
import time
from contextlib import suppress
from typing import NamedTuple, Self

import psutil

STOP_LIMIT_S = 5.0


def tree(root: psutil.Process) -> list[psutil.Process]:
    return [root, *root.children(recursive=True)]


def cpu_seconds(process: psutil.Process) -> float:
    if sys.platform == "linux":
        # The id that clock_getcpuclockid gives. It counts nanoseconds; cpu_times counts 10 ms.
        return time.clock_gettime(~process.pid << 3 | 2)
    return sum(process.cpu_times()[:2])


def tree_cpu_seconds(root: psutil.Process) -> float:
    return sum(map(cpu_seconds, tree(root)))


def tree_memory_mb(root: psutil.Process) -> float:
    """PSS, which counts a shared page once. Where there is none, RSS is its upper bound."""
    if sys.platform == "linux":
        return sum(process.memory_full_info().pss for process in tree(root)) / 1e6
    return sum(process.memory_info().rss for process in tree(root)) / 1e6


class CpuReading(NamedTuple):
    """Running totals, in seconds."""

    wall: float
    system: float
    benchmark: float
    idle: float

    @classmethod
    def take(cls, system: psutil.Process) -> Self:
        used = tree_cpu_seconds(system), tree_cpu_seconds(psutil.Process())
        machine = psutil.cpu_times()
        return cls(time.monotonic(), *used, machine.idle + getattr(machine, "iowait", 0))

    def percentages_since(self, start: Self) -> tuple[float, float]:
        """The load of the system under test and that of other programs, in % of one core."""
        wall, system, benchmark, idle = (now - then for now, then in zip(self, start, strict=True))
        others = psutil.cpu_count() * wall - idle - benchmark
        return 100 * system / wall, 100 * max(others, 0) / wall


def stop(root: psutil.Popen) -> None:
    """Interrupt as Ctrl-C does, and kill whatever outstays the limit."""
    if root.poll() is not None:
        return
    processes = tree(root)
    root.send_signal(signal.SIGINT)
    for straggler in psutil.wait_procs(processes, STOP_LIMIT_S)[1]:
        with suppress(psutil.NoSuchProcess):
            if straggler.status() != psutil.STATUS_ZOMBIE:
                print(f"Process {straggler.pid} outlived SIGINT; killing it.", file=sys.stderr)
                straggler.kill()
