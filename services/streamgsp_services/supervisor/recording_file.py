"""One recording as the supervisor sees it: what belongs in it, and what the recorder reports."""

import platform
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Self

from streamgsp.config import Case, Config
from streamgsp.io import lsl, private
from streamgsp.io.xdf.recorded import FORMAT_VERSION
from streamgsp_services.link import Note
from streamgsp_services.recorder.orders import FileOrder, TrackOrder
from streamgsp_services.supervisor.source import Source

GIVE_UP_S = 120.0
"""How long a file that cannot be finished is tried again."""
LIBRARIES = ("streamgsp", "numpy", "scipy", "numba", "pylsl", "mne")


@dataclass
class RecordingFile:
    number: int
    path: Path
    about: Note
    spans: dict[Source, tuple[int, int | None]] = field(default_factory=dict)
    """From which position each source belongs in it, and up to which."""
    done: set[str] = field(default_factory=set)
    closed_at: float | None = None
    report: Note = field(default_factory=dict)

    @classmethod
    def create(cls, number: int, config: Config, case: Case) -> Self:
        folder = Path(config.record.folder).absolute()
        path = private.create(folder, [case.participant or "streamgsp", case.visit], ".xdf")
        about = {
            "format_version": FORMAT_VERSION,
            "participant": case.participant,
            "visit": case.visit,
            "lsl_time": lsl.clock(),
            "utc": datetime.now(UTC).isoformat(),
            "config": config.model_dump(exclude={"server", "record", "case"}),
            "versions": {"python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        }
        return cls(number, path, about)

    def include(self, sources: Iterable[Source]) -> None:
        """Those that are new to it belong in it from their first sample."""
        for source in sources:
            if source.key not in self.done:
                self.spans.setdefault(source, (source.first, None))

    def close(self, cuts: dict[Source, int]) -> None:
        self.include(cuts)
        self.spans = {s: (since, cuts.get(s, since)) for s, (since, _) in self.spans.items()}
        self.closed_at = time.monotonic()

    def hear(self, report: Note) -> None:
        self.report |= report
        self.done |= set(report["done"])
        self.spans = {s: span for s, span in self.spans.items() if s.key not in self.done}

    @property
    def is_over(self) -> bool:
        overdue = self.closed_at and time.monotonic() > self.closed_at + GIVE_UP_S
        return bool(self.report["closed"] or (self.report["error"] and overdue))

    def order(self) -> FileOrder:
        tracks = [
            TrackOrder(
                source.key,
                source.name,
                source.packed_description,
                source.ring.spec if source.ring else None,
                str(source.spool) if source.spool else None,
                since,
                source.position if until is None else until,
                source.ended,
            )
            for source, (since, until) in self.spans.items()
        ]
        closing = self.closed_at is not None
        return FileOrder(self.number, str(self.path), self.about, tracks, closing, lsl.clock())
