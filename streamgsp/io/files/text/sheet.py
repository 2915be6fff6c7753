"""A text file as rows of cells, however it was saved."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from streamgsp.description import MAX_CHANNELS
from streamgsp.errors import InputError

MAX_LINE = 2**20
MAX_COLUMNS = 4 * MAX_CHANNELS
HEAD_ROWS = 100
"""The samples must begin within this many rows that are not empty."""
_SEPARATORS = "\t;|,"  # in this order, since a comma may also be the decimal mark


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_ended: bool
    """False for a last row that no line break follows, and that may therefore be cut."""

    def key(self, column: int = 0) -> str:
        """A cell without its case, or nothing beyond the row's end."""
        return self.cells[column].casefold() if column < len(self.cells) else ""

    @property
    def width(self) -> int:
        """Without the empty cells that spreadsheets add to its end."""
        return next(n for n in range(len(self.cells), 0, -1) if self.cells[n - 1])


class Sheet:
    def __init__(self, path: Path) -> None:
        self.path = path
        lines = islice((text for _, text in self._lines() if re.search(r"\w", text)), HEAD_ROWS)
        self.separator = _separator(list(lines))
        self.head = list(islice(self.rows(), HEAD_ROWS))

    def rows(self, first_line: int = 1) -> Iterator[Row]:
        """Those that are not empty."""
        for line, text in self._lines():
            if line >= first_line and any(cells := self._split(text, line)):
                yield Row(line, cells, text.endswith("\n"))

    def _lines(self) -> Iterator[tuple[int, str]]:
        with self.path.open(encoding="utf-8-sig", errors="replace") as file:
            for line, text in enumerate(iter(lambda: file.readline(MAX_LINE + 1), ""), 1):
                if len(text) > MAX_LINE:
                    raise InputError(
                        f"Line {line} is longer than {MAX_LINE} characters. "
                        "Save one row for each sample."
                    )
                if "\0" in text:
                    raise InputError(f"Line {line} is not UTF-8 text. Save the file as UTF-8.")
                yield line, text

    def _split(self, text: str, line: int) -> list[str]:
        if '"' in text:
            try:
                cells = next(csv.reader([text], delimiter=self.separator, skipinitialspace=True))
            except csv.Error as error:
                raise InputError(f"Line {line} is not a row of cells ({error}).") from None
        else:
            cells = text.split(None if self.separator == " " else self.separator)
        if len(cells) > MAX_COLUMNS:
            raise InputError(
                f"Line {line} has more than {MAX_COLUMNS} columns. "
                "Save one row for each sample, and one column for each channel."
            )
        return [cell.strip() for cell in cells]


def _separator(lines: list[str]) -> str:
    """Judged by a row of numbers, since titles and names may hold any sign."""
    numeric = [text for text in lines if len(re.findall(r"\d", text)) > sum(map(str.isalpha, text))]
    # The last line may be cut, and the first few may be dates above the header.
    typical = (numeric or lines or [""])[-2:][0]
    if found := next((sign for sign in _SEPARATORS if sign in typical), None):
        return found
    return " " if len(typical.split()) > 1 else ","
