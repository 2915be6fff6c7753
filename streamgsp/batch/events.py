"""What happened during a recording: annotations, triggers and event streams."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamgsp.errors import InputError
from streamgsp.io.files import Recording
from streamgsp.io.files.text.columns import read_columns
from streamgsp.offline import Source
from streamgsp.rerun import Piece

MOST_TRIGGERS_HZ = 50
"""A channel that changes more often is a counter or a signal."""


class Event(NamedTuple):
    time: float
    duration: float
    text: str
    source: str


def events_of(sources: Sequence[Source], others: Sequence[Recording]) -> list[Event]:
    """In order, on the file's clock."""
    own = [event for source in sources for event in (*_annotations(source), *_triggers(source))]
    sent = [
        Event(time, 0, ", ".join(map(str, row)), each.description.name)
        for each in others
        if each.stamps is not None and not each.description.rate
        for time, row in zip(each.stamps.tolist(), each.read(len(each.stamps)), strict=True)
    ]
    return sorted([*own, *sent, *_of_bids(sources[0].path)], key=lambda event: event.time)


def _annotations(source: Source) -> Iterator[Event]:
    recording = source.recording
    annotations = getattr(recording.origin, "annotations", None)
    durations = annotations.duration if annotations else np.zeros(len(recording.events))
    for (index, text), duration in zip(recording.events, durations.tolist(), strict=True):
        time = index / source.stream.rate if recording.stamps is None else recording.stamps[index]
        # Some formats give an instant the length of one sample.
        yield Event(
            float(time), duration * (duration > 1.5 / source.stream.rate), text, "annotation"
        )


def _triggers(source: Source) -> Iterator[Event]:
    """Each change to a value that is not 0."""
    channels = source.recording.description.channels
    columns = [i for i, channel in enumerate(channels) if channel.type.lower() == "trigger"]
    found: dict[int, list[Event]] = {column: [] for column in columns}
    before, count = None, 0
    for samples, times in source.chunks() if columns else ():
        codes, count = np.nan_to_num(samples[:, columns]), count + len(samples)
        changes = (codes != 0) & (
            codes != np.vstack([codes[0] if before is None else before, codes[:-1]])
        )
        for k, column in enumerate(columns):
            if column in found:
                name, at = source.stream.channels[column], changes[:, k]
                pairs = zip(times[at].tolist(), codes[at, k].tolist(), strict=True)
                found[column] += [Event(time, 0, f"{code:.12g}", name) for time, code in pairs]
                if len(found[column]) > MOST_TRIGGERS_HZ * (1 + count / source.stream.rate):
                    del found[column]
        before = codes[-1]
    for events in found.values():
        yield from events


def _of_bids(path: Path) -> Iterator[Event]:
    table = path.with_name(f"{path.name.rpartition('_')[0]}_events.tsv")
    if not path.name.startswith("sub-") or not table.is_file():
        return
    onsets, durations = read_columns(table, "onset", "duration")
    for heading in ("trial_type", "value", "onset"):
        try:
            [texts] = read_columns(table, heading)
            break
        except InputError:
            continue
    try:
        for onset, duration, text in zip(onsets, durations, texts, strict=True):
            if onset != "n/a":
                yield Event(float(onset), float(duration.replace("n/a", "0")), text, "events.tsv")
    except ValueError as error:
        raise InputError(f"{table} has a time that is no number: {error}. Correct it.") from None


class Blocks:
    """Finds where each block of a neurofeedback protocol begins."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._before = ""

    def add(self, piece: Piece) -> None:
        if feedback := piece.output.topics.get("feedback"):
            phases, blocks = feedback["phase"], feedback["block"]
            changes = (phases[1:] != phases[:-1]) | (blocks[1:] != blocks[:-1])
            for t in np.flatnonzero(np.r_[True, changes]):
                if (text := f"{phases[t]} {blocks[t] + 1}") != self._before:
                    self.events.append(Event(piece.times.item(t), 0, text, "protocol"))
                self._before = text


def intervals(events: Sequence[Event], trial: tuple[float, float] | None) -> list[Event]:
    """An instant lasts until the next of its source, unless `trial` sets a span around each."""
    if trial:
        return [e._replace(time=e.time + trial[0], duration=trial[1] - trial[0]) for e in events]
    spans, ends = [], dict[str, tuple[float, float]]()
    for event in reversed(events):
        time, end = ends.get(event.source, (np.inf, np.inf))
        ends[event.source] = event.time, (end := time if time > event.time else end)
        spans.append(event._replace(duration=event.duration or end - event.time))
    return spans[::-1]
