"""`streamgsp report`. It imports when run, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Option

from streamgsp.errors import InputError
from streamgsp_services.logs import printable


def report(
    recording: Path,
    unblind: Annotated[bool, Option("--unblind", help="Name the arm, and show all.")] = False,
    trust: Annotated[bool, Option("--trust", help="Run the feature file that it names.")] = False,
) -> None:
    """Write an HTML report beside one of the service's recordings."""
    from streamgsp.io import private
    from streamgsp.io.xdf.recorded import RecordedFile
    from streamgsp.report import Summary, render
    from streamgsp.rerun import rerun

    summaries: list[Summary] = []
    for piece in rerun(recording, trust=trust, unblind=unblind):
        if not summaries or summaries[-1].stream is not piece.stream:
            summaries.append(Summary(piece.stream, piece.config))
        summaries[-1].add(piece)
    if not summaries:
        raise InputError(f"{recording} holds no processed samples, so there is nothing to report.")
    file = RecordedFile(recording)
    page = render(
        recording.stem, summaries, events=file.events(), about=file.about, journal=file.journal()
    )
    parts = [recording.stem, "unblinded" if unblind else "report"]
    print(printable(f"Wrote {private.create(recording.parent, parts, '.html', page.encode())}"))
