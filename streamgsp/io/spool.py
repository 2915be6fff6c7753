"""What a ring is to samples, for text: a file of JSON lines, with one writer."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec


class Spool:
    def __init__(self, path: Path) -> None:
        """A line that an earlier writer left unfinished is written over."""
        path.touch()
        self._path, self._unwritten = path, b""
        self._length = path.read_bytes().rfind(b"\n") + 1

    def append(self, items: Iterable[object]) -> bool:
        """False if the disk is full. The items are then kept for the next call."""
        self._unwritten += msgspec.json.Encoder().encode_lines(items)
        if self._unwritten:
            try:
                with self._path.open("r+b") as file:
                    file.seek(self._length)
                    file.write(self._unwritten)
                    file.truncate()
            except OSError:
                return False
            self._length, self._unwritten = self._length + len(self._unwritten), b""
        return True


def read_spool(path: Path, start: int = 0) -> Iterator[tuple[int, Any]]:
    """Each whole line from this byte on, after the position at which it ends."""
    if not path.exists():
        return
    with path.open("rb") as file:
        file.seek(start)
        for line in file:
            if line.endswith(b"\n"):
                start += len(line)
                yield start, msgspec.json.decode(line)
