"""`streamgsp learn`."""

from pathlib import Path

from streamgsp.config import Config
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.graph import Graph
from streamgsp.io.files import Hints, open_recording
from streamgsp.pipeline import Pipeline
from streamgsp.stages.learning import GraphLearning
from streamgsp.stream import Stream
from streamgsp_services.logs import printable

SHORTEST_S = 1.5
FOR_EVER_S = 1e12


def learn_from_file(file: Path, out: Path, config: Config) -> None:
    """Run the live pipeline over the whole file, forgetting nothing."""
    _refuse_to_destroy(out)
    # A file has no name on the network, so a sole entry is meant for it.
    sole = config.streams[0] if len(config.streams) == 1 else None
    entry = config.entry_for(Description(file.stem, "", 0.0, ())) or sole
    recording = open_recording(file, Hints(entry.rate, kind=entry.kind) if entry else None)
    entry = config.entry_for(recording.description) or entry
    stream = Stream.from_description(recording.description, entry)
    settings = config.narrowed(entry).model_dump()
    settings["graph"] |= {"frozen": False, "memory": FOR_EVER_S, "file": None}
    pipeline = Pipeline(stream, settings)
    for chunk in recording.chunks():
        stamps = None if recording.stamps is None else recording.stamps[pipeline.index :]
        for _ in pipeline.blocks(chunk, stamps):
            pass
    pipeline.fit_now(GraphLearning)
    seconds = pipeline.index / stream.rate
    if seconds < SHORTEST_S or pipeline.describe_graph()["origin"] != "learned":
        raise InputError(
            f"{file} holds too little to learn from ({seconds:.1f} s). Use a recording of several "
            "seconds in which the sensors differ from one another."
        )
    pipeline.graph.save(out)
    for note in (*recording.notes, *stream.notes):
        print(printable(note))
    print(
        f"Saved a graph of {len(stream.sensors)} sensors, learned from {seconds:.0f} s, to {out}."
    )


def _refuse_to_destroy(out: Path) -> None:
    if out.exists():
        try:
            Graph.load(out)
        except InputError:
            raise InputError(
                f"{out} exists and is not a saved graph. Choose another --out."
            ) from None
