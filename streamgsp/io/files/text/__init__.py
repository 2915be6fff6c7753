"""Recordings saved as text. The content tells the layout, since all share a few suffixes."""

from pathlib import Path

from streamgsp.io.files.hints import Hints
from streamgsp.io.files.recording import Recording
from streamgsp.io.files.text import amplifiers, cameras
from streamgsp.io.files.text.body import read_body
from streamgsp.io.files.text.sheet import Sheet
from streamgsp.io.files.text.table import table

SUFFIXES = (".csv", ".tsv", ".txt", ".trc")
_VENDORS = (
    *(cameras.trc, cameras.nexus, cameras.motive),
    *(amplifiers.openbci, amplifiers.brainflow, amplifiers.mind_monitor, amplifiers.bis),
)


def read(path: Path, name: str, hints: Hints) -> Recording:
    sheet = Sheet(path)
    layout = next(filter(None, (vendor(sheet) for vendor in _VENDORS)), None)
    return read_body(sheet, layout or table(sheet, hints), name, hints)
