"""The file format of saved graphs."""

from pathlib import Path

import msgspec

from streamgsp.errors import InputError
from streamgsp.graph.laplacians import Kind

VERSION = 1
MAX_BYTES = 200_000_000


class _Header(msgspec.Struct, kw_only=True, tag_field="format", tag="streamgsp-graph"):
    version: int = VERSION


class SavedGraph(_Header, tag="streamgsp-graph"):
    labels: tuple[str, ...] | None
    weights: list[list[float]]
    basis: list[list[float]]
    laplacian: Kind = "combinatorial"


def write(path: Path, graph: SavedGraph) -> None:
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_bytes(msgspec.json.encode(graph))
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def read(path: Path) -> SavedGraph:
    remedy = "Make one with `streamgsp learn` or `Graph.save`."
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over 200 MB, too large for a saved graph. {remedy}")
        text = path.read_text(encoding="utf-8-sig")
        if (version := msgspec.json.decode(text, type=_Header).version) > VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads up to {VERSION}. "
                "Upgrade streamgsp."
            )
        return msgspec.json.decode(text, type=SavedGraph)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{path} is not a saved graph ({error}). {remedy}") from None
