"""A file's streams, as the pipeline takes them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.config import Config, StreamConfig
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.files import Hints, Recording, has_sensors, open_recordings, require_sensors
from streamgsp.pipeline import Pipeline
from streamgsp.rerun import Piece
from streamgsp.stages.learning import GraphLearning
from streamgsp.stream import Stream

CHUNK_VALUES = 2**18
SHORTEST_S = 1.5
FOR_EVER_S = 1e12


@dataclass(frozen=True)
class Source:
    """One stream of EEG or motion capture, with the settings that apply to it."""

    path: Path
    recording: Recording
    stream: Stream
    config: Config

    @classmethod
    def of(
        cls, path: Path, recording: Recording, config: Config, entry: StreamConfig | None
    ) -> Self:
        """The electrodes that MNE lists as bad are marked so."""
        stream, config = (
            Stream.from_description(recording.description, entry),
            config.narrowed(entry),
        )
        listed = getattr(recording.origin, "info", {}).get("bads", ())
        labels = [recording.description.channels[column].label for column in stream.columns[:, 0]]
        bad = [s for s, label in zip(stream.sensors, labels, strict=True) if label in listed]
        return cls(
            path, recording, stream, config.updated(repair={"bad": [*config.repair.bad, *bad]})
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return *self.recording.notes, *self.stream.notes

    def with_sections(self, **sections: Any) -> Self:
        return replace(self, config=Config.of(self.config.model_dump() | sections))

    def chunks(self) -> Iterator[tuple[NDArray[Any], Floats]]:
        """The samples of all channels, and their times."""
        stamps, done = self.recording.stamps, 0
        for chunk in self.recording.chunks(CHUNK_VALUES // len(self.stream.channels)):
            span = np.arange(done, done := done + len(chunk))
            yield chunk, span / self.stream.rate if stamps is None else stamps[span]

    def pieces(self) -> Iterator[Piece]:
        pipeline = Pipeline(self.stream, self.config)
        for samples, times in self.chunks():
            index, output = pipeline.index, pipeline.process(samples, times)
            if pipeline.index == self.recording.length:
                output.messages.extend(pipeline.finish())
            yield Piece(self.stream, self.config, index, samples, times, output)

    def learned(self, samples: float = np.inf) -> Pipeline:
        """A pipeline that has learned from about so many samples, and has forgotten nothing."""
        graph = self.config.graph.model_dump() | {"frozen": False, "memory": FOR_EVER_S}
        kept = self.config.model_dump(include={"eeg", "repair"})
        pipeline = Pipeline(self.stream, kept | {"graph": graph | {"file": None}})
        for chunk, times in self.chunks():
            if (left := int(min(len(chunk), samples - pipeline.index))) <= 0:
                break
            for _ in pipeline.blocks(chunk[:left], times[:left]):
                pass
        pipeline.fit_now(GraphLearning)
        seconds = pipeline.index / self.stream.rate
        if seconds < SHORTEST_S or pipeline.describe_graph()["origin"] != "learned":
            raise InputError(
                f"{self.path} holds too little to learn from ({seconds:.1f} s). Use a recording "
                "of several seconds in which the sensors differ from one another."
            )
        return pipeline


def open_sources(
    path: Path, config: Config, hints: Hints | None = None
) -> tuple[list[Source], list[Recording]]:
    """A file's streams of EEG and motion capture, of which there is one at least, and the rest."""
    # A file has no name on the network, so a sole entry is meant for it.
    sole = config.streams[0] if len(config.streams) == 1 else None
    entry, hints = config.entry_for(Description(path.stem, "", 0.0, ())) or sole, hints or Hints()
    if entry:
        hints = replace(hints, rate=hints.rate or entry.rate, kind=hints.kind or entry.kind)
    recordings = open_recordings(path, hints)
    require_sensors(path, recordings)
    sources: list[Source] = []
    for recording in filter(has_sensors, recordings):
        own = config.entry_for(recording.description) or (None if sources else entry)
        sources.append(Source.of(path, recording, config, own))
    return sources, [recording for recording in recordings if not has_sensors(recording)]
