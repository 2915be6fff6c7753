"""The case in force, its recording, and its notes."""

import logging
import time
from pathlib import Path

from msgspec.structs import replace

from streamgsp.config import Case, Config
from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io import lsl
from streamgsp.io.profile import profile_folder
from streamgsp.io.spool import Spool
from streamgsp_services.jobs import RecorderJob, Turn
from streamgsp_services.link import RECORDER, Note
from streamgsp_services.supervisor.child import Child
from streamgsp_services.supervisor.feed import FLOWING, Feed
from streamgsp_services.supervisor.hub import Hub
from streamgsp_services.supervisor.recording_file import RecordingFile
from streamgsp_services.supervisor.run_folder import RunFolder
from streamgsp_services.supervisor.source import Source

log = logging.getLogger(__name__)

RECORDER_HUNG_S = 20.0
"""A slow disk can take seconds to sync, and the rings hold a minute."""
TURN_S = 1.0
"""How long the workers get to say at which sample a turn began."""

_NOTES = Description("streamgsp-notes", "Markers", 0.0, (Channel("note"),), "string")


class Session:
    def __init__(self, config: Config, run: RunFolder, hub: Hub, feeds: dict[str, Feed]) -> None:
        self._config, self._run, self._hub, self._feeds = config, run, hub, feeds
        self.recorder: Child | None = None
        self._case, self._turn = config.case, Turn(profiles=_profiles(config, config.case))
        self._files: list[RecordingFile] = []
        self._current: RecordingFile | None = None
        self._cuts: dict[Source, int] = {}
        """Where each source stood when the turn changed."""
        self._turning: tuple[float, RecordingFile | None] | None = None
        """A deadline, and the file that ends where the new turn begins."""
        self._notes = run.new_source(_NOTES.name, _NOTES)
        self._note_spool = Spool(run.path / self._notes.key)
        if config.record.at_start:
            self.record(True)

    @property
    def recording(self) -> bool:
        return self._current is not None

    @property
    def busy(self) -> bool:
        """Whether a file is still to be finished, and can be."""
        return any(not file.report.get("error") for file in self._files)

    def turn_for(self, feed: Feed) -> Turn:
        return replace(self._turn, not_before=self._cuts.get(feed.source, 0))

    def record(self, on: bool) -> None:
        if on and not self._current:
            self._next_turn(self._new_file(self._case))
        elif self._current and not on:
            self._settle_turn()
            self._current.close({source: source.position for source in self._run.sources})
            self._current = None
            self._announce("recording", state="stopped")

    def new_case(self, case: Case) -> None:
        profiles = _profiles(self._config, case)
        file = self._new_file(case) if self._current else None
        self._case = case
        self._next_turn(file, case=self._turn.case + 1, profiles=profiles)
        self._announce("case", participant=case.participant, visit=case.visit)

    def note(self, text: str, at: float | None) -> Note:
        if at is None:  # a fast replay's present lies ahead of the clock
            stamps = (
                feed.status.get("time") for feed in self._feeds.values() if feed.state in FLOWING
            )
            at = max(lsl.clock(), min(filter(None, stamps), default=0))
        self._note_spool.append([(at, 0.0, [text])])
        self._announce("note", text=text, time=at)
        return {"time": at, "recorded": self.recording}

    def _new_file(self, case: Case) -> RecordingFile:
        return RecordingFile.create(self._turn.number + 1, self._config, case)

    def _next_turn(self, file: RecordingFile | None, **changes: object) -> None:
        self._settle_turn()
        self._turning = time.monotonic() + TURN_S, self._current
        self._cuts = {source: source.position for source in self._run.sources}
        number, self._current = self._turn.number + 1, file
        self._turn = replace(self._turn, number=number, file=number if file else 0, **changes)
        if file:
            self._files.append(file)
            self.recorder = self.recorder or Child("recorder", hung_after_s=RECORDER_HUNG_S).assign(
                RecorderJob(self._hub.address)
            )
            log.info("Recording to %s", file.path)
            self._announce("recording", state="started")

    def _settle_turn(self) -> None:
        """One file ends and the next begins exactly where each worker made the turn."""
        if not self._turning:
            return
        (_, ending), self._turning = self._turning, None
        cuts = self._cuts | {
            feed.source: feed.status["turn_index"]
            for feed in self._feeds.values()
            if feed.status.get("turn") == self._turn.number and feed.source in self._cuts
        }
        if ending:
            ending.close(cuts)
        if self._current:
            self._current.spans = {s: (cut, None) for s, cut in cuts.items() if not s.ended}
            self._current.done = {source.key for source in cuts if source.ended}

    def has_turned(self) -> bool:
        """Settle the turn, unless a worker has yet to say where it made it and still has time."""
        behind = (f.status and f.status["turn"] != self._turn.number for f in self._feeds.values())
        if self._turning and any(behind) and time.monotonic() < self._turning[0]:
            return False
        self._settle_turn()
        return True

    def tend(self) -> None:
        if self.recorder:
            self.recorder.tend()
        if not self.has_turned():
            return
        if self._current:
            self._current.include(self._run.sources)
        self._run.sweep({source.key for file in self._files for source in file.spans})
        if self.recorder:
            self._hub.send(RECORDER, "ping", files=[file.order() for file in self._files])

    def hear(self, reports: list[Note]) -> None:
        for report in reports:
            if file := next((f for f in self._files if f.number == report["number"]), None):
                self._hear_of(file, report)

    def _hear_of(self, file: RecordingFile, report: Note) -> None:
        error = report["error"]
        if error != file.report.get("error"):
            if error:
                log.critical("RECORDING FAILS: %s, in %s. Trying on.", error, file.path)
            else:
                log.warning("Recording again, to %s", file.path)
            self._announce("recording", state="failing" if error else "resumed", reason=error)
        if (lost := report.get("samples_lost", 0)) > file.report.get("samples_lost", 0):
            log.error("%d samples are missing from %s", lost, file.path)
            self._announce("recording", state="incomplete", samples_lost=lost)
        file.hear(report)
        if file.is_over:
            self._files.remove(file)
            log.info("Closed %s", file.path)

    def _announce(self, event: str, **fields: object) -> None:
        for feed in self._feeds.values():
            feed.announce(event, **fields)

    def describe(self) -> Note:
        file = self._current
        report = file.report if file else {}
        return {
            "participant": self._case.participant,
            "visit": self._case.visit,
            "folder": str(Path(self._config.record.folder).absolute()),
            "recording": file is not None,
            "file": file and str(file.path),
            "bytes": report.get("bytes", 0),
            "samples": report.get("samples", 0),
            "samples_lost": report.get("samples_lost", 0),
            "error": next(filter(None, (f.report.get("error") for f in self._files)), None),
            "unfinished": [str(f.path) for f in self._files if f is not file],
        }


def _profiles(config: Config, case: Case) -> str | None:
    if not case.load:
        return None
    folder = profile_folder(config.record.folder, case.participant).absolute()
    if not case.participant or not folder.is_dir():
        raise InputError(
            f"Nothing is saved of participant {case.participant!r} in {folder}. Check the code, "
            "or start the case without `load`."
        )
    return str(folder)
