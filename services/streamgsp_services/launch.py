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
CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc then reuses the memory of large messages, where it would fault it in anew.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**26),
}


def run_child(role: str, orders: Connection, background: bool) -> None:
    """Import the role's module, wait for its job, and run its `main`."""
    follow_parent()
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


def follow_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides who stops, and when
    threading.Thread(target=_exit_with_parent, daemon=True).start()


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
