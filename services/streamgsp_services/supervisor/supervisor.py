"""The supervisor's loop."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from streamgsp.config import Case, Config
from streamgsp.errors import InputError
from streamgsp_services.jobs import ApiJob, SimulatorJob, SlowLaneJob
from streamgsp_services.launch import CHILD_ENVIRONMENT
from streamgsp_services.link import API, RECORDER, SLOW_LANE, Note
from streamgsp_services.supervisor.child import Child, stop
from streamgsp_services.supervisor.feed import HUNG_S, Feed
from streamgsp_services.supervisor.hub import Hub
from streamgsp_services.supervisor.roster import Roster
from streamgsp_services.supervisor.run_folder import RunFolder
from streamgsp_services.supervisor.session import Session

log = logging.getLogger(__name__)

TICK_S = 0.25
PATIENCE_S = 5.0
"""After this long without a stream, the log says what to check."""
SLOW_LANE_HUNG_S = 120.0
FINISH_S = 5.0
"""How long a stop waits for the recorder, which may be restarting. It needs milliseconds."""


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
        self._services: dict[bytes, Child] = {}
        self._results_port = 0
        self._stopping = False
        self._unanswered: list[int] = []
        """Requests that changed the turn. What is sent after the reply must belong to the new."""

    def run(self) -> None:
        """Serve until Ctrl-C or a request to terminate, and leave nothing behind."""
        for stop_signal in _stop_signals():
            signal.signal(stop_signal, lambda *_: setattr(self, "_stopping", True))
        os.environ.update(CHILD_ENVIRONMENT)
        self._run, self._hub = RunFolder(), Hub()
        with ExitStack() as cleanup:
            cleanup.callback(self._run.remove)
            cleanup.callback(self._hub.close)
            self._roster = Roster(self._config, self._run, self._hub)
            cleanup.callback(lambda: stop([*self._roster.workers, *self._services.values()]))
            self._session = Session(self._config, self._run, self._hub, self._roster.feeds)
            cleanup.callback(self._finish_recording)
            self._start()
            self._serve()

    def _finish_recording(self) -> None:
        session, deadline = self._session, time.monotonic() + FINISH_S
        stop(self._acquisitions())
        session.record(False)
        session.tend()
        while session.busy and time.monotonic() < deadline:
            if not (message := self._hub.receive(0.05)):
                session.tend()
            elif message[1]["op"] == "recorded":
                self._handle(*message)
        stop([session.recorder] if session.recorder else [])

    def _start(self) -> None:
        hub, server = self._hub.address, self._config.server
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
            while self._unanswered and self._session.has_turned():
                self._hub.send(
                    API, "reply", id=self._unanswered.pop(), result=self._session.describe()
                )
            if (now := time.monotonic()) < next_tick:
                continue
            if now > next_tick + 1:  # this process was not listening, or the machine slept
                for child in self._children():
                    child.excuse()
            next_tick = now + TICK_S
            self._tick()
            if now > advise_at:
                advise_at = float("inf")
                self._roster.advise()

    def _acquisitions(self) -> list[Child]:
        return [source.acquisition for source in self._run.sources if source.acquisition]

    def _children(self) -> list[Child]:
        recorder = filter(None, [self._session.recorder])
        return [*self._services.values(), *self._acquisitions(), *self._roster.workers, *recorder]

    def _tick(self) -> None:
        for address, child in self._services.items():
            child.tend()
            self._hub.send(address, "ping")
        self._roster.tend(self._session.recording)
        self._session.tend()
        self._ping_workers()

    def _ping(self, feed: Feed) -> None:
        turn = self._session.turn_for(feed)
        self._hub.send(feed.address, "ping", results_port=self._results_port, turn=turn)

    def _ping_workers(self) -> None:
        for feed in self._roster.feeds.values():
            self._ping(feed)

    def _handle(self, sender: bytes, note: Note) -> None:
        feed = next((f for f in self._roster.feeds.values() if f.address == sender), None)
        children = self._services | {RECORDER: self._session.recorder}
        if child := (feed.worker if feed else children.get(sender)):
            child.heard()
        match note["op"]:
            case "hello" if sender == SLOW_LANE:
                self._hub.resend_fits()
            case "hello" if feed:
                self._ping(feed)
            case "recorded":
                self._session.hear(note["files"])
            case "listening":
                self._api_is_up(note)
            case "failed" if not self._results_port:
                raise InputError(note["reason"])
            case "failed":
                log.error("%s", note["reason"])
            case "status" if feed and feed.worker:
                feed.hear(note["status"])
            case "refused" if feed:
                feed.refuse(note["reason"])
            case _ if sender == API and "id" in note:
                try:
                    self._answer(note)
                except InputError as error:
                    self._hub.send(API, "reply", id=note["id"], error=str(error))

    def _answer(self, note: Note) -> None:
        reply = partial(self._hub.send, API, "reply", id=note["id"])
        match note["op"]:
            case "overview":
                return reply(result=self._overview())
            case "note":
                return reply(result=self._session.note(note["text"], note["time"]))
            case "record":
                self._session.record(note["on"])
            case "case":
                self._session.new_case(Case(**note["case"]))
        self._unanswered.append(note["id"])
        return self._ping_workers()

    def _overview(self) -> Note:
        return {
            "streams": self._roster.describe(),
            "processes": [child.describe() for child in self._children()],
            "session": self._session.describe(),
        }

    def _api_is_up(self, note: Note) -> None:
        ports = {"port": note["port"], "zmq_port": note["zmq_port"]}  # a successor keeps them
        self._services[API].revise(
            ApiJob(self._hub.address, self._config.server.model_dump() | ports)
        )
        if not self._results_port:
            self._on_ready(note["port"], note["zmq_port"])
        self._results_port = note["results_port"]
        self._ping_workers()
