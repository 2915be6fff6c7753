"""Versioned JSON files, such as saved graphs and classifiers."""

from pathlib import Path
from typing import ClassVar, Self

import msgspec

from streamgsp.errors import InputError

MAX_BYTES = 200_000_000


class _Header(msgspec.Struct):
    version: int = 1


class Document(msgspec.Struct, kw_only=True, tag_field="format"):
    """A subclass names its format with `tag`."""

    NAME: ClassVar[str]
    REMEDY: ClassVar[str]
    NEWEST: ClassVar[int] = 1
    version: int = 1

    @classmethod
    def load(cls, path: str | Path, text: str | None = None) -> Self:
        """With `text`, the path only names it in messages."""
        text = read_text(Path(path)) if text is None else text
        try:
            if (version := msgspec.json.decode(text, type=_Header).version) > cls.NEWEST:
                raise InputError(
                    f"{path} has format version {version}, and this release reads up to "
                    f"{cls.NEWEST}. Upgrade streamgsp."
                )
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(f"{path} is not a saved {cls.NAME} ({error}). {cls.REMEDY}") from None

    @classmethod
    def refuse_to_destroy(cls, path: Path) -> None:
        """Only a file of its own kind may be overwritten."""
        if path.exists():
            try:
                cls.load(path)
            except InputError:
                raise InputError(
                    f"{path} exists and is not a saved {cls.NAME}. Choose another --out."
                ) from None

    def save(self, path: str | Path) -> None:
        """The file appears whole or not at all."""
        unfinished = Path(path).with_name(f".{Path(path).name}.part")
        try:
            unfinished.write_bytes(msgspec.json.encode(self))
            unfinished.replace(path)
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            raise InputError(
                f"Cannot write {path}: {error.strerror}. Choose another place."
            ) from None


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over 200 MB, too large for a graph or a classifier.")
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
