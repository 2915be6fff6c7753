"""The worker's loop. It has one thread, which sleeps until samples or a message arrive."""

import gc
from pathlib import Path
from select import select
from typing import TYPE_CHECKING

import msgspec

from streamgsp.errors import InputError
from streamgsp.io.profile import save_profile
from streamgsp.io.ring import RingReader
from streamgsp.pipeline import Pipeline
from streamgsp.stages.base import Block, Values
from streamgsp_services.jobs import ProcessingJob, Turn
from streamgsp_services.link import SLOW_LANE, SUPERVISOR, Link, Note, processing_address
from streamgsp_services.processing.archive import TOO_LARGE, Archive
from streamgsp_services.processing.kept import KeptPipeline
from streamgsp_services.processing.results import Results
from streamgsp_services.processing.tally import Tally
from streamgsp_services.processing.trend import Trend

if TYPE_CHECKING:
    from streamgsp_services.processing.outlets import FeedbackOutlets

MOST_AT_ONCE = 1024
"""A worker that is catching up still answers between so many samples."""


def main(job: ProcessingJob) -> None:
    link = Link(job.hub, processing_address(job.name))
    try:
        worker = Worker(job, link)
    except InputError as error:
        link.send(SUPERVISOR, "refused", reason=str(error))
        while True:  # until the supervisor has heard it
            link.receive()
    gc.freeze()  # so that no collection walks the imports again
    worker.run()


def _feedback_outlets(pipeline: Pipeline) -> FeedbackOutlets | None:
    if not (config := pipeline.config.feedback) or "feedback" not in pipeline.topics:
        return None
    from streamgsp_services.processing.outlets import FeedbackOutlets  # loads liblsl

    return FeedbackOutlets(pipeline.stream, config)


