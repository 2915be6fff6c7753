"""One file's processing, into a folder that appears whole or not at all."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from importlib.util import find_spec
from itertools import chain, groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.batch.arrays import Arrays
from streamgsp.batch.c3d import write_c3d
from streamgsp.batch.events import Blocks, Event, events_of, intervals
from streamgsp.batch.fif import as_raw
from streamgsp.batch.measures import Row, graph_of, measure
from streamgsp.batch.mending import Mender
from streamgsp.batch.plan import DONE, Job, Measured
from streamgsp.batch.tables import write_table
from streamgsp.batch.tape import Tape, windows
from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.graph.signals import as_rows
from streamgsp.io.files import Recording
from streamgsp.io.xdf.recorded import RecordedFile
from streamgsp.learning.moments import Moments
from streamgsp.offline import open_sources
from streamgsp.report import Summary, render
from streamgsp.rerun import Piece, rerun
from streamgsp.stages.context import Message
from streamgsp.status import Status

type Progress = Callable[[float], None]
"""Takes the share of the file that is done."""

TWO_SIDED = "Gaps in the repaired recording are filled from both sides, which is not causal."
NO_C3D = "No C3D file is written, since that needs Python 3.14. The positions are in `signal`."


def run(job: Job, progress: Progress = lambda _: None) -> None:
    for left in job.out.glob(f".{job.folder.name}.*"):  # by a run that was killed
        shutil.rmtree(left, ignore_errors=True)
    with TemporaryDirectory(prefix=f".{job.folder.name}.", dir=job.folder.parent) as scratch:
        (folder := Path(scratch, "results")).mkdir(0o700)
        measured = _Run(job, folder, progress).all_streams()
        (folder / DONE).write_bytes(job.receipt(measured))
        with suppress(FileNotFoundError):
            job.folder.rename(Path(scratch, "outdated"))
        folder.rename(job.folder)


class _Run:
    def __init__(self, job: Job, folder: Path, progress: Progress) -> None:
        self._job, self._folder, self._progress = job, folder, progress
        self._notes = [TWO_SIDED] * job.two_sided
        self._summaries: list[Summary] = []
        self._intervals: list[Row] = []
        self._log: list[Row] = []
        self._done = 0
        self._streams: Iterator[tuple[Recording | None, Iterator[Piece]]]
        if job.config is None and (file := _recorded_live(job.path)):
            self._about: dict[str, Any] = {"about": file.about, "journal": file.journal()}
            self._events = [Event(time, 0, text, "event") for time, text in file.events()]
            self._total = sum(track.count for track in file.tracks.values())
            runs = groupby(rerun(job.path, trust=job.trust), lambda piece: piece.stream)
            self._streams = ((None, pieces) for _, pieces in runs)
        else:
            sources, others = open_sources(job.path, job.config or Config(), job.hints)
            self._about, self._events = {}, events_of(sources, others)
            self._total = sum(source.recording.length or 0 for source in sources)
            self._notes += dict.fromkeys(note for s in sources for note in s.recording.notes)
            self._streams = ((source.recording, source.pieces()) for source in sources)

    def all_streams(self) -> list[Measured]:
        measured = [self._one_stream(*stream) for stream in self._streams]
        events = [event._asdict() for event in self._events]
        write_table(self._folder / "events.csv", events, *Event._fields)
        write_table(self._folder / "intervals.csv", self._intervals, "stream", "text", "start")
        write_table(self._folder / "log.csv", self._log, "stream", "time", "event")
        timed = [(event.time, event.text) for event in self._events]
        page = render(
            self._job.path.name, self._summaries, events=timed, notes=self._notes, **self._about
        )
        (self._folder / "report.html").write_text(page, "utf-8", "backslashreplace")
        return measured

    def _one_stream(self, recording: Recording | None, pieces: Iterator[Piece]) -> Measured:
        first = next(pieces)
        stream, config = first.stream, first.config
        number = 1 + sum(summary.stream.kind == stream.kind for summary in self._summaries)
        name = f"{stream.kind}-{number}" if number > 1 else stream.kind
        summary = Summary(stream, config, (recording and recording.length) or np.inf)
        moments = Moments.empty(len(stream.sensors))
        self._summaries.append(summary)
        blocks = Blocks()
        (scratch := self._folder.with_name(name)).mkdir()
        mender, clock = (
            Mender(stream, config, scratch, self._job.two_sided),
            Tape(scratch / "times"),
        )
        with closing(Arrays(self._folder / f"{name}.nc", stream)) as arrays:
            for piece in chain([first], pieces):
                for taker in (summary, mender, arrays, blocks):
                    taker.add(piece)
                clock.append(piece.times)
                moments = moments.updated(_measured(piece), fewest=round(stream.rate))
                self._log += [_logged(m, name) for m in piece.messages if m["topic"] == "events"]
                self._done += len(piece.times)
                self._progress(0.8 * self._done / self._total)
        mender.finish()
        self._write_repaired(name, mender, recording, clock)

        graph = summary.graph if config.graph.frozen else graph_of([moments], config.graph.method)
        Graph(graph.weights, stream.sensors).save(self._folder / f"{name}_graph.json")
        spans = intervals(blocks.events, None) + intervals(self._events, self._job.trial)
        whole = Event(-1e300, np.inf, "", "")
        (totals, *rows), products = measure(self._folder / f"{name}.nc", graph, [whole, *spans])
        if config.feedback and config.feedback.control.is_blind:  # they are the learning curve
            for row in (totals, *rows):
                del row["feedback_value"], row["feedback_reward"]
        for span, row in zip(spans, rows, strict=True):
            self._intervals.append({"stream": name, "text": span.text, "start": span.time} | row)
        shares = summary.statuses / summary.samples
        poor = [s for s, share in zip(stream.sensors, shares[0], strict=True) if share < 0.5]
        head = {"rate": stream.rate, "repaired_fraction": shares[Status.REPAIRED].mean()}
        return Measured(
            name,
            stream.kind,
            stream.sensors,
            poor,
            {key: float(value) for key, value in (head | totals).items()},
            moments.covariance.tolist(),
            products.tolist(),
            config.graph.method,
            graph.weights.tolist() if config.graph.frozen and config.graph.file else None,
        )

    def _write_repaired(
        self, name: str, mender: Mender, recording: Recording | None, clock: Tape
    ) -> None:
        events = _by_index(self._events, clock)
        if mender.stream.kind == "eeg":
            path = self._folder / f"{name}_repaired_raw.fif"
            as_raw(mender, recording, events).save(path, fmt="double", verbose="error")
        elif find_spec("ezc3d"):
            write_c3d(self._folder / f"{name}_repaired.c3d", mender, recording, events)
        else:
            self._notes.append(NO_C3D)


def _recorded_live(path: Path) -> RecordedFile | None:
    with suppress(InputError):
        if path.suffix.lower() == ".xdf" and (file := RecordedFile(path)).about:
            return file if any(entry["entry"] == "start" for entry in file.journal()) else None
    return None


def _measured(piece: Piece) -> Floats:
    out = piece.output
    values = (out.signal if out.velocity is None else out.velocity).copy()
    values[out.status != Status.MEASURED] = np.nan
    return as_rows(values)


def _logged(event: Message, stream: str) -> Row:
    fields = {key: value for key, value in event.items() if key not in ("topic", "model")}
    plain = {k: str(v) if isinstance(v, list | dict | tuple) else v for k, v in fields.items()}
    return plain | {"stream": stream}


def _by_index(events: list[Event], clock: Tape) -> list[tuple[int, str]]:
    """Those within the stream, each at the first sample that is not before it."""
    times, before = np.array([event.time for event in events]) - 1e-9, np.zeros(len(events), int)
    for span, _ in windows(len(clock), 2**16):
        before += np.sort(clock[span]).searchsorted(times)
    inside = (times > clock[:1] - 0.1) & (before < len(clock))
    return [(before.item(i), events[i].text) for i in np.flatnonzero(inside)]
