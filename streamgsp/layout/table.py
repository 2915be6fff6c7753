"""Tables of electrode places, as programs export them and people save them."""

import csv
import re
from collections.abc import Mapping

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.errors import InputError

_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_AXIS = re.compile(r"(?:pos\w*?[ _]?)?([xyz])(?:[ _]?[(\[].*|[ _][cm]?m)?")
_NAME_HEADINGS = ("label", "name", "site", "electrode", "chan")
_ABSENT = {"", "n/a", "na", "nan", "-"}


def read_table(text: str, where: str) -> Mapping[str, Floats]:
    """Read rows of a label and x, y, z. A heading row may give the columns another order.

    >>> read_table("Site;x;y;z\\nCz;0;0;9,5", "cap.csv")
    {'Cz': array([0. , 0. , 9.5])}
    """
    rows = _rows(text)
    start = next((line for line, row in rows.items() if {*"xyz"} <= {*map(_axis, row)}), 0)
    heading = [_axis(cell) or cell.casefold() for cell in rows.get(start, [])]
    if not heading and re.search(r"\btheta\b", text, re.IGNORECASE):
        raise InputError(f"{where} holds angles. Export it with the columns label, x, y and z.")

    points: dict[str, Floats] = {}
    for line, row in rows.items():
        if line <= start or _count_numbers(row) < 2:  # a title, a note or an unmeasured electrode
            continue
        label, cells = _by_heading(row, heading) if heading else _by_content(row)
        if label and all(cell.casefold() in _ABSENT for cell in cells):
            continue
        if not label or len(cells) != 3 or _count_numbers(cells) != 3:
            raise InputError(
                f"{where}, line {line}: {' '.join(row)!r:.80} is not a label with x, y and z. "
                "Correct it, or name the columns in a heading row."
            )
        point = np.array([float(cell.replace(",", ".").replace("−", "-")) for cell in cells])
        if not np.array_equal(points.setdefault(label, point), point):
            raise InputError(f"{where}, line {line}: {label} has a second position. Keep one.")
    return points


def _rows(text: str) -> dict[int, list[str]]:
    """Cells by line number, split at the separator that yields the most rows of numbers."""
    lines = {n: line[:10_000] for n, line in enumerate(text.splitlines(), 1)}

    def split(line: str, separator: str) -> list[str]:
        line = " ".join(line.split()) if separator == " " else line
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip().strip("'") for cell in cells]

    tables = ({n: split(line, separator) for n, line in lines.items()} for separator in "\t;,| ")
    table = max(tables, key=lambda rows: sum(_count_numbers(row) >= 3 for row in rows.values()))
    return {n: row for n, row in table.items() if any(row) and not _is_comment(row)}


def _is_comment(row: list[str]) -> bool:
    """A heading row counts even behind a comment sign."""
    return row[0].startswith(("#", "%", "//")) and not {*"xyz"} <= {*map(_axis, row)}


def _by_heading(row: list[str], heading: list[str]) -> tuple[str, list[str]]:
    if heading[0] in ("#", "%", "//") and len(row) < len(heading):
        heading = heading[1:]
    if len(row) == len(heading) + 1 and row[-1] and not _NUMBER.fullmatch(row[0]):
        heading = ["label", *heading] if heading[0] in "xyz" else heading  # as R writes row names
    if any(row[len(heading) :]):
        return "", []
    row = row + [""] * (len(heading) - len(row))
    others = [(name, cell) for name, cell in zip(heading, row, strict=False) if not _axis(name)]
    named = [cell for word in _NAME_HEADINGS for name, cell in others if word in name]
    candidates = named or [cell for _, cell in others if cell]
    label = min(candidates, key=lambda cell: bool(_NUMBER.fullmatch(cell)), default="")
    return label, [row[heading.index(axis)] for axis in "xyz"]


def _by_content(row: list[str]) -> tuple[str, list[str]]:
    """The label may come first or last, and the row may start with a running number."""
    numbers = [cell for cell in row if _NUMBER.fullmatch(cell)]
    label = " ".join(cell for cell in row if cell and not _NUMBER.fullmatch(cell))
    if len(numbers) == 4 and row[0].isdigit():
        return label or row[0], numbers[1:]
    return label, numbers


def _axis(cell: str) -> str:
    return match[1] if (match := _AXIS.fullmatch(cell.casefold().lstrip("#%/ "))) else ""


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
