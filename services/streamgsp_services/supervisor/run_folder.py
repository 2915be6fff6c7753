"""The private folder and the shared memory of one run of the service."""

import os
import shutil
import tempfile
from collections.abc import Container
from contextlib import suppress
from itertools import count
from pathlib import Path
from secrets import token_hex

from streamgsp.description import Description
from streamgsp.io.ring import SHARED_MEMORY
from streamgsp_services.supervisor.source import Source

PREFIX = "streamgsp-"


class RunFolder:
    """Names hold the supervisor's process id, so that a later run can tell what is stale."""

    def __init__(self) -> None:
        _remove_stale()
        self._stem = f"{PREFIX}{os.getpid()}-{token_hex(2)}"
        self.path = Path(tempfile.mkdtemp(prefix=f"{self._stem}-"))
        self._numbers = count()
        self.sources: list[Source] = []

    def new_source(self, name: str, description: Description, first: int = 0) -> Source:
        source = Source(f"{self._stem}-{next(self._numbers)}", name, description, self.path, first)
        self.sources.append(source)
        return source

    def sweep(self, needed: Container[str] = ()) -> None:
        """Free the sources that have ended, unless they are still being recorded."""
        for source in [s for s in self.sources if s.ended and s.key not in needed]:
            self.sources.remove(source)
            if source.ring:
                source.ring.close()

    def remove(self) -> None:
        for source in self.sources:
            source.end()
        self.sweep()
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
