"""The private folder and the shared memory of one run of the service."""

import os
import shutil
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path
from secrets import token_hex

from streamgsp.io.ring import SHARED_MEMORY

PREFIX = "streamgsp-"


class RunFolder:
    """Names hold the supervisor's process id, so that a later run can tell what is stale."""

    def __init__(self) -> None:
        _remove_stale()
        self._stem = f"{PREFIX}{os.getpid()}-{token_hex(2)}"
        self.path = Path(tempfile.mkdtemp(prefix=f"{self._stem}-"))
        self._numbers = count()

    def segment_name(self) -> str:
        return f"{self._stem}-{next(self._numbers)}"

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def _remove_stale() -> None:
    """Clear up after runs that were killed."""
    if os.name != "posix":  # where asking after a process would end it
        return
    for place in (Path(tempfile.gettempdir()), SHARED_MEMORY):
        for path in place.glob(f"{PREFIX}*-????-*"):
            with suppress(OSError, ValueError):
                try:
                    os.kill(int(path.name.split("-")[1]), 0)
                except ProcessLookupError:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
