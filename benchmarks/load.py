"""Many streams and WebSocket clients at once, some of which never read.

python benchmarks/load.py [--streams N] [--clients N] [--stalled N] [--seconds S]
"""

import argparse
import asyncio
import sys
import tempfile
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path

import msgspec
import numpy as np
import psutil
from websockets.asyncio.client import connect

from processes import CpuReading, tree_memory_mb
from rig import Program, Service, unique, write_config
from streamgsp.io import loopback, lsl
from tables import table


class _Array(msgspec.Struct):
    shape: list[int]


class _Result(msgspec.Struct):
    index: int
    time: float
    gft: _Array


async def _read(socket, delays: list[float], missed: list[int]) -> None:
    decode, expected = msgspec.msgpack.Decoder(_Result).decode, None
    async for payload in socket:
        result = decode(payload)
        delays.append(lsl.clock() - result.time)
        if expected not in (None, result.index):
            missed.append(result.index - expected)
        expected = result.index + result.gft.shape[0]


async def _watch(service: Service, names: list[str], clients: int, stalled: int, seconds: float):
    delays, missed, process = [], [], psutil.Process(service.pid)
    async with AsyncExitStack() as stack:
        readers = []
        for n in range(clients):
            query = "" if n < stalled else "?topics=gft&format=msgpack"
            address = f"ws://127.0.0.1:{service.port}/ws/{names[n % len(names)]}{query}"
            options = {"proxy": None, "close_timeout": 0, "ping_interval": None}
            socket = await stack.enter_async_context(connect(address, **options))
            if n < stalled:
                socket.transport.pause_reading()
                stack.callback(socket.transport.abort)
            else:
                readers.append(asyncio.create_task(_read(socket, delays, missed)))
        delays.clear()
        before = CpuReading.take(process)
        await asyncio.sleep(seconds)
        cpu, _ = CpuReading.take(process).percentages_since(before)
        dropped = sum(not task.cancel() for task in readers)
        return {
            "Clients that were dropped though reading": dropped,
            "Samples missed by reading clients": sum(map(abs, missed)),
            "Delay to a client, p50 ms": 1e3 * np.median(delays),
            "Delay to a client, p99 ms": 1e3 * np.percentile(delays, 99),
            "CPU, % of one core": cpu,
            "Memory under load, MB": tree_memory_mb(process),
        }


def run(folder: Path, streams: int, clients: int, stalled: int, seconds: float) -> dict:
    names, memory = [unique(f"load{n}") for n in range(streams)], []
    config = write_config(folder, streams=[{"name": name} for name in names])
    with ExitStack() as stack:
        service = stack.enter_context(Service("run", config, "--record", folder))
        for seed, name in enumerate(names):
            stack.enter_context(Program("simulate", "eeg", "--name", name, "--seed", seed))
            service.reaches(name, state="running")
            memory.append(tree_memory_mb(psutil.Process(service.pid)))
        figures = asyncio.run(_watch(service, names, clients, stalled, seconds))
        lost = sum(service.stream(name)["samples_lost"] for name in names)
        lost += service.http.get("/api/recording").json()["samples_lost"]
    return {
        "Samples lost in the service or its recording": lost,
        **figures,
        "Memory with one stream, MB": memory[0],
        "Memory per added stream, MB": (memory[-1] - memory[0]) / max(1, streams - 1),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"streams": 8, "clients": 200, "stalled": 10, "seconds": 300}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    loopback.confine_lsl()
    with tempfile.TemporaryDirectory() as folder:
        figures = run(Path(folder), **vars(parser.parse_args()))
    print(table(["Figure", "Measured"], [[key, f"{value:.0f}"] for key, value in figures.items()]))
    sys.exit(any(list(figures.values())[:3]))


if __name__ == "__main__":
    main()
