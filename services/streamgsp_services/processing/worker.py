"""The worker's loop. It has one thread, which sleeps until samples or a message arrive."""

import gc
import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from select import select

from streamgsp.config import Config, StreamConfig
from streamgsp.errors import InputError
from streamgsp.io.ring import RingReader
from streamgsp.pipeline import Pipeline
from streamgsp.stages.base import Block, Values
from streamgsp.stream import Stream
from streamgsp_services.jobs import ProcessingJob
from streamgsp_services.link import SLOW_LANE, SUPERVISOR, Link, Note, processing_address
from streamgsp_services.processing.checkpoint import Checkpoint
from streamgsp_services.processing.results import Results
from streamgsp_services.processing.setup import warm_up, with_measured_rate

log = logging.getLogger(__name__)

READER = 0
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


class Worker:
    def __init__(self, job: ProcessingJob, link: Link) -> None:
        self._link = link
        self._ring = RingReader(job.ring, READER)
        self._checkpoint = Checkpoint(Path(job.folder))
        saved, start = self._checkpoint.saved, self._ring.cursor(READER)
        config = Config.of(job.config)
        stream = Stream.from_description(job.description, StreamConfig(**job.entry))
        if saved:
            stream = replace(stream, rate=saved["rate"])
        elif not stream.rate:
            stream = with_measured_rate(stream, self._ring, start)
        warm_up(stream, config)

        self._requests: list[Note] = []
        self._pipeline = Pipeline(stream, config, slow_lane=self._request_fit)
        self._segment = 0
        if saved:
            self._segment = saved["segment"] + 1
            self._pipeline.restart(max(start, saved["index"]), self._segment, saved["memory"])
        elif start:
            self._pipeline.restart(start, 0, self._pipeline.memory())
        self._results = Results(stream.name, self._pipeline.topics)
        self._counts: Counter[str] = Counter()
        self._latest: Block | None = None

    def run(self) -> None:
        self._link.send(SUPERVISOR, "hello")
        while not self._results.port:  # results need somewhere to go
            self._handle(*self._link.receive())
        self._answer()
        ring, results, pipeline = self._ring, self._results, self._pipeline
        bell, link = ring.bell.fileno(), self._link.descriptor
        while True:
            patience = 0 if pipeline.index < ring.available else None
            ready, _, _ = select([bell, link, *results.readable], results.writable, (), patience)
            if bell in ready:
                ring.listen()
            if pipeline.index < ring.available:
                self._advance()
            results.flush()
            if ready != [bell] or self._requests:
                if results.readable and results.readable[0] in ready:
                    results.receive()
                self._answer()

    def _advance(self) -> None:
        pipeline, ring = self._pipeline, self._ring
        lost, samples, stamps = ring.read(pipeline.index, MOST_AT_ONCE)
        if lost:
            pipeline.skip(lost)
        for block in pipeline.blocks(samples, stamps):
            self._results.add_block(block, ring.clock_offset)
            self._latest = block
            if block.messages:
                self._note(block)
        # What is published must be journalled first, or a successor would contradict it.
        if pipeline.journal:
            self._save()
        ring.finish(pipeline.index)

    def _note(self, block: Block) -> None:
        for message in block.messages:
            if (event := message.get("event")) == "gap":
                self._counts["samples_lost"] += message["samples"]
                log.warning(
                    "%s: a gap of %.3f s (%s)",
                    message["stream"],
                    message["seconds"],
                    message["cause"],
                )
            elif event == "sensor":
                state = f"is {message['reason']}" if message["reason"] else "is measured again"
                log.info("%s: sensor %s %s", message["stream"], message["sensor"], state)
            if event:
                self._counts[event] += 1
        if block.segment != self._segment:
            self._segment = block.segment
            self._save()

    def _save(self) -> None:
        pipeline = self._pipeline
        self._checkpoint.save(
            pipeline.journal,
            index=pipeline.index,
            segment=self._segment,
            rate=pipeline.stream.rate,
            memory=pipeline.memory(),
        )
        pipeline.journal.clear()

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
                self._pipeline.deliver(note["stage"], note["asked"], note["result"])
            case "ping":
                self._ring.catch_up()
                if note["results_port"] not in (0, self._results.port):
                    self._results.connect(note["results_port"])
                self._link.send(sender, "status", status=self._status())
            case "notice":
                self._results.add(self._here() | {"topic": "events"} | note["event"])
            case _:
                try:
                    self._link.send(sender, "reply", id=note["id"], result=self._reply(note))
                except InputError as error:
                    self._link.send(sender, "reply", id=note["id"], error=str(error))

    def _reply(self, note: Note) -> object:
        match note["op"]:
            case "command":
                index = self._pipeline.apply(note["command"])
                self._save()
                return {"index": index}
            case "graph":
                return self._here() | self._pipeline.describe_graph()
            case "sensors":
                return self._pipeline.describe_sensors()
            case "journal":
                return self._checkpoint.journal()
        raise InputError(f"A processing worker has no answer to {note['op']!r}.")

    def _here(self) -> Note:
        latest = self._latest
        return {
            "stream": self._pipeline.stream.name,
            "index": self._pipeline.index,
            "time": latest and latest.times.item(-1) + self._ring.clock_offset,
            "model": latest.model if latest else 0,
        }

    def _status(self) -> Note:
        stream, model = self._pipeline.stream, self._pipeline.describe_graph()
        return self._here() | {
            "kind": stream.kind,
            "rate": stream.rate,
            "sensors": stream.sensors,
            "notes": stream.notes,
            "topics": [*self._pipeline.topics, "graph", "events"],
            "graph": model["origin"],
            "frozen": model["frozen"],
            "filter": model["filter"],
            "coverage": self._latest and self._latest.coverage.item(-1),
            "gaps": self._counts["gap"],
            "samples_lost": self._counts["samples_lost"],
            "windows_skipped": self._counts["window_skipped"],
            "messages_dropped": self._results.dropped,
        }
