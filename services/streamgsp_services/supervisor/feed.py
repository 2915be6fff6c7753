"""One stream that the service has taken: its ring and its two workers."""

import logging
import time
from collections import deque
from dataclasses import replace
from typing import Any

from streamgsp.config import Config
from streamgsp.io.lsl import clock, is_local
from streamgsp_services.jobs import JOURNAL_FILE, ProcessingJob
from streamgsp_services.link import Note, processing_address
from streamgsp_services.selection import Choice
from streamgsp_services.supervisor.child import Child, stop
from streamgsp_services.supervisor.hub import Hub
from streamgsp_services.supervisor.run_folder import RunFolder

log = logging.getLogger(__name__)

STALLED_S = 1.0
BEHIND_S = 1.0
HUNG_S = 5.0
FLOWING = ("running", "behind")
RATE_WINDOW_S = 5.0
UNIX_TIME_S = 1e9
"""No two machines' LSL clocks, which count from their start, are this far apart."""


def new_worker() -> Child:
    return Child("processing", hung_after_s=HUNG_S)


class Feed:
    """It outlasts its sender: when one of the same name and host appears, `index` counts on."""

    def __init__(
        self,
        choice: Choice,
        config: Config,
        run: RunFolder,
        hub: Hub,
        worker: Child | None,
    ) -> None:
        self.choice, self.name = choice, choice.name
        self.address = processing_address(self.name)
        self.status: Note = {}
        self.state = "starting"
        self.reason: str | None = None
        self.worker: Child | None = None
        self.has_run = False
        self._config, self._run, self._hub = config, run, hub
        self._progress: deque[tuple[float, int]] = deque()
        self._grew_at: float | None = None
        self._ages: deque[float] = deque(maxlen=8)
        """Of the newest result, at the last reports. The least is the delay."""
        self._processed = 0
        self._clock_told = False
        self.source = run.new_source(self.name, choice.description)
        self._folder = run.path / f"{self.source.key}-models"
        self._start_worker(worker or new_worker(), last_stamp=None)
        self._acquire()

    def attach(self, choice: Choice) -> None:
        """Take samples from this sender from now on."""
        same_layout = all(
            getattr(self.choice.description, field) == getattr(choice.description, field)
            for field in ("channels", "rate", "dtype", "type")
        )
        if same_layout and self.worker:
            self.choice = choice
        else:
            old = self.source
            old.detach()
            self.source = self._run.new_source(self.name, choice.description, old.position)
            self.choice, ring = choice, old.ring
            self.stop_worker()
            assert ring
            self._processed = ring.cursor if ring.cursor > old.first else self._processed
            self._start_worker(new_worker(), ring.stamp_before(ring.written))
            old.end()
        self._acquire()

    def _acquire(self) -> None:
        self.source.acquire(self.choice.description)
        self._grew_at, self._clock_told = None, False
        self.state, self.reason = "starting", None
        log.info("%s: taking %s from %s", self.name, self.choice.kind, self.choice.description.host)

    def _start_worker(self, worker: Child, last_stamp: float | None) -> None:
        assert self.source.ring
        job = ProcessingJob(
            hub=self._hub.address,
            name=self.name,
            description=self.choice.description,
            entry=self.choice.entry.model_dump(exclude_unset=True),
            config=self._config.narrowed(self.choice.entry).model_dump(),
            ring=self.source.ring.spec,
            folder=str(self._folder),
            processed=self._processed,
            last_stamp=last_stamp,
        )
        self.source.spool = self._folder / JOURNAL_FILE
        self.worker = worker.assign(job, f"processing of {self.name}")

    def stop_worker(self) -> None:
        stop([self.worker] if self.worker else [])
        self.worker, self.status = None, {}

    def refuse(self, reason: str) -> None:
        """Its samples are still acquired, so that a recording has them."""
        log.error("Cannot use stream %r. %s", self.name, reason)
        self.stop_worker()
        self.state, self.reason = "refused", reason

    def hear(self, status: Note) -> None:
        self.status = status
        if status["time"] is not None:
            self._ages.append(clock() - status["time"])

    def announce(self, event: str, **fields: object) -> None:
        self._hub.send(self.address, "notice", event={"event": event, **fields})

    def tend(self) -> None:
        now, written = time.monotonic(), self.source.position
        if written > (self._progress[-1][1] if self._progress else 0):
            self._grew_at = now
        self._progress.append((now, written))
        while now - self._progress[0][0] > RATE_WINDOW_S:
            self._progress.popleft()
        if self.worker:
            self.worker.tend()
            self._enter(self._state_at(now, self.worker))
            self._check_clock()

    def _state_at(self, now: float, worker: Child) -> str:
        rate = self.status.get("rate", float("inf"))
        if not self.source.acquisition:
            return "lost"
        if self._grew_at is None or not self.status or not worker.answering:
            return "starting"
        if now - self._grew_at > STALLED_S + 2 / rate:
            return "stalled"
        return "behind" if self._backlog() > BEHIND_S * rate else "running"

    def _backlog(self) -> int:
        ring = self.source.ring
        return max(0, ring.written - ring.cursor) if ring and self.worker else 0

    def _enter(self, state: str) -> None:
        if state != self.state:
            self.state = state
            level = logging.INFO if state in ("running", "starting") else logging.WARNING
            log.log(level, "%s: %s", self.name, state)
            if state == "running" and not self.has_run:
                self.has_run = True
                for note in self.status["notes"]:
                    log.info("%s: %s", self.name, note)
            self.announce("state", state=state)

    def _check_clock(self) -> None:
        if self._clock_told or self.state != "running" or not self.source.ring:
            return
        self._clock_told, offset = True, self.source.ring.clock_offset
        if abs(offset) > (0 if is_local(self.choice.description) else UNIX_TIME_S):
            reason = (
                f"Its stamps are {abs(offset):.4g} s from the LSL clock, so `time` is mapped by "
                "their arrival. A recording keeps the original stamps."
            )
            self.announce("clock", offset=offset, reason=reason)

    def describe(self) -> dict[str, Any]:
        (began, first), (ended, last) = (
            self._progress[i] if self._progress else (0, 0) for i in (0, -1)
        )
        # The stamps of a fast replay lie in the future, and tell nothing of delay.
        delay = min(self._ages, default=-STALLED_S)
        return (
            replace(self.choice, reason=self.reason).describe()
            | {key: value for key, value in self.status.items() if not key.startswith("turn")}
            | {
                "state": self.state,
                "samples": self.source.position,
                "backlog": self._backlog(),
                "delay": delay if delay > -STALLED_S and self.state in FLOWING else None,
                "measured_rate": (last - first) / (ended - began) if ended > began else None,
            }
        )
