"""Where one sender's samples are buffered, and the worker that puts them there."""

from contextlib import suppress
from pathlib import Path

from streamgsp.description import Description
from streamgsp.io.ring import Ring, RingSpec
from streamgsp.io.wire import pack
from streamgsp_services.jobs import AcquisitionJob
from streamgsp_services.supervisor.child import Child, stop


class Source:
    """A ring for numbers, or a spool for text. It outlives its end until it is all recorded."""

    def __init__(
        self, key: str, name: str, description: Description, folder: Path, first: int
    ) -> None:
        self.key, self.name, self.first = key, name, first
        self.packed_description = pack(description)
        self.acquisition: Child | None = None
        self.ended = False
        self.ring: Ring | None = None
        self.spool: Path | None = folder / key
        """Of its samples, if they are text. Otherwise of its journal, if it is processed."""
        if description.dtype != "string":
            self.ring = Ring(RingSpec.holding(description, key), first_index=first)
            self.spool = None

    @property
    def position(self) -> int:
        if self.ring:
            return self.ring.written
        with suppress(OSError):
            return self.spool.stat().st_size if self.spool else 0
        return 0

    def acquire(self, description: Description) -> None:
        self.detach()
        job = AcquisitionJob(description, self.ring.spec if self.ring else str(self.spool))
        self.acquisition = Child("acquisition").assign(job, f"acquisition of {self.name}")

    def tend(self) -> None:
        """`acquisition` becomes None once the sender is lost."""
        if self.acquisition and self.acquisition.finished:
            self.acquisition = None
        if self.acquisition:
            self.acquisition.tend()

    def detach(self) -> None:
        stop([self.acquisition] if self.acquisition else [])
        self.acquisition = None

    def end(self) -> None:
        self.detach()
        self.ended = True
