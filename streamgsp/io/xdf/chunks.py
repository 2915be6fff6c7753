"""The framing of an XDF file."""

import os
import struct
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO, NamedTuple

MAGIC = b"XDF:"


class Tag(IntEnum):
    FILE_HEADER = 1
    STREAM_HEADER = 2
    SAMPLES = 3
    CLOCK_OFFSET = 4
    BOUNDARY = 5
    STREAM_FOOTER = 6


class Chunk(NamedTuple):
    tag: int
    start: int
    """Where its content begins in the file."""
    stop: int


def counted(number: int) -> bytes:
    """A length or a count."""
    return struct.pack("<BI", 4, number)


def framed(tag: Tag, content: bytes) -> bytes:
    return counted(len(content) + 2) + struct.pack("<H", tag) + content


def walk(file: BinaryIO) -> Iterator[Chunk]:
    """The complete chunks, up to the first that is cut short or damaged."""
    size, position = os.fstat(file.fileno()).st_size, len(MAGIC)
    file.seek(0)
    if file.read(position) != MAGIC:
        return
    while True:
        file.seek(position)
        head = file.read(11)
        if not head or (width := head[0]) not in (1, 4, 8):
            return
        length = int.from_bytes(head[1 : 1 + width], "little")
        start = position + 1 + width
        if length < 2 or (position := start + length) > size:
            return
        yield Chunk(int.from_bytes(head[1 + width : 3 + width], "little"), start + 2, position)


def whole_chunks(path: Path) -> int:
    """How many bytes of a file are complete chunks. pyxdf can misread what lies beyond."""
    with path.open("rb") as file:
        return max((chunk.stop for chunk in walk(file)), default=0)
