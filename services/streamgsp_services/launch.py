"""The first thing that every child process runs."""

import multiprocessing
import os
import signal
import sys
import threading
from importlib import import_module
from multiprocessing.connection import Connection

import msgspec

from streamgsp_services.logs import start_logging

WINDOWS_IDLE_PRIORITY = 0x40


def run_child(role: str, orders: Connection, background: bool) -> None:
    """Import the role's module, wait for its job, and run its `main`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the supervisor decides who stops, and when
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    if background:
        _lower_priority()
    start_logging()
    main = import_module(f"streamgsp_services.{role}").main
    try:
        job = msgspec.json.decode(orders.recv_bytes(), type=main.__annotations__["job"])
    except EOFError:
        return
    main(job)
    os._exit(0)  # liblsl's and libzmq's threads can hold up a tidy exit


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)


def _lower_priority() -> None:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.windll.kernel32
        kernel.SetPriorityClass(ctypes.c_void_p(-1), WINDOWS_IDLE_PRIORITY)
    else:
        os.nice(10)
