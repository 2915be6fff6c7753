"""A stream's journal and models in the run folder, for the worker that comes after a crash."""

import os
from pathlib import Path

import msgspec

from streamgsp.io.wire import pack, unpack
from streamgsp.journal import Entry
from streamgsp.stages.base import Values


class Checkpoint:
    """The state file is replaced whole, and says how much of the journal goes with it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._state, self._journal = folder / "state", folder / "journal.jsonl"
        self.saved: Values | None = None
        if self._state.exists():
            self.saved = unpack(self._state.read_bytes())
        self._journal.touch()
        os.truncate(self._journal, self.saved["journal_bytes"] if self.saved else 0)

    def save(self, new_entries: list[Entry], **state: object) -> None:
        with self._journal.open("ab") as file:
            file.write(msgspec.json.Encoder().encode_lines(new_entries))
            state["journal_bytes"] = file.tell()
        unfinished = self._state.with_suffix(".part")
        unfinished.write_bytes(pack(state))
        unfinished.replace(self._state)

    def journal(self) -> list[Entry]:
        return msgspec.json.Decoder().decode_lines(self._journal.read_bytes())
