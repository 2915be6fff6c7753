"""Checks a C3D file's skeleton. ezc3d trusts it, and on damage can use up all memory."""

import math
import struct
from pathlib import Path

from streamgsp.io.files.damage import cut_short, malformed

_BLOCK_BYTES = 512
_MAX_BLOCKS = 2048
_C3D_KEY = 0x50
_BIG_ENDIAN_PROCESSOR = 86


def check_layout(path: Path) -> int:
    """Refuse a broken header or parameter section. Returns the frames that the header announces."""
    with path.open("rb") as file:
        content = file.read(_MAX_BLOCKS * _BLOCK_BYTES)
    if len(content) < 2 or content[0] < 2 or content[1] != _C3D_KEY:
        raise malformed(".c3d", "it does not begin with a C3D header")
    start = (content[0] - 1) * _BLOCK_BYTES
    if len(content) < start + 4:
        raise cut_short("it ends before its parameters")
    order = ">" if content[start + 3] == _BIG_ENDIAN_PROCESSOR else "<"
    first, last, data_block = struct.unpack_from(f"{order}6xHH6xH", content)
    if path.stat().st_size < (data_block - 1) * _BLOCK_BYTES:
        raise cut_short("it ends before its first frame")
    try:
        _walk_parameters(content, start + 4, order)
    except OverflowError, ValueError, IndexError, struct.error:
        raise malformed(".c3d", "its parameters are garbled") from None
    return last - max(first, 1) + 1  # frames count from 1, but some programs write 0


def _walk_parameters(content: bytes, at: int, order: str) -> None:
    """Each record links to the next, and what it claims to hold must fit before that."""
    while content[at]:
        name_length, group = struct.unpack_from("bb", content, at)
        at += 2 + abs(name_length)
        (link,) = struct.unpack_from(f"{order}H", content, at)
        end, at = at + link if link else len(content), at + 2
        if group > 0:  # a parameter; a group has a negative number
            item_bytes, rank = struct.unpack_from("bB", content, at)
            at += 2 + rank + abs(item_bytes) * math.prod(content[at + 2 : at + 2 + rank])
        (comment_length,) = struct.unpack_from("b", content, at)  # signed, as ezc3d takes it
        if not group or comment_length < 0 or at > end:
            raise ValueError
        if not link:
            return
        at = end
