"""Recordings on disk: XDF, EEG through MNE, C3D, MATLAB arrays and text."""

import os
from pathlib import Path

from streamgsp.errors import InputError
from streamgsp.io.files import c3d, eeg, matlab, text, xdf
from streamgsp.io.files.hints import Hints
from streamgsp.io.files.recording import Recording
from streamgsp.layout import kind_of
from streamgsp.layout.labels import listed

__all__ = [
    "Hints",
    "Recording",
    "has_sensors",
    "looks_like_recording",
    "open_recording",
    "open_recordings",
    "require_sensors",
]

_READERS = {
    **dict.fromkeys(eeg.SUFFIXES, eeg.read),
    **dict.fromkeys(text.SUFFIXES, text.read),
    ".c3d": c3d.read,
    ".mat": matlab.read,
}
_FOLDER_FORMATS = {".mff", ".mefd", ".ds"}
# Parts of a recording that people open by mistake, and the part that leads to the others.
_HEADERS = {".fdt": ".set", ".eeg": ".vhdr", ".vmrk": ".vhdr", ".dat": ".vhdr"}


def open_recording(path: str | os.PathLike[str], hints: Hints | None = None) -> Recording:
    """A file's first EEG or motion stream. If it cannot be used, an `InputError` says why."""
    recordings = open_recordings(path, hints)
    require_sensors(path, recordings)
    return recordings[0]


def require_sensors(path: str | os.PathLike[str], recordings: list[Recording]) -> None:
    if not has_sensors(recordings[0]):
        found = listed(f"{r.description.name!r} of type {r.description.type!r}" for r in recordings)
        raise InputError(
            f"{path} holds no EEG or motion capture, only {found}. If the first is one of them, "
            "give --kind, or `kind` in a config."
        )


def has_sensors(recording: Recording) -> bool:
    return kind_of(recording.description) in {"eeg", "markers"}


def open_recordings(path: str | os.PathLike[str], hints: Hints | None = None) -> list[Recording]:
    """Every stream of a file, with EEG and motion first and text last. `hints` are the first's."""
    path, hints = Path(path), hints or Hints()
    suffix = _suffix(path)
    try:
        _check(path, suffix)
        if suffix == ".xdf":
            found = xdf.read(path)
        else:
            found = [_READERS[suffix](path, path.name[: -len(suffix)], hints)]
        found.sort(key=lambda each: (not has_sensors(each), each.description.dtype == "string"))
        return [hints.applied_to(found[0]), *found[1:]]
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check the path and its permissions."
        ) from None


def looks_like_recording(path: Path) -> bool:
    """By its name alone."""
    if path.is_dir():
        return _suffix(path) in _FOLDER_FORMATS
    return _suffix(path) in (".xdf", *_READERS) and not _header_of(path)


def _suffix(path: Path) -> str:
    return ".fif.gz" if path.name.lower().endswith(".fif.gz") else path.suffix.lower()


def _header_of(part: Path) -> Path | None:
    header = _HEADERS.get(_suffix(part))
    siblings = map(part.with_suffix, (header, header.upper()) if header else ())
    return next((sibling for sibling in siblings if sibling.exists()), None)


def _check(path: Path, suffix: str) -> None:
    size = path.stat().st_size
    if path.is_dir():
        if suffix in _FOLDER_FORMATS:
            return
        raise InputError("It is a folder. Name one recording inside it.")
    if not path.is_file():
        raise InputError("It is a pipe or a device. Save the recording as a file first.")
    if header := _header_of(path):
        raise InputError(f"It is only one part of a recording. Open {header.name}.")
    if suffix not in (known := (".xdf", *_READERS)):
        cause = f"The suffix {suffix} names no supported format" if suffix else "It has no suffix"
        raise InputError(f"{cause}. Use a file that ends in one of {', '.join(known)}.")
    if not size:
        raise InputError("It is empty. Copy or export it again.")
    path.open("rb").close()  # so that a lack of permission is not taken for damage
