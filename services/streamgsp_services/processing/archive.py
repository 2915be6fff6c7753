"""The case's events and window results so far, for a client that comes late or reloads."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from streamgsp.io.spool import Spool
from streamgsp.stages.context import Message

PAGE_BYTES = 2**18
"""The worker reads a page between two samples, so it must be quick."""
TOO_LARGE = ("graph", "connectivity")
"""Topics that have no history: writing their matrices would hold up a sample."""


class Archive:
    """A file of JSON lines for each topic. A new case removes those of the last."""

    def __init__(self, folder: Path) -> None:
        self._root = self._folder = folder
        self._spools: dict[str, Spool] = {}
        self.waiting: list[Message] = []

    def open_case(self, case: int | None) -> None:
        if case is None or self._folder == self._root / f"case-{case}":
            return
        self._folder, self._spools = self._root / f"case-{case}", {}
        for folder in self._root.glob("case-*"):
            if folder != self._folder:
                shutil.rmtree(folder)
                self.waiting.clear()

    def write(self) -> None:
        """A full disk costs the history, and nothing else."""
        for message in self.waiting:
            with suppress(OSError):
                self._spool(message["topic"]).append([_shortened(message)])
        self.waiting.clear()

    def _spool(self, topic: str) -> Spool:
        if topic not in self._spools:
            self._folder.mkdir(exist_ok=True)
            self._spools[topic] = Spool(self._folder / topic)
        return self._spools[topic]

    def page(self, topic: str, after: int) -> dict[str, Any]:
        """Whole lines from this byte on."""
        with suppress(FileNotFoundError), (self._folder / topic).open("rb") as file:
            if after:  # a cursor of an earlier case may point into a line
                file.seek(after - 1)
                file.readline()
            start, lines = file.tell(), file.read(PAGE_BYTES) + file.readline()
            lines = lines[: lines.rfind(b"\n") + 1]
            return {"lines": lines, "next": start + len(lines), "more": bool(file.read(1))}
        return {"lines": b"", "next": 0, "more": False}


def _shortened(value: Any) -> Any:
    """Arrays keep five digits, which makes a long case a third of the size."""
    if isinstance(value, dict):
        return {key: _shortened(item) for key, item in value.items()}
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if value.dtype.kind != "f" or not value.ndim:
        return value.tolist()
    short = [float(f"{number:.5g}") for number in value.ravel().tolist()]
    return np.reshape(short, value.shape).tolist()
