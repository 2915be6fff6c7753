"""Rows on disk, so that memory does not grow with a recording."""

from collections.abc import Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Tape:
    """All rows have the type and shape of the first. Nothing is mapped, so nothing stays cached."""

    def __init__(self, path: Path) -> None:
        self.path, self._length = path, 0

    def __len__(self) -> int:
        return self._length

    def append(self, rows: NDArray[Any]) -> None:
        self._dtype, self._shape = rows.dtype, rows.shape[1:]
        with self.path.open("ab") as file:
            file.write(np.ascontiguousarray(rows))
        self._length += len(rows)

    def __getitem__(self, span: slice) -> NDArray[Any]:
        (start, stop, _), width = span.indices(self._length), prod(self._shape)
        offset = start * width * self._dtype.itemsize
        values = np.fromfile(self.path, self._dtype, (stop - start) * width, offset=offset)
        return values.reshape(stop - start, *self._shape)


def windows(length: int, size: int, margin: int = 0) -> Iterator[tuple[slice, slice]]:
    """Spans that overlap by their margins, each with the place of its own rows within it."""
    for start in range(0, length, size):
        first, stop = max(0, start - margin), min(length, start + size)
        yield slice(first, min(length, stop + margin)), slice(start - first, stop - first)
