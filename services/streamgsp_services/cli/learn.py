"""`streamgsp learn`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from streamgsp_services.cli.options import Content, Rate, Settings, Unit, Variable, load_config
from streamgsp_services.logs import printable


def learn(
    file: Path,
    out: Annotated[Path, Option(help="Where to save the graph, as JSON.", metavar="GRAPH")],
    config: Settings = None,
    rate: Rate = None,
    unit: Unit = None,
    kind: Content = None,
    variable: Variable = None,
) -> None:
    """Learn a graph from a recording, to start from or to freeze."""
    from streamgsp.graph.storage import SavedGraph
    from streamgsp.io.files import Hints
    from streamgsp.offline import open_sources

    SavedGraph.refuse_to_destroy(out)
    [source, *_], _ = open_sources(file, load_config(config), Hints(rate, unit, kind, variable))
    pipeline = source.learned()
    pipeline.graph.save(out)
    for note in source.notes:
        print(printable(note))
    sensors, seconds = len(pipeline.sensors), pipeline.index / source.stream.rate
    print(f"Saved a graph of {sensors} sensors, learned from {seconds:.0f} s, to {out}.")
