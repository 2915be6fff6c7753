"""The text layouts of motion capture systems. Each function gives None for another's file."""

from itertools import dropwhile, islice

from streamgsp.errors import InputError
from streamgsp.io.files.damage import cut_short
from streamgsp.io.files.recording import marker_channels
from streamgsp.io.files.text.layout import Layout, positive
from streamgsp.io.files.text.sheet import Row, Sheet
from streamgsp.layout.units import is_length

_NEXUS_SECTIONS = {"trajectories", "devices", "model outputs", "joints", "segments", "events"}


def trc(sheet: Sheet) -> Layout | None:
    if not (rows := _from(sheet, "datarate")):
        return None
    keys, values, names, axes = _header(rows, 4)
    fields = {keys.key(column): cell for column, cell in enumerate(values.cells)}
    rate = positive(fields.get("datarate", ""), "DataRate")
    count = int(positive(fields.get("nummarkers", ""), "NumMarkers"))
    # Virtual markers may follow the counted ones, with names and no values.
    markers = [name for name in names.cells[2:] if name]
    if len(markers) < count:
        raise InputError(f"It names {len(markers)} of its {count} markers. Export it again.")
    return Layout(
        "MoCap",
        marker_channels(markers[:count], fields.get("units", "")),
        range(2, 2 + 3 * count),
        axes.line + 1,
        2 + 3 * len(markers),
        rate,
        time=0,  # its Time column is rounded to milliseconds
        tick_s=1 / rate,
        announced=int(positive(fields.get("numframes", ""), "NumFrames")),
        is_ragged=sheet.separator != " ",
    )


def nexus(sheet: Sheet) -> Layout | None:
    """Vicon Nexus writes one section after another, each with a title and a rate."""
    if not any(row.key(1) == "sub frame" for row in sheet.head):
        return None
    section = dropwhile(lambda row: row.key() != "trajectories", sheet.rows())
    if not (rows := list(islice(section, 5))):
        raise InputError("It has no Trajectories section. Export it from Nexus with trajectories.")
    _, rates, names, axes, units = _header(rows, 5)
    rate = positive(rates.cells[0], "the rate")
    starts = [x for x in _triples(axes) if is_length(units.key(x))]  # not velocities
    return Layout(
        "MoCap",
        tuple(c for x in starts for c in marker_channels([_name(names, x)], units.key(x))),
        _coordinates(starts),
        units.line + 1,
        axes.width,
        rate,
        time=0,
        tick_s=1 / rate,
        is_ragged=True,
        ends_at=lambda row: row.key() in _NEXUS_SECTIONS,
    )


def motive(sheet: Sheet) -> Layout | None:
    if not (rows := _from(sheet, "format version")):
        return None
    size = next((n for n, row in enumerate(rows, 1) if row.key() == "frame"), len(rows) + 1)
    pairs, types, names, *_, measures, axes = _header(rows, max(size, 5))
    fields = {pairs.key(column - 1): pairs.key(column) for column in range(1, len(pairs.cells), 2)}
    starts = [x for x in _triples(axes) if measures.key(x) == "position"]
    # Rigid bodies, bones and their markers are solved, not measured.
    starts = [x for x in starts if types.key(x) == "marker"] or starts
    return Layout(
        "MoCap",
        marker_channels((_name(names, x) for x in starts), fields.get("length units", "")),
        _coordinates(starts),
        axes.line + 1,
        max(axes.width, measures.width),
        positive(fields.get("export frame rate", ""), "Export Frame Rate"),
        time=1,
        announced=int(positive(fields.get("total exported frames", "1"), "its frames")),
    )


def _from(sheet: Sheet, key: str) -> list[Row]:
    return list(dropwhile(lambda row: row.key() != key, sheet.head))


def _header(rows: list[Row], size: int) -> list[Row]:
    if len(rows) < size or not rows[size - 1].is_ended:
        raise cut_short("it ends within its header")
    return rows[:size]


def _name(names: Row, column: int) -> str:
    return "".join(names.cells[column : column + 1])


def _triples(axes: Row) -> list[int]:
    """The X column of each X, Y, Z."""
    return [x for x in range(axes.width) if [axes.key(x + n) for n in range(3)] == [*"xyz"]]


def _coordinates(starts: list[int]) -> list[int]:
    if not starts:
        raise InputError("It holds no marker positions. Export it again with its markers.")
    return [x + axis for x in starts for axis in range(3)]
