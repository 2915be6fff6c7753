"""What the header of a text file says of the rows below it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from streamgsp.description import Channel
from streamgsp.errors import InputError
from streamgsp.io.files.text.numbers import clock_seconds, number
from streamgsp.io.files.text.sheet import Row

_COMMENT = re.compile(r"%|#(?!N/A$|[A-Z/0]+[!?]$)")
"""A spreadsheet's errors begin like one."""


@dataclass(frozen=True)
class Layout:
    type: str
    channels: tuple[Channel, ...]
    columns: Sequence[int]
    """Where the values are. A row with several samples has each channel's column for each."""
    first_line: int
    width: int
    """No row has a value beyond this many cells."""
    rate: float | None = None
    time: int | None = None
    """The column of times or frame numbers."""
    tick_s: float | None = None
    """The unit of that column. None for seconds, or Unix milliseconds where they are too large."""
    events: Sequence[int] = ()
    """The columns in which anything but nothing and 0 is an event."""
    announced: int = 0
    """The rows that the header promises."""
    is_ragged: bool = False
    """Whether rows leave out the missing values at their end."""
    ends_at: Callable[[Row], bool] = lambda _: False
    skips: Callable[[Row], bool] = lambda row: bool(_COMMENT.match(row.cells[0]))
    advice: str = "Use a file with one row for each sample."
    """For a file whose rows are too far apart."""
    notes: tuple[str, ...] = ()

    @cached_property
    def last_needed(self) -> int:
        """The last column without which a row is no sample."""
        return max(*self.columns, self.time or 0)


def is_data(row: Row) -> bool:
    """Whether most of its cells are numbers or times."""
    cells = [cell for cell in row.cells if cell]
    numeric = sum(number(cell) is not None or clock_seconds(cell) is not None for cell in cells)
    return 2 * numeric > len(cells)


def positive(cell: str, what: str) -> float:
    """A figure from a header."""
    if not 0 < (value := number(cell) or 0.0) < 1e12:
        raise InputError(f"Its header gives {cell[:40]!r} as {what}. Correct or export it again.")
    return value
