"""The text layouts of EEG programs. Each function gives None for another's file."""

import re

from streamgsp.description import Channel
from streamgsp.errors import InputError
from streamgsp.io.files.damage import cut_short
from streamgsp.io.files.text.layout import Layout, is_data, positive
from streamgsp.io.files.text.numbers import number
from streamgsp.io.files.text.sheet import Row, Sheet
from streamgsp.layout.plan import check_channel_count

# The electrodes of Ganglion, Cyton and Cyton with Daisy, by the columns that BrainFlow writes.
_BRAINFLOW_ELECTRODES = {15: 4, 24: 8, 32: 16}


def openbci(sheet: Sheet) -> Layout | None:
    """Since version 5 of the GUI, a row of names follows the comments."""
    comments = " ".join(" ".join(row.cells) for row in sheet.head if row.key().startswith("%"))
    if "openbci" not in comments.casefold():
        return None
    first = next((row for row in sheet.head if is_data(row)), None)
    if not first:
        raise cut_short("it ends within its header")
    names = next((row for row in sheet.head if row.key() == "sample index"), None)
    keys = [cell.casefold() for cell in names.cells] if names else []
    stated = dict(re.findall(r"(channels|rate) *= *([\d.,]+)", comments.casefold()))
    count = int(positive(stated.get("channels", ""), "the number of channels"))
    check_channel_count(count)
    time = keys.index("timestamp") if "timestamp" in keys else None
    if not names and _is_unix_time(first.key(first.width - 1)):
        time = first.width - 1
    return Layout(
        "EEG",
        _electrodes(count),
        range(1, 1 + count),
        first.line,
        max(len(keys), len(first.cells)),
        positive(stated.get("rate", ""), "the sample rate"),
        time,
        events=[column for column, key in enumerate(keys) if key == "marker channel"],
    )


def brainflow(sheet: Sheet) -> Layout | None:
    """No header: a counter, the electrodes, other sensors, Unix time and a marker."""
    first = next((row for row in sheet.head if row.width > 4), None)
    if not (first and is_data(first) and _is_unix_time(first.key(first.width - 2))):
        return None
    if not (count := _BRAINFLOW_ELECTRODES.get(width := first.width)):
        raise InputError(
            f"It looks like BrainFlow's, but its {width} columns are not those of an OpenBCI "
            "board. Add a header row that names the electrodes and the time column."
        )
    columns = range(1, 1 + count)
    return Layout(
        "EEG", _electrodes(count), columns, first.line, width, time=width - 2, events=[width - 1]
    )


def mind_monitor(sheet: Sheet) -> Layout | None:
    """Band powers and motion stand beside the raw EEG, and events have rows of their own."""
    if not (names := next((row for row in sheet.head if _raw_columns(row)), None)):
        return None
    columns = _raw_columns(names)
    return Layout(
        "EEG",
        tuple(Channel(names.cells[column][4:], "EEG", "microvolts") for column in columns),
        columns,
        names.line + 1,
        names.width,
        time=0,
        skips=lambda row: not row.key(columns[0]) and "/muse/" in row.key(row.width - 1),
        advice="Record again with Mind Monitor's recording interval set to Constant.",
    )


def bis(sheet: Sheet) -> Layout | None:
    """A BIS monitor's export. Its columns ch[0], ch[1] and so on are consecutive samples."""
    start = ["ch", "time", "ch[0]"]
    if not (names := next((r for r in sheet.head if [*map(r.key, range(3))] == start), None)):
        return None
    if len({row.key() for row in sheet.rows(names.line + 1) if row.is_ended}) > 1:
        raise InputError("Its rows belong to several channels. Keep those of one.")
    note = f"Each row is taken as {names.width - 2} consecutive samples of one channel."
    columns = range(2, names.width)
    return Layout("EEG", (Channel("ch1"),), columns, names.line + 1, names.width, notes=(note,))


def _electrodes(count: int) -> tuple[Channel, ...]:
    return tuple(Channel(f"ch{n + 1}", "EEG", "microvolts") for n in range(count))


def _is_unix_time(cell: str) -> bool:
    return 1e9 < (number(cell) or 0.0) < 1e13


def _raw_columns(row: Row) -> list[int]:
    if row.key() != "timestamp":
        return []
    return [column for column in range(row.width) if row.key(column).startswith("raw_")]
