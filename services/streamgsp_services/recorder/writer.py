"""Keeps one XDF file up with its order.

All that it knows it can read back from the file, so a recorder that is killed at any moment
has a successor that writes each sample exactly once.
"""

import errno
import os
import time
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from streamgsp.description import Channel, Description
from streamgsp.io.ring import Ring
from streamgsp.io.spool import read_spool
from streamgsp.io.xdf import encode
from streamgsp.io.xdf.recorded import JOURNAL_TYPE, RecordedFile
from streamgsp_services.recorder.orders import FileOrder, TrackOrder

SYNC_EVERY_S = 0.7
OFFSET_EVERY_S = 5.0

_JOURNAL = Description("streamgsp-journal", JOURNAL_TYPE, 0.0, (Channel("entry"),), "string")
_JOURNAL_KEY = "journal"


@dataclass
class _Track:
    id: int
    description: Description
    index: int
    """Of the next sample in its ring."""
    count: int = 0
    first_stamp: float = 0.0
    last_stamp: float = 0.0
    lines: int = 0
    """Taken from its spool."""
    place: tuple[int, int] = (0, 0)
    """A position in its spool, and how many of its lines come before that."""
    offset_at: float = -OFFSET_EVERY_S
    lost: int = 0
    has_footer: bool = False

    def took(self, stamps: Any) -> None:
        self.first_stamp = self.first_stamp if self.count else float(stamps[0])
        self.count, self.last_stamp = self.count + len(stamps), float(stamps[-1])


class Writer:
    def __init__(self, path: str) -> None:
        found = RecordedFile(path)
        self._path, self._length = found.path, found.length
        self._tracks = _tracks_in(found)
        self._file = self._path.open("r+b", buffering=0)
        self._file.truncate(self._length)
        self._rings: dict[str, Ring] = {}
        self._synced_at = self._boundary_at = 0.0

    def write(self, order: FileOrder) -> dict[str, Any]:
        """Append all that is new, or nothing. Returns a report."""
        tracks = {key: copy(track) for key, track in self._tracks.items()}
        batch = _Batch(tracks, order)
        if not self._length:
            about = msgspec.json.encode(order.about).decode()
            batch.add(encode.file_header({"datetime": order.about["utc"], "streamgsp": about}))
        for wanted in order.tracks:
            if wanted.ring and wanted.key not in self._rings:
                self._rings[wanted.key] = Ring(wanted.ring)
            batch.catch_up(wanted, self._rings.get(wanted.key))
        if order.closing:
            for track in tracks.values():
                batch.finish(track)
        if (now := time.monotonic()) > self._boundary_at:
            self._boundary_at = now + 10
            batch.add(encode.BOUNDARY)
        self._append(batch.content, sync=order.closing or now > self._synced_at + SYNC_EVERY_S)
        self._tracks = tracks
        for key in self._rings.keys() - {wanted.key for wanted in order.tracks}:
            self._rings.pop(key).close()
        return {
            "bytes": self._length,
            "samples": sum(t.count for t in tracks.values() if t.description.dtype != "string"),
            "samples_lost": sum(track.lost for track in tracks.values()),
            "done": [wanted.key for wanted in order.tracks if wanted.ended],
            "closed": order.closing,
        }

    def _append(self, content: bytearray, sync: bool) -> None:
        descriptor = self._file.fileno()
        if not os.fstat(descriptor).st_nlink:
            raise OSError(errno.ENOENT, "The file was deleted")
        try:
            self._file.seek(self._length)
            written = 0
            while written < len(content):
                written += self._file.write(memoryview(content)[written:])
            if sync:
                os.fsync(descriptor)
                self._synced_at = time.monotonic()
        except OSError:
            self._file.truncate(self._length)  # so that the file ends with a whole chunk
            raise
        self._length += len(content)

    def close(self) -> None:
        self._file.close()
        for ring in self._rings.values():
            ring.close()


