"""A plain table with a header row, which is also what muse-lsl writes."""

import re
from itertools import pairwise

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files.hints import STREAM_TYPES, Hints
from streamgsp.io.files.text.layout import Layout, is_data
from streamgsp.io.files.text.numbers import number
from streamgsp.io.files.text.sheet import HEAD_ROWS, Row, Sheet
from streamgsp.layout import kind_of
from streamgsp.layout.grouping import group_markers
from streamgsp.layout.labels import listed
from streamgsp.layout.plan import check_channel_count
from streamgsp.layout.units import is_length, is_voltage

_TICKS_S = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6}
_TIME = re.compile(r"t|times?|time[ _-]?stamps?|seconds|date[ _-]?time")
_COUNTER = re.compile(r"|unnamed: 0|index|(?:sample|frame)s?[ _]?(?:#|index|number)?")
_EVENT = re.compile(r"(?:marker|event|annotation|trigger|stim)s?\d?")
_WITH_UNIT = re.compile(r"(.{1,200}?)[ _]?[ _(\[]([^\W\d_]+)[)\]]?")


def table(sheet: Sheet, hints: Hints) -> Layout:
    names, units, first_line = _header(sheet)
    check_channel_count(names.width)
    found = {n: _channel(names.cells[n], units[n]) for n in range(names.width)}
    keys = {column: channel.label.casefold() for column, channel in found.items()}
    times = [column for column, key in keys.items() if _TIME.fullmatch(key)]
    events = [column for column, key in keys.items() if _EVENT.fullmatch(key)]
    counters = [column for column, key in keys.items() if _COUNTER.fullmatch(key)]
    rows = [row for row in sheet.head if row.line >= first_line]
    others = sorted(found.keys() - {*times, *events, *counters})
    columns = [column for column in others if not _is_text(rows, column)]
    channels = [found[column] for column in columns]

    markers = group_markers(channels)
    kind = hints.kind or kind_of(Description("", "", 0.0, tuple(channels)))
    if not hints.kind and 2 * 3 * len(markers) > len(channels):
        kind = "markers"
    if kind == "markers" and markers:
        kept = sorted(n for m in markers for n in (*m.columns, m.validity) if n >= 0)
        columns, channels = [columns[n] for n in kept], [channels[n] for n in kept]
    elif kind != "eeg" or not channels:
        raise InputError(
            f"The names on line {names.line} ({listed(name[:40] for name in names.cells)}) are not "
            "those of electrodes or markers. Give --kind eeg, or name the columns of each marker "
            "like LASI_X, LASI_Y and LASI_Z."
        )
    unused = [found[column].label for column in sorted({*others} - {*columns})]
    return Layout(
        STREAM_TYPES[kind],
        tuple(channels),
        columns,
        first_line,
        names.width,
        time=times[0] if times else None,
        tick_s=_TICKS_S.get(found[times[0]].unit.casefold()) if times else None,
        events=events,
        notes=(f"Left out as not samples: {listed(unused)}.",) if unused else (),
    )


def _header(sheet: Sheet) -> tuple[Row, list[str], int]:
    """The widest row of names that numbers follow, each column's unit, and the line after."""
    head = sheet.head
    candidates = [
        n for n, (row, below) in enumerate(pairwise(head)) if not is_data(row) and is_data(below)
    ]
    if not candidates:
        raise InputError(
            f"Its first {HEAD_ROWS} rows have no row of names with numbers below it. Give it a "
            "header row such as time,Fz,Cz, and then one row for each sample."
        )
    at = max(candidates, key=lambda n: head[n].width)
    last = head[at]
    if at and all(_is_unit(cell) for cell in last.cells if cell):
        return head[at - 1], last.cells + [""] * head[at - 1].width, last.line + 1
    return last, [""] * last.width, last.line + 1


def _channel(name: str, unit: str) -> Channel:
    """
    >>> _channel("Cz (mV)", "").unit, _channel("Right AUX", "").label
    ('mV', 'Right AUX')
    """
    if (match := _WITH_UNIT.fullmatch(name)) and _is_unit(match[2]):
        name, unit = match[1], match[2]
    return Channel(name.lstrip("#% "), unit=unit.strip("()[]"))


def _is_unit(text: str) -> bool:
    text = text.strip("()[]").casefold()
    return text.isalpha() and (text in _TICKS_S or is_voltage(text) or is_length(text))


def _is_text(rows: list[Row], column: int) -> bool:
    """Words throughout. Spoiled numbers have digits, and are refused where they stand."""
    cells = [cell for row in rows if (cell := row.key(column))]
    return bool(cells) and all(number(cell) is None and cell[0].isalpha() for cell in cells)
