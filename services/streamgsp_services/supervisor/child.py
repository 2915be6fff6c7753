"""One child process, restarted with back-off when it dies or hangs."""

import logging
import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection

import msgspec

from streamgsp_services.launch import run_child

log = logging.getLogger(__name__)

BACK_OFF_S = (0, 0, 0.5, 1, 2, 5, 10)
STEADY_S = 3.0
"""A child that worked this long did not die of starting."""


class Child:
    """It starts importing at once, and working when it is given its job."""

    def __init__(self, role: str, *, hung_after_s: float = float("inf")) -> None:
        self.role = self.title = role
        self.restarts = 0
        self._hung_after_s = hung_after_s
        self._job: bytes | None = None
        self._failures = 0
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        theirs, self._orders = context.Pipe(duplex=False)
        arguments = (self.role, theirs, self.role == "slow_lane")
        self.process = context.Process(target=run_child, args=arguments, daemon=True)
        with _interrupts_held():
            self.process.start()
        theirs.close()
        self._started = time.monotonic()
        self._heard: float | None = None
        self._restart_at: float | None = None

    def assign(self, job: msgspec.Struct, title: str | None = None) -> Child:
        self._job, self.title = msgspec.json.encode(job), title or self.role
        self._send_job()
        return self

    def revise(self, job: msgspec.Struct) -> None:
        """The job for its successors."""
        self._job = msgspec.json.encode(job)

    def _send_job(self) -> None:
        # A long job outgrows the pipe, and the child reads only after its imports.
        if self._job:
            threading.Thread(target=_send, args=(self._orders, self._job), daemon=True).start()

    def heard(self) -> None:
        self._heard = time.monotonic()

    def excuse(self) -> None:
        """Its silence so far was not its fault."""
        self._heard = self._heard and time.monotonic()

    @property
    def answering(self) -> bool:
        return self._heard is not None and self.process.is_alive()

    @property
    def finished(self) -> bool:
        """Whether it came to its own end, and is not to be restarted."""
        return self.process.exitcode == 0

    def tend(self) -> None:
        now = time.monotonic()
        if self.process.is_alive():
            if self._heard is not None and now - self._heard > self._hung_after_s:
                log.error("Process %r does not answer. Ending it.", self.title)
                self.process.kill()
                self.process.join(1)
            else:
                return
        if self._restart_at is None:
            self._failures = 0 if now - self._started > STEADY_S else self._failures + 1
            code = self.process.exitcode or 0
            waits = BACK_OFF_S[:3] if code < 0 else BACK_OFF_S  # a kill is not its own failure
            self._restart_at = now + waits[min(self._failures, len(waits) - 1)]
            log.error("Process %r ended with status %s. Restarting it.", self.title, code)
        if now >= self._restart_at:
            self.restarts += 1
            self._start()
            self._send_job()

    def describe(self) -> dict[str, object]:
        return {
            "process": self.title,
            "role": self.role,
            "pid": self.process.pid,
            "alive": self.process.is_alive(),
            "restarts": self.restarts,
        }


def stop(children: list[Child], grace_s: float = 0.7) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + grace_s
    for child in children:
        child.process.join(max(0, deadline - time.monotonic()))
        child.process.kill()
        child.process.join()


def _send(orders: Connection, job: bytes) -> None:
    with orders, suppress(OSError):  # a child that died unread is restarted anyway
        orders.send_bytes(job)


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A child inherits the mask, so Ctrl-C cannot strike it before it has ignored the signal."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
    try:
        resource_tracker.ensure_running()  # it must outlive a hang-up, and would unblock SIGINT
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
