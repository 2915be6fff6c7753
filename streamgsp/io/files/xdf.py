"""The streams of an XDF file, through pyxdf."""

import io
import logging
import warnings
from collections.abc import Buffer
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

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
        _recording(descriptions[stream["info"]["stream_id"]], stream)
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
        try:
            file = io.BufferedReader(prefix)
            return pyxdf.load_xdf(file, stream_ids, dejitter_timestamps=False)[0]
        except Exception as error:  # it passes on whatever its parsers raise
            raise malformed(".xdf", error) from None


def _recording(description: Description, stream: Any) -> Recording:
    is_text = description.dtype == "string"
    samples = np.asarray(stream["time_series"], object if is_text else None)
    # A replay must not pass for the device itself, and events keep no rate whatever they declare.
    description = structs.replace(
        description, source_id="", host="", uid="", rate=0.0 if is_text else description.rate
    )
    return Recording(description, lambda: [samples], len(samples), stamps=stream["time_stamps"])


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
    blocks = [block for each in run for block in each.blocks()]
    return Recording(description, lambda: blocks, len(stamps), stamps=stamps)


def _with_true_rate(recording: Recording) -> Recording:
    description = recording.description
    if recording.stamps is None or kind_of(description) not in {"eeg", "markers"}:
        return recording
    rate, notes = true_rate(description.name, description.rate, recording.stamps)
    return replace(recording, description=structs.replace(description, rate=rate), notes=notes)
