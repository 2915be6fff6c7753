"""One stream that the service has taken: its ring and its two workers."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.io.ring import Ring, RingSpec
from streamgsp_services.jobs import AcquisitionJob, ProcessingJob
from streamgsp_services.link import Note, processing_address
from streamgsp_services.selection import Choice
from streamgsp_services.supervisor.child import Child, stop
from streamgsp_services.supervisor.run_folder import RunFolder

log = logging.getLogger(__name__)

STALLED_S = 1.0
BEHIND_S = 1.0
HUNG_S = 5.0
RATE_WINDOW_S = 5.0


def new_worker() -> Child:
    return Child("processing", hung_after_s=HUNG_S)


class Feed:
    """It outlasts its sender: when one of the same name and host appears, `index` counts on."""

    def __init__(
        self,
        choice: Choice,
        config: Config,
        run: RunFolder,
        hub: str,
        send: Callable[..., None],
        worker: Child | None,
    ) -> None:
        self.choice, self.name = choice, choice.name
        self.address = processing_address(self.name)
        self.status: Note = {}
        self.state = "starting"
        self.reason: str | None = None
        self.acquisition: Child | None = None
        self.worker: Child | None = None
        self._config, self._run, self._hub, self._send = config, run, hub, send
        self._spare = worker
        self._ring: Ring | None = None
        self._written = 0
        self.has_run = False
        self._progress: deque[tuple[float, int]] = deque()
        self._grew_at: float | None = None
        self.attach(choice)

    @property
    def children(self) -> list[Child]:
        return [child for child in (self.acquisition, self.worker, self._spare) if child]

    def attach(self, choice: Choice) -> None:
        """Take samples from this sender from now on."""
        before, description = self.choice.description, choice.description
        self.choice = choice
        if self.acquisition:
            stop([self.acquisition])
        same_layout = all(
            getattr(before, field) == getattr(description, field)
            for field in ("channels", "rate", "dtype", "type")
        )
        try:
            ring = self._ring if self._ring and same_layout else self._new_ring()
        except InputError as error:
            self.refuse(str(error))
            return
        job = AcquisitionJob(description, ring.spec)
        self.acquisition = Child("acquisition").assign(job, f"acquisition of {self.name}")
        self._grew_at = None
        self.state, self.reason = "starting", None
        log.info("%s: taking %s from %s", self.name, choice.kind, description.host)

    def _new_ring(self) -> Ring:
        spare, self._spare = self._spare, None
        self.close()
        choice, self._spare = self.choice, spare
        spec = RingSpec.holding(choice.description, self._run.segment_name())
        self._ring = Ring(spec, first_index=self._written)
        job = ProcessingJob(
            hub=self._hub,
            name=self.name,
            description=choice.description,
            entry=choice.entry.model_dump(exclude_unset=True),
            config=self._config.narrowed(choice.entry).model_dump(),
            ring=spec,
            folder=str(self._run.path / spec.name),
        )
        self.worker = (spare or new_worker()).assign(job, f"processing of {self.name}")
        self._spare = None
        return self._ring

    def refuse(self, reason: str) -> None:
        log.error("Cannot use stream %r. %s", self.name, reason)
        self.close()
        self.state, self.reason = "refused", reason

    def close(self) -> None:
        stop(self.children)
        if self._ring:
            self._written = self._ring.written
            self._ring.close()
        self.acquisition = self.worker = self._spare = self._ring = None
        self.status = {}

    def tend(self) -> None:
        if not self._ring or not self.worker:
            return
        now, written = time.monotonic(), self._ring.written
        if written > self._written:
            self._written, self._grew_at = written, now
        self._progress.append((now, written))
        while now - self._progress[0][0] > RATE_WINDOW_S:
            self._progress.popleft()
        if self.acquisition and self.acquisition.finished:
            self.acquisition = None
        for child in self.children:
            child.tend()
        self._enter(self._state_at(now))

    def _state_at(self, now: float) -> str:
        assert self.worker
        rate = self.status.get("rate", float("inf"))
        if not self.acquisition:
            return "lost"
        if self._grew_at is None or not self.status or not self.worker.answering:
            return "starting"
        if now - self._grew_at > STALLED_S + 2 / rate:
            return "stalled"
        return "behind" if self._backlog() > BEHIND_S * rate else "running"

    def _backlog(self) -> int:
        return max(0, self._ring.written - self._ring.cursor(0)) if self._ring else 0

    def _enter(self, state: str) -> None:
        if state != self.state:
            self.state = state
            level = logging.INFO if state in ("running", "starting") else logging.WARNING
            log.log(level, "%s: %s", self.name, state)
            if state == "running" and not self.has_run:
                self.has_run = True
                for note in self.status["notes"]:
                    log.info("%s: %s", self.name, note)
            self._send(self.address, "notice", event={"event": "state", "state": state})

    def describe(self) -> dict[str, Any]:
        (began, first), (ended, last) = (
            self._progress[i] if self._progress else (0, 0) for i in (0, -1)
        )
        return (
            replace(self.choice, reason=self.reason).describe()
            | self.status
            | {
                "state": self.state,
                "samples": self._written,
                "backlog": self._backlog(),
                "measured_rate": (last - first) / (ended - began) if ended > began else None,
            }
        )
