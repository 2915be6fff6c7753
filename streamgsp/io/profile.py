"""What was learned of one person on one stream, kept for their next visit."""

from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec
import numpy as np

from streamgsp.errors import InputError
from streamgsp.io import private
from streamgsp.io.wire import pack, unpack

VERSION = 1
SUFFIX = ".profile"
_GRAPH = ("origin", "weights", "eigenvalues", "basis", "anchored")

type Values = dict[str, Any]


class _File(msgspec.Struct, tag_field="format", tag="streamgsp-profile"):
    version: int
    checksum: int
    content: bytes


def profile_folder(recordings: str | Path, participant: str) -> Path:
    return Path(recordings) / "profiles" / private.file_name(participant)


def save_profile(folder: Path, stream: str, memory: Values) -> Path:
    """What belongs to the visit and not the person is left out, such as marks and the filter."""
    content = pack(
        {
            "sensors": memory["context"]["sensors"],
            "graph": {key: memory["context"][key] for key in _GRAPH},
            "stages": {
                name: _personal(kept) for name, kept in memory["stages"].items() if name != "Marks"
            },
        }
    )
    return private.create(
        folder / private.file_name(stream),
        [],
        SUFFIX,
        pack(_File(VERSION, crc32(content), content)),
    )


def newest_profile(folder: Path, stream: str) -> Values:
    if not (paths := list((folder / private.file_name(stream)).glob(f"*{SUFFIX}"))):
        raise InputError(f"Nothing of stream {stream!r} is saved in {folder}.")
    return read_profile(max(paths))


def read_profile(path: Path) -> Values:
    try:
        file = msgspec.msgpack.decode(path.read_bytes(), type=_File)
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"{path} is not a readable profile ({error}). Move it away.") from None
    if file.version > VERSION:
        raise InputError(f"{path} has format version {file.version}. Upgrade streamgsp.")
    if crc32(file.content) != file.checksum:
        raise InputError(f"{path} is damaged. Move it away, and the one before it is used.")
    return unpack(file.content)


def with_profile(memory: Values, profile: Values) -> Values:
    """A new pipeline's memory, with each model of the profile that fits its settings."""
    if profile["sensors"] != memory["context"]["sensors"]:
        raise InputError("The profile was saved with other sensors. Use the same cap or markers.")
    stages = {
        name: fresh | saved
        if _alike(saved := profile["stages"].get(name), _personal(fresh))
        else fresh
        for name, fresh in memory["stages"].items()
    }
    # A graph that the configuration fixes stays, since results are compared on it.
    graph = {} if memory["context"]["frozen"] else profile["graph"]
    return {"context": memory["context"] | graph, "stages": stages}


def _personal(memory: Values) -> Values:
    return {key: value for key, value in memory.items() if key != "visit"}


def _alike(saved: Any, fresh: Any) -> bool:
    """Whether it has all of that structure. An axis that starts empty may have any length."""
    if isinstance(fresh, dict):
        has_all = isinstance(saved, dict) and saved.keys() >= fresh.keys()
        return has_all and all(_alike(saved[key], fresh[key]) for key in fresh)
    if isinstance(fresh, np.ndarray):
        return (
            isinstance(saved, np.ndarray)
            and (saved.dtype, saved.ndim) == (fresh.dtype, fresh.ndim)
            and all(b in (0, a) for a, b in zip(saved.shape, fresh.shape, strict=True))
        )
    return saved is not None
