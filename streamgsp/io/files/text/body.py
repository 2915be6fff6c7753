"""The rows of samples. They are parsed once, and their numbers wait in a temporary file."""

import re
from array import array
from collections.abc import Iterator
from itertools import takewhile
from os import SEEK_END
from tempfile import SpooledTemporaryFile
from weakref import finalize

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.files.damage import cut_short
from streamgsp.io.files.hints import Hints
from streamgsp.io.files.rates import measured_rate, true_rate
from streamgsp.io.files.recording import Recording
from streamgsp.io.files.text.layout import Layout
from streamgsp.io.files.text.numbers import Numbers, clock_seconds, number
from streamgsp.io.files.text.sheet import Row, Sheet
from streamgsp.layout.plan import check_channel_count

SLOWEST_HZ = 5.0
"""Times that give less are more likely milliseconds, or belong to summaries of a signal."""
_UNIX_MILLISECONDS = 1e11
_BLOCK_VALUES = 2**15
_FEWEST_ALIKE = 8
_HELD_BYTES = 2**22


class _Parsed:
    def __init__(self, width: int) -> None:
        self._file, self._width = SpooledTemporaryFile(_HELD_BYTES), width  # noqa: SIM115
        finalize(self, self._file.close)

    def add(self, values: list[float]) -> None:
        self._file.write(array("d", values))

    def blocks(self) -> Iterator[Floats]:
        size = 8 * self._width * (_BLOCK_VALUES // self._width + 1)
        for start in range(0, self._file.seek(0, SEEK_END), size):
            self._file.seek(start)
            yield np.frombuffer(self._file.read(size)).reshape(-1, self._width)


def read_body(sheet: Sheet, layout: Layout, name: str, hints: Hints) -> Recording:
    width = len(layout.channels)
    check_channel_count(width)
    per_row = len(layout.columns) // width
    numbers, times, notes = Numbers(sheet.separator), array("d"), list(layout.notes)
    events: list[tuple[int, str]] = []
    rows, cut_rows, is_clock = 0, 0, False
    parsed = _Parsed(width)
    for row in _rows(sheet, layout):
        if _may_be_cut(row, sheet, layout):
            cut_rows = 1
            notes.append(f"Line {row.line} is left out: no line break ends it, so it may be cut.")
            break
        parsed.add(numbers.read(_cells(row, layout), row.line))
        if layout.time is not None:
            cell = row.cells[layout.time]
            if is_clock := (seconds := clock_seconds(cell)) is not None:
                times.append(seconds or 0.0)
            elif not hints.rate:
                times.append(_time(cell, row.line, numbers))
        events += [(rows * per_row, text) for text in _events(row, layout)]
        rows += 1
    numbers.check_marks()
    if not rows:
        raise cut_short("it holds no whole row of samples")
    if rows + cut_rows < layout.announced:
        raise cut_short(f"it holds {rows} of the {layout.announced} frames that it announces")

    stamps = _seconds(np.array(times), layout, is_clock) if len(times) == rows else None
    if stamps is not None and not layout.rate and (is_clock or not hints.rate):
        _check_pace(measured_rate(stamps), layout, is_clock)
    rate = hints.rate or layout.rate
    if stamps is not None and not hints.rate:
        rate, mismatch = true_rate(name, rate, stamps) if rate else (measured_rate(stamps), ())
        notes += mismatch
    if not rate:
        raise InputError("It does not give its sampling rate. Give --rate in Hz.")

    description = Description(name, layout.type, rate, layout.channels, "float64")
    return Recording(description, parsed.blocks, rows * per_row, events, stamps, tuple(notes))


def _rows(sheet: Sheet, layout: Layout) -> Iterator[Row]:
    section = takewhile(lambda row: not layout.ends_at(row), sheet.rows(layout.first_line))
    return (row for row in section if not layout.skips(row))


def _may_be_cut(row: Row, sheet: Sheet, layout: Layout) -> bool:
    """A separator, a line break or a fixed number of decimals shows that a value is whole."""
    if row.is_ended:
        return False
    above = [r for r in sheet.head if layout.first_line <= r.line < row.line]
    forms = {(len(r.cells), re.sub(r"\d", "0", r.cells[-1]).lstrip("+-0")) for r in (row, *above)}
    if len(above) >= _FEWEST_ALIKE and len(forms) == 1 and forms.pop()[1]:
        return False
    return len(row.cells) <= 1 + max(*layout.columns, *layout.events, layout.time or 0)


def _cells(row: Row, layout: Layout) -> list[str]:
    cells = row.cells
    if layout.is_ragged and len(cells) > (layout.time or 0):
        cells = cells + [""] * (layout.width - len(cells))
    if len(cells) <= layout.last_needed or any(cells[layout.width :]):
        raise InputError(
            f"Line {row.line} has {row.width} cells where {layout.width} belong. Correct that "
            "row. If commas mark both decimals and columns, save it with another separator."
        )
    return [*map(cells.__getitem__, layout.columns)]


def _time(cell: str, line: int, numbers: Numbers) -> float:
    if not abs(number(cell) or 0.0) < 1e15 or number(cell) is None:
        raise InputError(
            f"Line {line} has {cell[:40]!r} where a time belongs. Write seconds or an ISO time "
            "there, or give --rate to do without the times."
        )
    return numbers.read([cell], line)[0]


def _events(row: Row, layout: Layout) -> Iterator[str]:
    for column in layout.events:
        if (value := number(row.key(column))) is None:
            yield row.cells[column]
        elif abs(value) > 0:
            yield f"{value:.15g}"


def _seconds(times: Floats, layout: Layout, is_clock: bool) -> Floats:
    if is_clock:
        return times
    return times * (layout.tick_s or (1e-3 if times[0] > _UNIX_MILLISECONDS else 1.0))


def _check_pace(rate: float, layout: Layout, is_clock: bool) -> None:
    if not rate and not is_clock:
        raise InputError("Its times do not advance. Give --rate in Hz.")
    if 0 < rate < SLOWEST_HZ:
        remedy = layout.advice if is_clock else "If its times are not seconds, give --rate in Hz."
        raise InputError(
            f"Its rows are {1 / rate:.3g} s apart, too far for EEG or motion capture. {remedy}"
        )
