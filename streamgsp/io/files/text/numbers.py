"""Numbers and times as people write them."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime

from streamgsp.errors import InputError

_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def number(cell: str) -> float | None:
    """With either decimal mark. NaN for a missing value, and None for anything else."""
    try:
        return float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return math.nan if cell.casefold() in _MISSING else None


def clock_seconds(cell: str) -> float | None:
    """An ISO date and time, or a time of day."""
    if ":" in cell:
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(cell if "-" in cell[:5] else f"1970-01-01T{cell}")
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return None


class Numbers:
    """Reads the cells of one file, and refuses to guess what a comma in them means."""

    def __init__(self, separator: str) -> None:
        self._examples: dict[str, str] = {}
        self._is_comma_decimal = separator == ";"

    def read(self, cells: list[str], line: int) -> list[float]:
        text = "".join(cells)
        for mark in ".,":
            if mark in text and mark not in self._examples:
                cell = next(cell for cell in cells if mark in cell)
                self._examples[mark] = f"{cell[:40]!r} on line {line}"
        if "," in text and not self._is_comma_decimal:
            self._is_comma_decimal = any("," in c and not _THOUSANDS.fullmatch(c) for c in cells)
        try:
            return list(map(float, cells))
        except ValueError:
            return [_required(cell, line) for cell in cells]

    def check_marks(self) -> None:
        if len(self._examples) > 1:
            raise InputError(
                f"It has both {self._examples['.']} and {self._examples[',']}, so its decimal "
                "mark is ambiguous. Save it with one decimal mark and no thousands separator."
            )
        if "," in self._examples and not self._is_comma_decimal:
            raise InputError(
                f"The comma of {self._examples[',']} could mark decimals or thousands. "
                "Save it with decimal points and no thousands separator."
            )


def _required(cell: str, line: int) -> float:
    if (value := number(cell)) is None:
        raise InputError(
            f"Line {line} has {cell[:40]!r} where a number belongs. Correct or empty that cell, "
            "and save numbers without units or thousands separators."
        )
    return value
