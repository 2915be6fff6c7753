"""Computes again the results that the service published while it recorded."""

from base64 import b64decode
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.io.wire import unpack
from streamgsp.io.xdf.recorded import RecordedFile, Track
from streamgsp.pipeline import Pipeline
from streamgsp.pipeline.journal import Entry
from streamgsp.pipeline.output import Output
from streamgsp.stages.context import Message
from streamgsp.stream import Stream


@dataclass(frozen=True)
class Piece:
    stream: Stream
    config: Config
    index: int
    """Of the first row of `output`, as it was live."""
    samples: NDArray[Any]
    """Of all channels, as they came."""
    times: Floats
    """On the clock that the file's streams share."""
    output: Output
    clock_offset: float = 0.0
    """What moves the stamps of the output's messages onto that clock."""

    @cached_property
    def messages(self) -> list[Message]:
        """The output's, on the clock of `times`."""
        return [m | {"time": m["time"] + self.clock_offset} for m in self.output.messages]


def rerun(path: str | Path, *, trust: bool = False, unblind: bool = False) -> Iterator[Piece]:
    """Each processed stream of a recording in turn, in pieces. Messages bear raw stamps.

    Only with `trust` does it run a user's feature, whose file the recording names.
    """
    file = RecordedFile(path)
    if not file.about:
        raise InputError(f"{path} is not a recording of streamgsp, or is empty. Check the path.")
    journal = file.journal()
    for track in file.tracks.values():
        with file.refusing_damage():
            entries = [entry for entry in journal if entry["key"] == track.key]
            if any(entry["entry"] == "start" for entry in entries):
                yield from _rerun_track(file, track, entries, trust, unblind)


def _rerun_track(
    file: RecordedFile, track: Track, entries: list[Entry], trust: bool, unblind: bool
) -> Iterator[Piece]:
    start = next(entry for entry in entries if entry["entry"] == "start")
    state = unpack(b64decode(start["state"]))
    stream = Stream.from_values(state["stream"])
    config = Config.of(state["config"] | {"streams": ()})
    if config.feedback and (function := config.feedback.feature.function) and not trust:
        raise InputError(
            f"{file.path} would run the code in {function!r}. If you trust that file, give "
            "--trust, or `trust=True`."
        )
    if config.feedback and unblind:
        control = config.feedback.control.model_dump() | {"blind": False}
        config = config.updated(feedback={"control": control})
    pipeline = Pipeline(stream, config, journal=entries[entries.index(start) :])
    pipeline.resume(start["index"], state["segment"], state["memory"])
    holes = {e["index"]: e["samples"] for e in entries if e["entry"] == "unrecorded"}
    index = track.first_index
    for samples, stamps in file.samples(track):
        while index in holes:
            index += holes[index]
        if index > pipeline.index:
            pipeline.skip(index - pipeline.index)
        early, index = pipeline.index - index, index + len(stamps)
        if early < len(stamps):
            first, samples, stamps = pipeline.index, samples[early:], stamps[early:]
            output = pipeline.process(samples, stamps)
            times = track.corrected(stamps)
            yield Piece(stream, config, first, samples, times, output, times[0] - stamps[0])
