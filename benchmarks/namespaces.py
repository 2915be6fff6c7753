"""Source, service and client on three machines, with each cable pulled and put back.

Run as root on Linux: python benchmarks/namespaces.py [--cut SECONDS]
It fails unless results resume by themselves and every loss is reported.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from hosts import Host
from streamgsp.io import loopback
from streamgsp.io.keys import make_keys
from tables import table

SOURCE, SERVICE, CLIENT = "10.56.0.1", "10.56.0.2", "10.56.0.3"
STREAM, RATE_HZ = "cable-test", 256
WAYS = ("ZeroMQ", "WebSocket")
STREAMGSP = (sys.executable, "-m", "streamgsp_services")
PATIENCE_S = 90
FRESH_S = 0.5


def received(client: Host, way: str, topic: str) -> list[dict]:
    lines = client.output.read_text().split("\n")[:-1]
    messages = (json.loads(line) for line in lines if line.startswith("{"))
    return [m for m in messages if (m["way"], m["topic"]) == (way, topic)]


def until[T](condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_S
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("Results did not come.")
        time.sleep(0.2)
    return value


def live_again(client: Host, way: str) -> Callable[[], float | None]:
    """When the first result came that is of now or later, and no backlog."""
    from streamgsp.io.lsl import clock  # the namespaces share it

    began, stamp = time.time(), clock()

    def first() -> float | None:
        for message in received(client, way, "smoothness"):
            waited, age = message["at"] - began, message["time"] - stamp
            if age > 0 and waited - age < FRESH_S:
                return waited
        return None

    return first


def losses(client: Host, way: str, since: float) -> tuple[int, int, int]:
    """Samples lost: with a gap event, with a skip in `seq`, and in silence."""
    gaps = {
        event["index"]: event["samples"]
        for event in received(client, way, "events")
        if event["event"] == "gap"
    }
    evented = skipped = silent = 0
    for before, after in pairwise(received(client, way, "smoothness")):
        missing = round((after["time"] - before["time"]) * RATE_HZ) - after["count"]
        missed = after["index"] - before["index"] - before["count"]
        if after["at"] < since:
            continue
        if after["seq"] != before["seq"] + 1:
            skipped, missing = skipped + missed, missing - missed
        reported = gaps.get(after["index"], 0)
        evented += reported
        silent += abs(missing - reported) if abs(missing - reported) > 1 else 0  # 1 is rounding
    return evented, skipped, silent


def pull_cable(host: Host, client: Host, cut_s: float) -> list[list]:
    began = time.time()
    host.ip("link set service down")
    time.sleep(cut_s)
    host.ip("link set service up")
    waits = [until(wait) for wait in [live_again(client, way) for way in WAYS]]
    rows = []
    for way, wait in zip(WAYS, waits, strict=True):
        events = [e for e in received(client, way, "events") if e["at"] > began]
        states = [
            f"{e['state']} at {e['at'] - began:.1f} s" for e in events if e["event"] == "state"
        ]
        rows.append([host.name, way, f"{wait:.1f}", ", ".join(states), *losses(client, way, began)])
    return rows


def run(folder: Path, cut_s: float) -> list[list]:
    keys, config = folder / "keys", folder / "lsl_api.cfg"
    make_keys(keys)
    confined = Path(loopback.__file__).with_suffix(".cfg").read_text()
    config.write_text(confined.replace("KnownPeers = {127.0.0.1}", f"KnownPeers = {{{SOURCE}}}"))
    with (
        Host("source", folder, config) as source,
        Host("service", folder, config) as service,
        Host("client", folder, config) as client,
    ):
        service.connect(SERVICE, source, SOURCE)
        service.connect(SERVICE, client, CLIENT)
        source.start(*STREAMGSP, "simulate", "eeg", "--name", STREAM)
        service.start(*STREAMGSP, "run", "--stream", STREAM, "--host", SERVICE, "--keys", keys)
        client.start(sys.executable, Path(__file__).with_name("witness.py"), SERVICE, STREAM, keys)
        try:
            for way in WAYS:
                until(live_again(client, way))
            return pull_cable(source, client, cut_s) + pull_cable(client, client, cut_s)
        finally:
            print(service.output.read_text(), source.output.read_text(), file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cut", type=float, default=10.0, metavar="SECONDS")
    cut_s = parser.parse_args().cut
    loopback.confine_lsl()
    with tempfile.TemporaryDirectory() as folder:
        rows = run(Path(folder), cut_s)
    header = ["Link", "Client", "Live again after, s", "States"]
    header += ["Samples in gap events", "In skips of seq", "Lost in silence"]
    print(table(header, [[str(cell) for cell in row] for row in rows]))
    sys.exit(any(row[-1] for row in rows))


if __name__ == "__main__":
    main()