class Worker:
    def __init__(self, job: ProcessingJob, link: Link) -> None:
        self._link, self._ring = link, RingReader(job.ring)
        self._requests: list[Note] = []
        self._kept = KeptPipeline(job, self._ring, self._request_fit)
        self._results = Results(job.name, self._kept.pipeline.topics)
        self._tally = Tally(job.name)
        self._trend = Trend(self._kept.pipeline.stream.rate)
        self._archive = Archive(Path(job.folder))
        self._archive.open_case(self._kept.tags["case"])
        self._outlets = _feedback_outlets(self._kept.pipeline)
        self._latest: Block | None = None
        self._next_turn: Turn | None = None

    def run(self) -> None:
        self._link.send(SUPERVISOR, "hello")
        while not self._results.port:  # results need somewhere to go
            self._handle(*self._link.receive())
        self._answer()
        ring, results, kept = self._ring, self._results, self._kept
        bell, link = ring.bell.fileno(), self._link.descriptor
        while True:
            patience = 0 if kept.pipeline.index < ring.available else None
            ready, _, _ = select([bell, link, *results.readable], results.writable, (), patience)
            if bell in ready:
                ring.listen()
            if kept.pipeline.index < ring.available:
                self._advance()
            results.flush()
            if ready != [bell] or self._requests:
                if results.readable and results.readable[0] in ready:
                    results.receive()
                self._answer()

    def _advance(self) -> None:
        kept, ring = self._kept, self._ring
        pipeline = kept.pipeline
        stop = min(ring.available, pipeline.index + MOST_AT_ONCE)
        if self._next_turn:
            stop = min(stop, self._next_turn.not_before)
        lost, samples, stamps = ring.read(pipeline.index, stop)
        if lost:
            pipeline.skip(lost)
        unsaved, blocks = False, []
        for block in pipeline.blocks(samples, stamps):
            if block.messages:
                for message in block.messages:
                    self._publish(message | {"time": message["time"] + ring.clock_offset})
                    unsaved |= message["topic"] == "protocol"  # it marks a change of memory
                unsaved |= block.segment != kept.segment
                kept.segment = block.segment
            self._results.add_block(block, ring.clock_offset)
            blocks.append(block)
        # What is published must be journalled first, or a successor would contradict it.
        if unsaved or pipeline.journal:
            kept.save()
        ring.finish(pipeline.index)
        self._results.flush()
        if self._outlets:
            for block in blocks:
                self._outlets.send(block, ring.clock_offset)
            if entry := self._outlets.delay(pipeline.index):
                pipeline.journal.append(entry)
        for block in blocks:  # this is in no hurry
            self._latest = block
            if trend := self._trend.add(block):
                trend["time"] += ring.clock_offset
                self._publish({"stream": pipeline.stream.name} | trend)
        if self._archive.waiting:
            self._archive.write()
        if self._next_turn:
            self._turn_if_due()

    def _turn_if_due(self) -> None:
        if self._next_turn and self._kept.pipeline.index >= self._next_turn.not_before:
            turn, self._next_turn = self._next_turn, None
            outcome = self._kept.begin(turn)
            self._archive.open_case(turn.case)
            if outcome:
                self._announce({"event": "profile", **outcome})

    def _announce(self, event: Note) -> None:
        """An event of the service, which is no result of the pipeline."""
        self._publish(self._here() | {"topic": "events"} | event)
        self._archive.write()

    def _publish(self, message: Note) -> None:
        self._tally.count(message)
        self._results.add(message)
        if message["topic"] not in TOO_LARGE:
            self._archive.waiting.append(message)

    def _request_fit(self, stage: str, asked: int, arguments: Values) -> None:
        """Sent once the samples at hand are published."""
        self._requests.append({"stage": stage, "asked": asked, "arguments": arguments})

    def _answer(self) -> None:
        while self._requests:
            self._link.send(SLOW_LANE, "fit", **self._requests.pop(0))
        for sender, note in self._link.drain():
            self._handle(sender, note)
        self._results.flush()

    def _handle(self, sender: bytes, note: Note) -> None:
        match note["op"]:
            case "fitted":
                self._kept.pipeline.deliver(note["stage"], note["asked"], note["result"])
            case "ping":
                self._ring.catch_up()
                if note["results_port"] not in (0, self._results.port):
                    self._results.connect(note["results_port"])
                turn = msgspec.convert(note["turn"], Turn)
                if turn.number != self._kept.tags["turn"] and self._results.port:
                    self._next_turn = turn
                    self._turn_if_due()
                if self._latest and (
                    event := self._tally.check_rate(self._latest, self._kept.pipeline.stream.rate)
                ):
                    self._announce(event)
                self._link.send(sender, "status", status=self._status())
            case "notice":
                self._announce(note["event"])
            case _:
                try:
                    self._link.send(sender, "reply", id=note["id"], result=self._reply(note))
                except InputError as error:
                    self._link.send(sender, "reply", id=note["id"], error=str(error))

    def _reply(self, note: Note) -> object:
        match note["op"]:
            case "command":
                index = self._kept.pipeline.apply(note["command"])
                self._kept.save()
                return {"index": index}
            case "graph":
                return self._here() | self._kept.pipeline.describe_graph()
            case "sensors":
                return self._kept.pipeline.describe_sensors()
            case "journal":
                return self._kept.journal()
            case "history":
                return self._archive.page(note["topic"], note["after"])
            case "save_profile":
                pipeline = self._kept.pipeline
                return str(
                    save_profile(Path(note["folder"]), pipeline.stream.name, pipeline.memory())
                )
        raise InputError(f"A processing worker has no answer to {note['op']!r}.")

    def _here(self) -> Note:
        latest = self._latest
        return {
            "stream": self._kept.pipeline.stream.name,
            "index": self._kept.pipeline.index,
            "time": latest and latest.times.item(-1) + self._ring.clock_offset,
            "model": latest.model if latest else 0,
        }

    def _status(self) -> Note:
        pipeline = self._kept.pipeline
        stream, model = pipeline.stream, pipeline.describe_graph()
        return (
            self._here()
            | self._tally.describe()
            | {
                "turn": self._kept.tags["turn"],
                "turn_index": self._kept.turn_index,
                "kind": stream.kind,
                "rate": stream.rate,
                "sensors": stream.sensors,
                "notes": [*stream.notes, *self._tally.notes],
                "topics": [*pipeline.topics, *pipeline.reports, "trend", "graph", "events"],
                "graph": model["origin"],
                "frozen": model["frozen"],
                "filter": model["filter"],
                "coverage": self._latest and self._latest.coverage.item(-1),
                "messages_dropped": self._results.dropped,
            }
        )
