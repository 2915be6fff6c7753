"""The journal: with the samples and their stamps, all that results depend on."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

type Entry = dict[str, Any]
"""Has `index`, the sample before which it happened, and `entry`, its kind."""


class Journal:
    """What happens in this run, and what is still to be repeated from an earlier one."""

    def __init__(self, earlier: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._script = deque(sorted(earlier, key=lambda entry: entry["index"]))

    def record(self, index: int, kind: str, **fields: Any) -> None:
        self.entries.append({"index": index, "entry": kind, **fields})

    def scripted(self, index: int) -> Iterator[Entry]:
        """Take the earlier run's entries up to this index."""
        while self._script and self._script[0]["index"] <= index:
            yield self._script.popleft()

    def next_scripted(self) -> float:
        return self._script[0]["index"] if self._script else float("inf")
