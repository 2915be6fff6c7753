"""A stream's pipeline through crashes, changes of layout, recordings and cases."""

from base64 import b64encode
from pathlib import Path

from streamgsp.config import Config, Processing, StreamConfig
from streamgsp.errors import InputError
from streamgsp.io.profile import newest_profile, with_profile
from streamgsp.io.ring import RingReader
from streamgsp.io.wire import pack
from streamgsp.pipeline import Pipeline
from streamgsp.pipeline.fits import SlowLane
from streamgsp.pipeline.journal import Entry
from streamgsp.stages.base import Values
from streamgsp.stream import Stream
from streamgsp_services.jobs import ProcessingJob, Turn
from streamgsp_services.processing.checkpoint import Checkpoint
from streamgsp_services.processing.setup import warm_up, with_measured_rate


class KeptPipeline:
    pipeline: Pipeline

    def __init__(self, job: ProcessingJob, ring: RingReader, slow_lane: SlowLane) -> None:
        self._job, self._ring, self._slow_lane = job, ring, slow_lane
        self._config = Config.of(job.config)
        self._checkpoint = Checkpoint(Path(job.folder))
        saved, self._first = self._checkpoint.saved, ring.cursor
        self.segment = saved["segment"] + 1 if saved else 0
        self.tags: Values = {"ring": job.ring.name, "turn": -1, "case": None, "file": 0}
        self.turn_index = self._first

        stream = Stream.from_description(job.description, StreamConfig(**job.entry))
        same_ring = saved is not None and saved["tags"]["ring"] == job.ring.name
        if saved and same_ring:
            stream = Stream.from_values(stream.as_values() | {"rate": saved["stream"]["rate"]})
        elif not stream.rate:
            stream = with_measured_rate(stream, ring, self._first)
        self._as_sent = stream
        warm_up(stream, self._config)
        self._build(stream.following(Stream.from_values(saved["stream"])) if saved else stream)
        if saved and same_ring:
            self.tags, self.turn_index = saved["tags"], saved["turn_index"]
            self._restart(max(self._first, saved["index"]), saved["memory"])
        elif saved or self._first:
            self._move_on(saved)

    def _build(self, stream: Stream) -> None:
        self.pipeline = Pipeline(stream, self._config, slow_lane=self._slow_lane)

    def _restart(self, index: int, memory: Values) -> None:
        after = self._ring.stamp_before(index) or (
            self._job.last_stamp if index == self._first else None
        )
        self.pipeline.restart(index, self.segment, memory, after)

    def _move_on(self, saved: Values | None) -> None:
        """The sender came back with another layout, and so into another ring."""
        memory = self.pipeline.memory()
        if saved:
            self.tags["case"] = saved["tags"]["case"]
            memory = _carried(saved["memory"], memory)
        self.pipeline.resume(self._job.processed, self.segment, memory)
        if unread := self._first - self._job.processed:
            self.pipeline.skip(unread)

    def begin(self, turn: Turn) -> Values | None:
        """Begin a turn at the next sample. Returns what became of a profile that was wanted."""
        index, memory, outcome = self.pipeline.index, self.pipeline.memory(), None
        untouched = self.tags["case"] is None and not index
        if self.pipeline.journal and self.tags["turn"] >= 0:
            self.save()
        if turn.case != self.tags["case"]:
            model = memory["context"]["model"] + (not untouched)
            memory, outcome = self._new_case(turn)
            memory["context"] |= {"model": model}
        self.segment += not untouched and self.tags["turn"] >= 0
        self.tags |= {"turn": turn.number, "case": turn.case, "file": turn.file}
        self.turn_index = index
        self.pipeline.journal.clear()
        if turn.file:
            self.pipeline.journal.append(
                {"index": index, "entry": "start", "state": self._state(memory)}
            )
        if untouched:
            self.pipeline.resume(index, self.segment, memory)
        else:
            self._restart(index, memory)
        self.save()
        return outcome

    def _new_case(self, turn: Turn) -> tuple[Values, Values | None]:
        stream = self._as_sent
        self._build(stream)
        if turn.profiles is None:
            return self.pipeline.memory(), None
        try:
            profile = newest_profile(Path(turn.profiles), stream.name)
            if sorted(profile["sensors"]) == sorted(stream.sensors):
                order = {"sensors": profile["sensors"]}
                self._build(stream.following(Stream.from_values(stream.as_values() | order)))
            return with_profile(self.pipeline.memory(), profile), {"loaded": True, "reason": None}
        except InputError as error:
            return self.pipeline.memory(), {"loaded": False, "reason": str(error)}

    def _state(self, memory: Values) -> str:
        """With this, a recording needs no other file to be processed again."""
        config = self._config.model_dump(include=set(Processing.model_fields))
        config["graph"]["file"] = None
        stream = self.pipeline.stream.as_values()
        state = {"stream": stream, "config": config, "segment": self.segment, "memory": memory}
        return b64encode(pack(state)).decode()

    def save(self) -> None:
        pipeline = self.pipeline
        state = {
            "tags": self.tags,
            "turn_index": self.turn_index,
            "index": pipeline.index,
            "segment": self.segment,
            "stream": pipeline.stream.as_values(),
            "memory": pipeline.memory(),
        }
        self._checkpoint.save(pipeline.journal, self.tags, state)
        pipeline.journal.clear()

    def journal(self) -> list[Entry]:
        """Of this case and layout."""
        entries = self._checkpoint.journal(ring=self.tags["ring"], case=self.tags["case"])
        return [entry for entry in entries if entry["entry"] != "start"]


def _carried(old: Values, fresh: Values) -> Values:
    """Models outlast a change of layout that brings no new sensor. Marks and settings always do."""
    before, sensors = old["context"]["sensors"], fresh["context"]["sensors"]
    if before == sensors and old["stages"].keys() == fresh["stages"].keys():
        return old
    marks = dict(zip(before, old["stages"]["Marks"]["states"], strict=True))
    states = zip(sensors, fresh["stages"]["Marks"]["states"], strict=True)
    settings = {key: old["context"][key] for key in ("filter", "frozen", "model", "unannounced")}
    return {
        "context": fresh["context"] | settings,
        "stages": fresh["stages"] | {"Marks": {"states": [marks.get(*pair) for pair in states]}},
    }