class _Batch:
    """The chunks of one write, and the tracks as they will be after it."""

    def __init__(self, tracks: dict[str, _Track], order: FileOrder) -> None:
        self.content = bytearray()
        self.add = self.content.extend
        self._tracks, self._order = tracks, order
        self._now = order.now

    def catch_up(self, wanted: TrackOrder, ring: Ring | None) -> None:
        if wanted.key not in self._tracks:
            description = msgspec.msgpack.decode(wanted.description, type=Description)
            self._open(wanted.key, wanted.name, description, wanted.since if ring else 0)
        track = self._tracks[wanted.key]
        if track.has_footer:
            return
        if ring:
            self._log(wanted, [entry for line in self._new_lines(wanted, track) for entry in line])
            self._copy_samples(wanted, track, ring)
        elif events := self._new_lines(wanted, track):
            self.add(encode.text_samples(track.id, [(event[0], event[2]) for event in events]))
            track.took([event[0] for event in events])
            self.add(encode.clock_offset(track.id, track.last_stamp, events[-1][1]))
        if wanted.ended:
            self.finish(track)

    def finish(self, track: _Track) -> None:
        if not track.has_footer:
            track.has_footer = True
            self.add(
                encode.stream_footer(track.id, track.first_stamp, track.last_stamp, track.count)
            )

    def _open(self, key: str, name: str, description: Description, index: int) -> None:
        track = self._tracks[key] = _Track(len(self._tracks) + 1, description, index)
        own = msgspec.json.encode({"key": key, "name": name, "first_index": index}).decode()
        self.add(encode.stream_header(track.id, description, {"streamgsp": own}))

    def _new_lines(self, wanted: TrackOrder, track: _Track) -> list[Any]:
        """A text stream's events, or the entries of each line of a journal."""
        if not wanted.spool:
            return []
        lines, (position, passed) = [], track.place
        for end, line in read_spool(Path(wanted.spool), position):
            if wanted.ring:
                ours = (line["ring"], line["file"]) == (wanted.key, self._order.number)
                ours, line = ours and bool(line["entries"]), line["entries"]
            elif end > wanted.until:
                break
            else:
                ours = end > wanted.since
            position, passed = end, passed + ours
            if ours and passed > track.lines:
                lines.append([entry | {"line": passed} for entry in line] if wanted.ring else line)
        track.place, track.lines = (position, passed), max(passed, track.lines)
        return lines

    def _copy_samples(self, wanted: TrackOrder, track: _Track, ring: Ring) -> None:
        while track.index < wanted.until:
            lost, samples, stamps = ring.read(track.index, wanted.until)
            if lost := min(lost, wanted.until - track.index):
                self._log(wanted, [{"index": track.index, "entry": "unrecorded", "samples": lost}])
            track.index, track.lost = track.index + lost + len(stamps), track.lost + lost
            if len(stamps):
                self.add(encode.numeric_samples(track.id, track.description, samples, stamps))
                track.took(stamps)
                if self._now > track.offset_at + OFFSET_EVERY_S or self._order.closing:
                    track.offset_at = self._now
                    self.add(encode.clock_offset(track.id, track.last_stamp, ring.clock_offset))

    def _log(self, wanted: TrackOrder, entries: list[dict[str, Any]]) -> None:
        if not entries:
            return
        if _JOURNAL_KEY not in self._tracks:
            self._open(_JOURNAL_KEY, _JOURNAL.name, _JOURNAL, 0)
        journal, whose = self._tracks[_JOURNAL_KEY], {"key": wanted.key, "stream": wanted.name}
        lines = [(self._now, [msgspec.json.encode(whose | entry).decode()]) for entry in entries]
        self.add(encode.text_samples(journal.id, lines))
        self.add(encode.clock_offset(journal.id, self._now, 0.0))
        journal.took([self._now] * len(lines))


def _tracks_in(file: RecordedFile) -> dict[str, _Track]:
    tracks = {}
    for found in file.tracks.values():
        track = tracks[found.key] = _Track(found.id, found.description, found.first_index)
        if found.count:
            for chunk in (slice(1), slice(-1, None)):
                track.took(next(file.samples(found, chunk))[1])
        track.count, track.has_footer = found.count, found.has_footer
        track.index += found.count
        track.lines = found.count if found.description.dtype == "string" else 0
    for entry in file.journal():
        track = tracks[entry["key"]]
        track.lines = max(track.lines, entry.get("line", 0))
        if entry["entry"] == "unrecorded":
            track.index, track.lost = track.index + entry["samples"], track.lost + entry["samples"]
    return tracks
