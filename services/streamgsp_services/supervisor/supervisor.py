"""The supervisor's loop."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import replace

from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp_services.jobs import ApiJob, SimulatorJob, SlowLaneJob
from streamgsp_services.link import API, SLOW_LANE, Note
from streamgsp_services.selection import NOTHING_FOUND, Choice, as_twin, choose
from streamgsp_services.supervisor.child import Child, stop
from streamgsp_services.supervisor.discovery import Discovery
from streamgsp_services.supervisor.feed import HUNG_S, Feed, new_worker
from streamgsp_services.supervisor.hub import Hub
from streamgsp_services.supervisor.run_folder import RunFolder

log = logging.getLogger(__name__)

TICK_S = 0.25
PATIENCE_S = 5.0
"""After this long without a stream, the log says what to check."""
SLOW_LANE_HUNG_S = 120.0
CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc then reuses the memory of large messages, where it would fault it in anew.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}


def _stop_signals() -> list[signal.Signals]:
    """A terminal that closes is one too, unless under nohup."""
    if sys.platform == "win32" or signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        return [signal.SIGINT, signal.SIGTERM]
    return [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


class Supervisor:
    def __init__(
        self,
        config: Config,
        on_ready: Callable[[int, int], None],
        simulator: SimulatorJob | None = None,
    ) -> None:
        """`on_ready` is given the HTTP and ZeroMQ ports, once they are open."""
        self._config, self._on_ready, self._simulator = config, on_ready, simulator
        self._feeds: dict[str, Feed] = {}
        self._others: list[Choice] = []
        self._explained: set[tuple[str, str | None]] = set()
        self._services: dict[bytes, Child] = {}
        self._spare: Child | None = None
        self._results_port = 0
        self._stopping = False

    def run(self) -> None:
        """Serve until Ctrl-C or a request to terminate, and leave nothing behind."""
        for stop_signal in _stop_signals():
            signal.signal(stop_signal, lambda *_: setattr(self, "_stopping", True))
        os.environ.update(CHILD_ENVIRONMENT)
        self._run, self._hub = RunFolder(), Hub()
        try:
            self._start()
            self._serve()
        finally:
            stop(self._children())
            for feed in self._feeds.values():
                feed.close()
            self._hub.close()
            self._run.remove()

    def _start(self) -> None:
        hub, server = self._hub.address, self._config.server
        self._discovery = Discovery()
        self._spare = new_worker()  # its imports take longest, so they overlap the search
        if self._simulator:
            self._services[b"simulator"] = Child("simulator").assign(self._simulator)
        api = ApiJob(hub, server.model_dump())
        self._services[API] = Child("api", hung_after_s=HUNG_S).assign(api)
        slow_lane = Child("slow_lane", hung_after_s=SLOW_LANE_HUNG_S)
        self._services[SLOW_LANE] = slow_lane.assign(SlowLaneJob(hub))

    def _serve(self) -> None:
        next_tick = time.monotonic()
        advise_at = next_tick + PATIENCE_S
        while not self._stopping:
            if message := self._hub.receive(next_tick - time.monotonic()):
                self._handle(*message)
            if (now := time.monotonic()) < next_tick:
                continue
            if now > next_tick + 1:  # this process was not listening, or the machine slept
                for child in self._children():
                    child.excuse()
            next_tick = now + TICK_S
            self._tick()
            if now > advise_at:
                advise_at = float("inf")
                self._advise()

    def _children(self) -> list[Child]:
        workers = [child for feed in self._feeds.values() for child in feed.children]
        return [*self._services.values(), *workers, *filter(None, [self._spare])]

    def _tick(self) -> None:
        for child in self._services.values():
            child.tend()
        if self._spare and not self._spare.process.is_alive():
            self._spare = None
        for feed in self._feeds.values():
            had_source = feed.acquisition is not None
            feed.tend()
            if had_source and feed.state == "lost":
                self._discovery.lost(feed.choice.description.uid)
        self._adopt()
        for address in (API, SLOW_LANE, *(feed.address for feed in self._feeds.values())):
            self._ping(address)

    def _ping(self, address: bytes) -> None:
        self._hub.send(address, "ping", results_port=self._results_port)

    def _adopt(self) -> None:
        descriptions = self._discovery.streams()
        in_reach = {description.uid for description in descriptions}
        # A sender that was refused and has gone is no longer a problem.
        self._feeds = {
            name: feed
            for name, feed in self._feeds.items()
            if feed.state != "refused" or feed.has_run or feed.choice.description.uid in in_reach
        }
        in_use = {
            feed.choice.description.uid for feed in self._feeds.values() if feed.state != "lost"
        }
        self._others = []
        for choice in choose((d for d in descriptions if d.uid not in in_use), self._config):
            feed = self._feeds.get(choice.name)
            if choice.action != "take":
                self._leave(choice)
            elif feed is None:
                self._feeds[choice.name] = Feed(
                    choice, self._config, self._run, self._hub.address, self._hub.send, self._spare
                )
                self._spare = None
            elif feed.state in ("running", "behind") or (
                feed.state != "lost" and feed.choice.description.uid in in_reach
            ):
                self._leave(as_twin(choice))
            elif choice.description.host != feed.choice.description.host:
                host = feed.choice.description.host
                reason = f"The stream of this name came from {host!r}. Restart to change over."
                self._leave(replace(choice, action="refuse", reason=reason))
            else:
                feed.attach(choice)

    def _leave(self, choice: Choice) -> None:
        self._others.append(choice)
        if (key := (choice.name, choice.reason)) not in self._explained:
            self._explained.add(key)
            if choice.action == "refuse":
                log.error("Cannot use stream %r. %s", choice.name, choice.reason)
            elif choice.kind != "events":
                log.info("Leaving stream %r alone. %s", choice.name, choice.reason)

    def _advise(self) -> None:
        seen = [feed.choice for feed in self._feeds.values()] + self._others
        for entry in self._config.streams:
            if not any(entry.selects(choice.description) for choice in seen):
                wanted = entry.model_dump(include={"name", "host", "source_id"}, exclude_none=True)
                which = "".join(f" with {key} {value!r}" for key, value in wanted.items())
                log.warning("Still waiting for a stream%s. See `streamgsp streams`.", which)
        if not seen:
            log.warning("No LSL stream is in reach yet. %s", NOTHING_FOUND)

    def _handle(self, sender: bytes, note: Note) -> None:
        feed = next((feed for feed in self._feeds.values() if feed.address == sender), None)
        if child := (feed.worker if feed else self._services.get(sender)):
            child.heard()
        match note["op"]:
            case "hello" if sender == SLOW_LANE:
                self._hub.resend_fits()
            case "hello":
                self._ping(sender)
            case "listening":
                self._api_is_up(note)
            case "failed" if not self._results_port:
                raise InputError(note["reason"])
            case "failed":
                log.error("%s", note["reason"])
            case "status" if feed and feed.worker:
                feed.status = note["status"]
            case "refused" if feed:
                feed.refuse(note["reason"])
            case "overview":
                self._hub.send(sender, "reply", id=note["id"], result=self._overview())

    def _api_is_up(self, note: Note) -> None:
        ports = {"port": note["port"], "zmq_port": note["zmq_port"]}  # a successor keeps them
        self._services[API].revise(
            ApiJob(self._hub.address, self._config.server.model_dump() | ports)
        )
        if not self._results_port:
            self._on_ready(note["port"], note["zmq_port"])
        self._results_port = note["results_port"]
        for feed in self._feeds.values():
            self._ping(feed.address)

    def _overview(self) -> Note:
        feeds = [feed.describe() for feed in self._feeds.values()]
        return {
            "streams": feeds + [choice.describe() for choice in self._others],
            "processes": [child.describe() for child in self._children()],
        }
