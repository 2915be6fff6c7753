"""The one pipeline behind live streams, replays and files."""

from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from streamgsp.arrays import Floats
from streamgsp.commands import Command, parse_command
from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.pipeline.fits import Fits, SlowLane
from streamgsp.pipeline.gaps import GapFinder
from streamgsp.pipeline.journal import Entry, Journal
from streamgsp.pipeline.output import Output, gather
from streamgsp.stages import STAGES
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context, Message
from streamgsp.stream import Stream


class Pipeline:
    """Turns one stream's samples into results. How they are chunked makes no difference.

    Given the `journal` of an earlier run on the same samples, it repeats that run.

    >>> pipeline = Pipeline(Stream.eeg(["Fz", "Cz", "Pz", "ECG"], rate=256.0))
    >>> pipeline.process(np.zeros((10, 4))).gft.shape
    (10, 3)
    """

    def __init__(
        self,
        stream: Stream,
        config: Config | Mapping[str, Any] | None = None,
        *,
        journal: Iterable[Entry] = (),
        slow_lane: SlowLane | None = None,
    ) -> None:
        if not stream.rate > 0:
            raise InputError(f"Stream {stream.name!r} declares no rate. Set `rate` for it.")
        config = Config.of(config)
        self.stream, self.config = stream, config.narrowed(config.entry_named(stream.name))
        self._journal, self._slow_lane = Journal(journal), slow_lane
        self._segment = 0
        self._skip_until = 0
        self._latest_times: Floats = np.zeros(1)
        self._context = Context(stream, self.config)
        self._build()

    def _build(self) -> None:
        context = self._context
        self._stages = [stage(context) for stage in STAGES if stage.wanted(context)]
        self._steps = [stage.process for stage in self._stages]
        self._fits = Fits(context, self._journal, self._slow_lane)
        self._gaps = GapFinder(self.stream.rate)
        self._boundary = context.index  # where there is next more to do than run the stages
        self._asked_at = context.index

    @property
    def sensors(self) -> list[str]:
        return list(self.stream.sensors)

    @property
    def graph(self) -> Graph:
        return self._context.graph

    @property
    def index(self) -> int:
        """Of the next sample."""
        return self._context.index

    @property
    def journal(self) -> list[Entry]:
        """Commands, model changes, losses and restarts so far, by sample index."""
        return self._journal.entries

    @property
    def topics(self) -> dict[str, tuple[str, ...]]:
        """The per-sample topics, each with the fields of a block that it carries."""
        return {name: fields for stage in self._stages for name, fields in stage.topics.items()}

    @property
    def reports(self) -> list[str]:
        """The topics that come in `messages`, beside `graph` and `events`."""
        return [topic for stage in self._stages for topic in stage.reports]

    def process(self, samples: ArrayLike, times: ArrayLike | None = None) -> Output:
        """Process (n, channels) samples, or (n, markers, 3). NaN is missing.

        `times` are their stamps in seconds. Without them, there are no gaps.
        """
        rows, stamps = _checked(self.stream, samples, times)
        blocks = self.blocks(rows, stamps)
        return gather(blocks, self.index, len(rows), self.stream, self.config, self.topics)

    def blocks(self, rows: NDArray[Any], times: Floats | None) -> Iterator[Block]:
        """As `process` on (n, channels) rows, in pieces that span no gap and no model change."""
        context, done = self._context, 0
        while done < len(rows):
            index = context.index
            if index >= self._boundary:
                self._cross_boundary()
            length = min(len(rows) - done, self._boundary - index, context.longest_block)
            if index < self._skip_until:
                context.index += length
            else:
                stamps = None if times is None else times[done : done + length]
                yield self._run(rows[done : done + length], stamps)
            done += context.index - index

    def apply(self, command: Command | Mapping[str, Any]) -> int:
        """Carry out a command from the next sample on, and return that sample's index."""
        command = parse_command(command)
        if (topic := getattr(command, "needs", None)) not in (None, *self.topics, *self.reports):
            raise InputError(
                f"The command {command.command!r} needs the section `{topic}`, which is not on "
                f"for stream {self.stream.name!r}. Add it to the configuration."
            )
        for stage in self._stages:
            stage.apply(command)
        fields = command.model_dump(exclude_none=True)
        self._journal.record(self.index, "command", command=fields)
        self._context.event("command", **fields)
        return self.index

    def finish(self) -> list[Message]:
        """The messages that still wait for a sample to go with, or for their second to pass."""
        for stage in self._stages:
            if stage.reports:
                self._fits.hurry(stage)
        return self._collect(self._latest_times[-1:], self.index)

    def fit_now(self, kind: type[Stage]) -> None:
        """At the end of a recording: let a stage learn from what it has not yet been asked for."""
        self._fits.hurry(next(stage for stage in self._stages if isinstance(stage, kind)))

    def deliver(self, name: str, asked: int, result: Values) -> None:
        """Hand back what the slow lane was asked for."""
        self._fits.deliver(name, asked, result)
        self._boundary = self.index

    def skip(self, count: int) -> None:
        """Pass over samples that were received but can no longer be read."""
        self._lose(count)
        self._context.index += count

    def memory(self) -> Values:
        """All that outlives a restart: models, marks and settings changed by command."""
        stages = {type(stage).__name__: stage.memory() for stage in self._stages}
        return {"context": self._context.memory(), "stages": stages}

    def resume(self, index: int, segment: int, memory: Values, after: float | None = None) -> None:
        """Go on from this index, knowing only `memory` and the stamp of the sample before."""
        self._context.index, self._segment = index, segment
        self._context.recall(memory["context"])
        self._build()
        self._gaps.follow(after)
        for stage in self._stages:
            if (remembered := memory["stages"].get(type(stage).__name__)) is not None:
                stage.recall(remembered)

    def restart(self, index: int, segment: int, memory: Values, after: float | None = None) -> None:
        """`resume`, as a new segment that is journalled and announced."""
        self.resume(index, segment, memory, after)
        self._journal.record(index, "restart", segment=segment, after=after)
        self._context.event("restart")

    def describe_graph(self) -> Message:
        return self._context.describe_model() | {"frozen": self._context.frozen}

    def describe_sensors(self) -> list[dict[str, Any]]:
        columns: dict[str, list[Any]] = {"sensor": self.sensors}
        for stage in self._stages:
            columns |= stage.describe_sensors()
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def _cross_boundary(self) -> None:
        index = self.index
        for entry in self._journal.scripted(index):
            self._repeat(entry)
        periodic = [stage for stage in self._stages if stage.period]
        if index >= self._skip_until:
            self._fits.land()
            if index > self._asked_at:
                self._asked_at = index
                for stage in periodic:
                    if index % stage.period == 0:
                        self._fits.ask(stage)
        self._boundary = int(
            min(
                self._journal.next_scripted(),
                self._fits.next_due(),
                *(index - index % stage.period + stage.period for stage in periodic),
            )
        )
        if index < self._skip_until:
            self._boundary = min(self._boundary, self._skip_until)

    def _repeat(self, entry: Entry) -> None:
        match entry["entry"]:
            case "command":
                self.apply(entry["command"])
            case "late" | "fit":
                self._fits.replay(entry)
            case "skip":
                self._lose(entry["samples"])
            case "restart":
                self.restart(self.index, entry["segment"], self.memory(), entry["after"])

    def _lose(self, count: int) -> None:
        self._journal.record(self.index, "skip", samples=count)
        self._interrupt("overrun", count / self.stream.rate)
        self._gaps.follow(None)
        self._skip_until = self.index + count
        self._boundary = self.index

    def _interrupt(self, cause: str, seconds: float) -> None:
        samples = max(0, round(seconds * self.stream.rate))
        self._context.event("gap", cause=cause, seconds=seconds, samples=samples)
        self._segment += 1
        for stage in self._stages:
            stage.interrupt()

    def _run(self, rows: NDArray[Any], times: Floats | None) -> Block:
        """Process rows up to the next gap."""
        context, block = self._context, Block()
        block.index = index = context.index
        if times is None:
            times = np.arange(index, index + len(rows)) / self.stream.rate
        else:
            length, missing = self._gaps.scan(times)
            if length < len(times):
                rows, times = rows[:length], times[:length]
            if missing:
                self._interrupt("source" if missing > 0 else "clock", missing)
        block.times = self._latest_times = times
        block.raw = rows.astype(np.float64, "C")
        for step in self._steps:
            step(block)
        block.segment, block.model = self._segment, context.model
        waiting = context.outbox or context.unannounced
        block.messages = self._collect(times, index) if waiting else []
        context.index += len(times)
        return block

    def _collect(self, times: Floats, index: int) -> list[Message]:
        """Empty the outbox. `times` are the stamps from `index` on."""
        context = self._context
        if context.unannounced:
            context.unannounced = False
            context.emit("graph", index, **context.describe_model())
            self._journal.record(index, "model", model=context.model)
        messages, context.outbox = context.outbox, []
        for message in messages:
            message.setdefault("time", float(times[max(message["index"] - index, 0)]))
            message["model"] = context.model
        # Events come before the graph at one index, wherever the chunks were cut.
        return sorted(messages, key=itemgetter("index", "topic"))


def _checked(
    stream: Stream, samples: ArrayLike, times: ArrayLike | None
) -> tuple[NDArray[Any], Floats | None]:
    rows, width = np.asarray(samples), len(stream.channels)
    shape = rows.shape
    if rows.dtype.kind not in "fiu":
        raise InputError(f"Samples must be real numbers, with NaN for missing, not {rows.dtype}.")
    if shape == (0,) or (stream.kind == "markers" and shape[1:] == (width / 3, 3)):
        rows = rows.reshape(len(rows), width)
    if rows.shape[1:] != (width,):
        wanted = f"(n, {width})" if stream.kind == "eeg" or width % 3 else f"(n, {width // 3}, 3)"
        raise InputError(
            f"Stream {stream.name!r} takes samples of shape {wanted}, time first, "
            f"but these have {shape}."
        )
    if times is None:
        return rows, None
    stamps = np.array(times, np.float64)
    if stamps.shape != (len(rows),):
        raise InputError(f"{len(rows)} samples need as many times, but these have {stamps.shape}.")
    return rows, stamps
