"""The supervisor's overview, as a verdict on health and as Prometheus metrics."""

from collections.abc import Iterator
from typing import Any

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

type Overview = dict[str, Any]

COUNTERS = {
    "samples": "Samples received",
    "samples_lost": "Samples missing in gaps",
    "gaps": "Gaps",
    "windows_skipped": "Windows that the slow lane had no time for",
    "messages_dropped": "Messages that the API did not take in time",
}
GAUGES = {
    "measured_rate": "Samples a second, over the last five seconds",
    "backlog": "Samples received and not yet processed",
    "coverage": "Share of the sensors that are measured",
    "model": "Number of the current graph and filter",
}


def problems(overview: Overview) -> list[str]:
    """Why the service is not healthy. Waiting for a first stream is no problem."""
    found = [
        f"Stream {stream['name']!r} is {stream['state']}. {stream['reason'] or ''}".strip()
        for stream in overview["streams"]
        if stream["state"] not in ("running", "listed", "recorded")
    ]
    found += [f"Process {p['process']!r} is down." for p in overview["processes"] if not p["alive"]]
    session = overview["session"]
    if session["error"]:
        found.append(f"Recording fails: {session['error']}.")
    if session["samples_lost"]:
        found.append(f"{session['samples_lost']} samples are missing from the recording.")
    return found


class _Snapshot(Collector):
    def __init__(self, overview: Overview, clients: int) -> None:
        self._overview, self._clients = overview, clients

    def collect(self) -> Iterator[Metric]:
        streams = [stream for stream in self._overview["streams"] if "samples" in stream]
        for family, keys in ((CounterMetricFamily, COUNTERS), (GaugeMetricFamily, GAUGES)):
            for key, meaning in keys.items():
                metric = family(f"streamgsp_{key}", meaning, labels=["stream"])
                for stream in streams:
                    if stream.get(key) is not None:
                        metric.add_metric([stream["name"]], stream[key])
                yield metric
        up = GaugeMetricFamily("streamgsp_stream_up", "1 while it is running", labels=["stream"])
        for stream in streams:
            up.add_metric([stream["name"]], stream["state"] == "running")
        yield up
        restarts = CounterMetricFamily("streamgsp_restarts", "Restarts", labels=["process"])
        for process in self._overview["processes"]:
            restarts.add_metric([process["process"]], process["restarts"])
        yield restarts
        session = self._overview["session"]
        working = session["recording"] and not session["error"]
        yield GaugeMetricFamily("streamgsp_recording", "1 while it is being written", working)
        yield GaugeMetricFamily("streamgsp_recording_bytes", "The file's size", session["bytes"])
        yield GaugeMetricFamily("streamgsp_websocket_clients", "Open WebSockets", self._clients)


def metrics(overview: Overview, clients: int) -> bytes:
    return generate_latest(_Snapshot(overview, clients))
