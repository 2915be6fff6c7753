"""Tables of text that people type: lists of recordings, labels and events."""

from pathlib import Path

from streamgsp.errors import InputError, suggest
from streamgsp.io.files.text.sheet import Sheet


def read_columns(table: Path, *names: str) -> list[list[str]]:
    """Columns by their headings, in any letter case. A title may stand above these."""
    try:
        rows = list(Sheet(table).rows())
    except (OSError, InputError) as error:
        raise InputError(f"Cannot read {table}: {getattr(error, 'strerror', error)}") from None
    keys = [[cell.casefold() for cell in row.cells] for row in rows]
    wanted = [name.casefold() for name in names]
    top = max(range(len(rows)), key=lambda i: len({*wanted} & {*keys[i]}), default=None)
    for name, key in zip(names, wanted, strict=True):
        if top is None or key not in keys[top]:
            known = [] if top is None else rows[top].cells
            raise InputError(f"{table} has no column {name!r}. {suggest(name, known)}")
    assert top is not None
    columns, body = [keys[top].index(key) for key in wanted], rows[top + 1 :]
    for row in body:
        for name, column in zip(names, columns, strict=True):
            if not row.key(column):
                raise InputError(f"Line {row.line} of {table} has no {name}. Fill it in.")
    return [[row.cells[column] for row in body] for column in columns]
