"""Each feature through each interface, at the usual size and at ten times that: `interfaces.py`."""

import os

from blas import ONE_THREAD

os.environ.update(ONE_THREAD)

import argparse
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import mne
import numpy as np
import psutil
from websockets.sync.client import connect

from eeg import hemisphere, spiral_labels, synthesize
from rig import Sender, Service, unique
from streamgsp import Pipeline, Stream
from streamgsp.client import subscribe
from streamgsp.description import Channel, Description
from streamgsp.io.loopback import confine_lsl
from streamgsp.io.wire import unpack
from streamgsp_simulators import simulate
from tables import table

RATE = 256
SIZES = ((32, 60), (32, 600), (320, 60))
BLOCKS = [{"phase": "baseline", "seconds": 20}, {"phase": "training", "seconds": 600}]
FEATURES = {
    "Defaults": {},
    "fgl3sr": {"graph": {"method": "fgl3sr"}},
    "feedback": {"feedback": {"feature": {"site": "S001"}, "blocks": BLOCKS, "autostart": True}},
    "slepians": {"slepians": {"region": ["S001", "S002"]}},
} | {
    name: {name: {}}
    for name in (
        *("anesthesia", "bandlimited", "node_smoothness", "wavelets", "gradients", "coupling"),
        *("connectivity", "modules", "hierarchy"),
    )
}


def cap(channels: int, name: str = "cap") -> Description:
    places = zip(spiral_labels(channels), 90 * hemisphere(channels), strict=True)
    columns = (
        Channel(label, "EEG", "uV", position=tuple(place.tolist())) for label, place in places
    )
    return Description(name, "EEG", RATE, tuple(columns), source_id=name)


def seconds_of(function, *arguments) -> float:
    start = perf_counter()
    function(*arguments)
    return perf_counter() - start


def times_real_time(stream: Stream, config: dict, samples: np.ndarray) -> str:
    def run(rows: np.ndarray) -> None:
        pipeline = Pipeline(stream, config)
        for chunk in np.array_split(rows, len(rows) // 2048):
            pipeline.process(chunk)

    if len(stream.sensors) < 100:
        run(samples[: round(30 * stream.rate)])  # loads the kernels
    return f"{len(samples) / stream.rate / seconds_of(run, samples):,.0f}"


def python() -> str:
    inputs = [
        (Stream.from_description(cap(n)), synthesize(hemisphere(n), RATE, s)) for n, s in SIZES
    ]
    rows = [
        [
            name,
            *(
                "–" if name == "fgl3sr" and x.shape[1] > 100 else times_real_time(stream, config, x)
                for stream, x in inputs
            ),
        ]
        for name, config in FEATURES.items()
    ]
    rows.append(["Markers: 39 or 390, at 100 Hz"])
    for channels, seconds in SIZES:
        body = simulate("mocap").read(100 * seconds).reshape(-1, 39, 3)
        crowd = np.hstack([np.roll(body, 37 * i, 0) + 2000 * i for i in range(channels // 32)])
        rows[-1].append(times_real_time(Stream.markers(crowd.shape[1], 100), {}, crowd))
    return table(["Times real time", *(f"{n} channels, {s} s" for n, s in SIZES)], rows)


def command(*arguments) -> str:
    start, peak = perf_counter(), 0
    line = [sys.executable, "-m", "streamgsp_services", *map(str, arguments)]
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            sleep(0.005)
    assert process.returncode == 0
    return f"{perf_counter() - start:.2f} s, {peak / 1e6:.0f} MB"


def command_line() -> str:
    sizes, columns = [(n, 10 * s) for n, s in SIZES], []
    for channels, seconds in sizes:
        with TemporaryDirectory() as folder:
            volts = np.tile(synthesize(hemisphere(channels), RATE, 60).T * 1e-6, seconds // 60)
            raw = mne.io.RawArray(
                volts, mne.create_info(spiral_labels(channels), RATE, "eeg"), verbose="error"
            )
            raw.save(file := Path(folder, "a_raw.fif"), verbose="error")
            lines = (
                ["--help"],
                ["learn", file, "--out", f"{folder}/g.json"],
                ["spare", file],
                ["process", file, "--out", folder],
            )
            columns.append([command(*line) for line in lines])
    rows = [[f"`{line[0]}`", *cells] for line, *cells in zip(lines, *columns, strict=True)]
    return table(["Command", *(f"{n} channels, {s // 60} min" for n, s in sizes)], rows)


def served(channels: int) -> dict[str, float]:
    """Medians in ms. Results are timed from the push of 8 samples."""
    name, samples, figures = unique("cap"), synthesize(hemisphere(channels), RATE, 30), {}
    with Service("run", "--stream", name) as service, Sender(cap(channels, name)) as sender:
        sender.feed(service, samples[: 15 * RATE])
        chunks = iter(np.split(samples[15 * RATE :], 15 * RATE // 8))

        def median(function) -> float:
            return 1000 * np.median([sleep(0.05) or seconds_of(function) for _ in range(25)])

        def push_and_await(receive) -> None:
            sender.send(next(chunks))
            while (message := receive())["index"] + len(message["gft"]) < len(sender.stamps):
                pass

        def round_trip(receive) -> float:
            sleep(0.5)  # for the subscription to reach the worker
            sender.samples = sender.samples[:0]  # or `send` would copy them all
            return median(lambda: push_and_await(receive))

        with subscribe(service.zmq, name, "gft", timeout=10) as messages:
            figures["ZeroMQ, `gft`"] = round_trip(lambda: next(messages))
        for form, decode in {"msgpack": unpack, "json": json.loads}.items():
            address = f"ws://127.0.0.1:{service.port}/ws/{name}?topics=gft&format={form}"
            with connect(address, proxy=None) as socket:
                figures[f"WebSocket, `gft`, {form}"] = round_trip(
                    lambda d=decode: d(socket.recv(10))
                )
        for path in ("/health", "/metrics", "/api/streams"):
            figures[f"`GET {path}`"] = median(lambda path=path: service.http.get(path))
        for part in ("sensors", "graph"):
            figures[f"`GET …/{part}`"] = median(
                lambda p=part: service.http.get(f"/api/streams/{name}/{p}")
            )
        figures["`POST …/commands`"] = median(lambda: service.command(name, command="freeze"))
    return figures


def service() -> str:
    usual, wide = served(32), served(320)
    rows = [[name, f"{usual[name]:.1f}", f"{wide[name]:.1f}"] for name in usual]
    return table(["Median ms", "32 channels", "320 channels"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (python, command_line, service)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    confine_lsl()
    for name in parser.parse_args().only:
        print(parts[name](), end="\n\n", flush=True)
