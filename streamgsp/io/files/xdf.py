"""The streams of an XDF file. pyxdf gives stamps and text; numbers stay on disk until needed."""

import io
import logging
import warnings
from collections.abc import Buffer, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.files.damage import cut_short, malformed
from streamgsp.io.files.rates import true_rate
from streamgsp.io.files.recording import Recording
from streamgsp.io.metadata import parse_description
from streamgsp.io.xdf.chunks import MAGIC, Tag, walk, whole_chunks
from streamgsp.io.xdf.recorded import JOURNAL_TYPE
from streamgsp.layout import kind_of
from streamgsp.layout.labels import unique
from streamgsp.layout.plan import check_channel_count

MAX_STREAMS = 1024
_OVERLAP_S = 1.0
"""Segments of one source may seem to overlap by this much, since their clocks are fitted apart."""


def read(path: Path) -> list[Recording]:
    """The streams that have samples, stamped on the recorder's clock."""
    descriptions, size = _headers(path), whole_chunks(path)
    segments = [
        _recording(path, descriptions[stream["info"]["stream_id"]], stream)
        for stream in (_load(path, size, list(descriptions)) if descriptions else ())
        if len(stream["time_stamps"])
    ]
    lost = path.stat().st_size - size
    if not segments:
        raise cut_short("it holds no samples") if lost else InputError("No stream has a sample.")
    notes = [f"The last {lost} bytes are cut short or damaged, and are left out."] if lost else []
    recordings = map(_with_true_rate, _joined(segments))
    return [replace(each, notes=(*each.notes, *notes)) for each in recordings]


def _headers(path: Path) -> dict[int, Description]:
    descriptions = {}
    with path.open("rb") as file:
        if file.read(len(MAGIC)) != MAGIC:
            raise malformed(".xdf", "it does not begin with XDF:")
        for chunk in walk(file):
            if chunk.tag == Tag.STREAM_HEADER:
                file.seek(chunk.start)
                content = file.read(chunk.stop - chunk.start)
                description = parse_description(content[4:].decode(errors="replace"))
                check_channel_count(len(description.channels))
                if description.type != JOURNAL_TYPE:
                    descriptions[int.from_bytes(content[:4], "little")] = description
                if len(descriptions) > MAX_STREAMS:
                    raise InputError(f"It has more than {MAX_STREAMS} streams. Record fewer.")
    return descriptions


class _Prefix(io.FileIO):
    """A file that seems to end early, which spares a trimmed copy."""

    size = 0

    def readinto(self, buffer: Buffer, /) -> int:
        return super().readinto(memoryview(buffer)[: max(self.size - self.tell(), 0)]) or 0


def _load(path: Path, size: int, stream_ids: list[int]) -> Any:
    import pyxdf

    # Its warnings are about dejittering, which would smooth over gaps and move events.
    logging.getLogger("pyxdf.pyxdf").setLevel(logging.ERROR)
    with _Prefix(path) as prefix, warnings.catch_warnings(action="ignore"):
        prefix.size = size
        file = io.BufferedReader(prefix)

        def note_place(values: Any, stamps: Floats, stream: Any, _: int) -> tuple[Any, Floats, Any]:
            if isinstance(values, np.ndarray):
                stream.setdefault("chunks", []).append((file.tell(), len(values)))
                values = np.empty((len(values), 0))
            return values, stamps, stream

        try:
            return pyxdf.load_xdf(file, stream_ids, on_chunk=note_place, dejitter_timestamps=False)[
                0
            ]
        except Exception as error:  # it passes on whatever its parsers raise
            raise malformed(".xdf", error) from None


def _recording(path: Path, description: Description, stream: Any) -> Recording:
    is_text, stamps = description.dtype == "string", stream["time_stamps"]

    def blocks() -> Iterator[NDArray[Any]]:
        if is_text:
            yield np.asarray(stream["time_series"], object)
        else:
            yield from _numbers(path, description, dict(stream["chunks"]), len(stamps))

    # A replay must not pass for the device itself, and events keep no rate whatever they declare.
    description = structs.replace(
        description, source_id="", host="", uid="", rate=0.0 if is_text else description.rate
    )
    return Recording(description, blocks, len(stamps), stamps=stamps)


def _numbers(
    path: Path, description: Description, counts: dict[int, int], left: int
) -> Iterator[NDArray[Any]]:
    """The first `left` samples of the chunks that pyxdf took. `counts` has those by their ends."""
    dtype, channels = np.dtype(description.dtype).newbyteorder("<"), len(description.channels)
    ends = iter(counts)
    with suppress(OSError), path.open("rb") as file:
        end = next(ends)
        for chunk in walk(file):
            if chunk.start < end <= chunk.stop:
                file.seek(chunk.start)
                content, count = file.read(end - chunk.start), min(counts[end], left)
                rows = _without_stamps(content, count, channels * dtype.itemsize)
                yield np.frombuffer(rows, dtype).reshape(count, channels)
                end, left = next(ends, 0), left - count
    if left:
        raise InputError(f"Cannot read all of {path}. It is damaged or has changed. Copy it again.")


def _without_stamps(content: bytes, count: int, size: int) -> bytes:
    """After the stream's number and the count, each sample says whether it begins with a stamp."""
    rows, at = [], 5 + content[4]
    for _ in range(count):
        at += (9 if content[at] else 1) + size
        rows.append(content[at - size : at])
    return b"".join(rows)


def _joined(segments: list[Recording]) -> list[Recording]:
    """Streams of one name are one source that came back, unless they ran at the same time."""
    sources: list[list[Recording]] = []
    for segment in segments:
        if source := next((each for each in sources if _follows(segment, each[-1])), None):
            source.append(segment)
        else:
            sources.append([segment])
    names = unique([source[0].description.name for source in sources], "stream")
    return [
        _concatenated(list(run), structs.replace(description, name=name))
        for name, source in zip(names, sources, strict=True)
        for description, run in groupby(source, lambda segment: segment.description)
    ]


def _follows(later: Recording, earlier: Recording) -> bool:
    assert later.stamps is not None
    assert earlier.stamps is not None
    overlap = min(later.stamps[-1], earlier.stamps[-1]) - max(later.stamps[0], earlier.stamps[0])
    return later.description.name == earlier.description.name and overlap < _OVERLAP_S


def _concatenated(run: list[Recording], description: Description) -> Recording:
    stamps = np.concatenate([each.stamps for each in run])
    return Recording(
        description,
        lambda: (block for each in run for block in each.blocks()),
        len(stamps),
        stamps=stamps,
    )


def _with_true_rate(recording: Recording) -> Recording:
    description = recording.description
    if recording.stamps is None or kind_of(description) not in {"eeg", "markers"}:
        return recording
    rate, notes = true_rate(description.name, description.rate, recording.stamps)
    return replace(recording, description=structs.replace(description, rate=rate), notes=notes)
