"""A stream's journal and models in the run folder, for the worker that comes after a crash."""

import os
from pathlib import Path

import msgspec

from streamgsp.io.wire import pack, unpack
from streamgsp.journal import Entry
from streamgsp.stages.base import Values


class Checkpoint:
    """The state goes to two files in turn, and a line of the journal names the one that is whole.

    They are overwritten in place: replacing a file makes some file systems wait for the disk.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._slots = folder / "state-0", folder / "state-1"
        self._journal = folder / "journal.jsonl"
        for path in (*self._slots, self._journal):
            path.touch()
        self._length = self._journal.read_bytes().rfind(b"\n") + 1
        os.truncate(self._journal, self._length)
        self._slot = 0
        self.saved: Values | None = None
        if lines := self._lines():
            self._slot = lines[-1]["slot"]
            self.saved = unpack(self._slots[self._slot].read_bytes()[: lines[-1]["size"]])

    def save(self, new_entries: list[Entry], **state: object) -> None:
        slot = 1 - self._slot
        with self._slots[slot].open("r+b") as file:
            size = file.write(pack(state))
        line = msgspec.json.encode({"slot": slot, "size": size, "entries": new_entries}) + b"\n"
        with self._journal.open("r+b") as file:
            file.seek(self._length)
            file.write(line)
        self._slot, self._length = slot, self._length + len(line)

    def journal(self) -> list[Entry]:
        return [entry for line in self._lines() for entry in line["entries"]]

    def _lines(self) -> list[Values]:
        return msgspec.json.Decoder().decode_lines(self._journal.read_bytes()[: self._length])
