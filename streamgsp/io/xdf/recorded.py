"""Reads the service's own recordings, exactly and in bounded memory."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.metadata import parse_description
from streamgsp.io.xdf.chunks import Chunk, Tag, walk
from streamgsp.io.xdf.encode import sample_layout

FORMAT_VERSION = 1
JOURNAL_TYPE = "streamgsp-journal"

_SAMPLES = struct.Struct("<IBI")  # stream id, the count's width, the count


@dataclass
class Track:
    """One stream of the file."""

    id: int
    description: Description
    key: str
    name: str
    """As it was served."""
    first_index: int
    chunks: list[Chunk] = field(default_factory=list)
    count: int = 0
    has_footer: bool = False
    offsets: list[tuple[float, float]] = field(default_factory=list)
    """Stamps, each with what moves it to the recording machine's clock."""

    def corrected(self, stamps: Floats) -> Floats:
        return stamps + np.interp(stamps, *np.transpose(sorted(self.offsets) or [(0, 0)]))


class RecordedFile:
    """What is whole in a file that may have been cut off anywhere."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self.about: dict[str, Any] = {}
        """The case, the configuration, the versions, and the LSL clock's reading at a UTC time."""
        self.tracks: dict[int, Track] = {}
        self.length = 0
        with self.refusing_damage(), self.path.open("rb") as file:
            for chunk in walk(file):
                self._index(file, chunk)
                self.length = chunk.stop

    @contextmanager
    def refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path}: {error.strerror}. Check the path."
            ) from None
        except InputError:
            raise
        except (ValueError, LookupError, TypeError, SyntaxError, struct.error) as error:
            raise InputError(f"{self.path} is damaged ({error!r:.200}). Use a copy.") from None

    def _index(self, file: BinaryIO, chunk: Chunk) -> None:
        if chunk.tag == Tag.SAMPLES:
            stream_id, _, count = _SAMPLES.unpack(_content(file, chunk, _SAMPLES.size))
            self.tracks[stream_id].chunks.append(chunk)
            self.tracks[stream_id].count += count
        elif chunk.tag == Tag.CLOCK_OFFSET:
            stream_id, stamp, offset = struct.unpack("<Idd", _content(file, chunk))
            self.tracks[stream_id].offsets.append((stamp, offset))
        elif chunk.tag == Tag.STREAM_FOOTER:
            self.tracks[int.from_bytes(_content(file, chunk, 4), "little")].has_footer = True
        elif chunk.tag == Tag.STREAM_HEADER:
            content = _content(file, chunk)
            stream_id, xml = int.from_bytes(content[:4], "little"), content[4:].decode()
            own = msgspec.json.decode(fromstring(xml).findtext("desc/streamgsp", ""))
            self.tracks[stream_id] = Track(
                stream_id, parse_description(xml), own["key"], own["name"], own["first_index"]
            )
        elif chunk.tag == Tag.FILE_HEADER:
            if not (about := fromstring(_content(file, chunk)).findtext("streamgsp")):
                raise InputError(f"{self.path} was not recorded by streamgsp. Use `replay` on it.")
            self.about = msgspec.json.decode(about)
            if (version := self.about["format_version"]) > FORMAT_VERSION:
                raise InputError(f"{self.path} has format version {version}. Upgrade streamgsp.")

    def samples(
        self, track: Track, chunks: slice = slice(None)
    ) -> Iterator[tuple[NDArray[Any], Floats]]:
        """The samples and raw stamps of each chunk. Text comes as an array of objects."""
        with self.refusing_damage(), self.path.open("rb") as file:
            for chunk in track.chunks[chunks]:
                content = _content(file, chunk)[_SAMPLES.size :]
                if track.description.dtype == "string":
                    yield _texts(content, len(track.description.channels))
                else:
                    rows = np.frombuffer(content, sample_layout(track.description))
                    yield rows["values"], rows["stamp"].copy()

    def journal(self) -> list[dict[str, Any]]:
        """The entries of all streams. Each names its track's key."""
        with self.refusing_damage():
            return [
                msgspec.json.decode(line)
                for track in self.tracks.values()
                if track.description.type == JOURNAL_TYPE
                for lines, _ in self.samples(track)
                for (line,) in lines
            ]

    def events(self) -> list[tuple[float, str]]:
        """The notes and what event streams sent, in order, on the recording machine's clock."""
        return sorted(
            (time, " ".join(texts))
            for track in self.tracks.values()
            if track.description.dtype == "string" and track.description.type != JOURNAL_TYPE
            for rows, stamps in self.samples(track)
            for time, texts in zip(track.corrected(stamps).tolist(), rows, strict=True)
        )


def _content(file: BinaryIO, chunk: Chunk, most: int | None = None) -> bytes:
    file.seek(chunk.start)
    return file.read(most or chunk.stop - chunk.start)


def _texts(content: bytes, channels: int) -> tuple[NDArray[Any], Floats]:
    rows, stamps, position = [], [], 0
    while position < len(content):
        stamps.append(struct.unpack_from("<Bd", content, position)[1])
        position += 9
        for _ in range(channels):
            start = position + 5
            position = start + struct.unpack_from("<BI", content, position)[1]
            rows.append(content[start:position].decode())
    return np.array(rows, object).reshape(-1, channels), np.array(stamps)
