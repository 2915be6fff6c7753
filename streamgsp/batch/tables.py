"""Tables that pandas and spreadsheets open."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write_table(path: Path, rows: Sequence[Mapping[str, Any]], *headings: str) -> None:
    """The columns are `headings`, and then any others that a row has."""
    columns = dict.fromkeys([*headings, *(name for row in rows for name in row)])
    # Without the byte-order mark, Excel takes UTF-8 for something else.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows({name: _cell(value) for name, value in row.items()} for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA_SIGNS) else value
    return "" if value is None or value != value else f"{value:.12g}"
