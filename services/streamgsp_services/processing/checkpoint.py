"""A stream's journal and models in the run folder, for the worker that comes after a crash."""

from contextlib import suppress
from pathlib import Path

from streamgsp.io.spool import Spool, read_spool
from streamgsp.io.wire import pack, unpack
from streamgsp.pipeline.journal import Entry
from streamgsp.stages.base import Values
from streamgsp_services.jobs import JOURNAL_FILE


class Checkpoint:
    """The state goes to two files in turn, and a line of the journal names the one that is whole.

    They are overwritten in place: replacing a file makes some file systems wait for the disk.
    """

    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._slots = folder / "state-0", folder / "state-1"
        self._path = folder / JOURNAL_FILE
        self._spool = Spool(self._path)
        for path in self._slots:
            path.touch()
        self._whole, self._journalled = {"slot": 0, "size": 0}, True
        for _, line in read_spool(self._path):
            self._whole = {"slot": line["slot"], "size": line["size"]}
        content = self._slots[self._whole["slot"]].read_bytes()[: self._whole["size"]]
        self.saved: Values | None = unpack(content) if content else None

    def save(self, entries: list[Entry], tags: Values, state: Values) -> None:
        """On a full disk the entries wait, the state stays as it was, and processing goes on."""
        slot = 1 - self._whole["slot"]
        if self._journalled:  # otherwise the other file is still the one that is named
            with suppress(OSError):
                with self._slots[slot].open("r+b") as file:
                    size = file.write(pack(state))
                self._whole = {"slot": slot, "size": size}
        self._journalled = self._spool.append([self._whole | tags | {"entries": entries}])

    def journal(self, **tags: object) -> list[Entry]:
        lines = (line for _, line in read_spool(self._path) if tags.items() <= line.items())
        return [entry for line in lines for entry in line["entries"]]
