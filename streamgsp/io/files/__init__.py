"""Recordings on disk: EEG through MNE, and motion capture in C3D."""

import os
from pathlib import Path

from streamgsp.errors import InputError
from streamgsp.io.files import c3d, eeg
from streamgsp.io.files.recording import Recording

__all__ = ["Recording", "open_recording"]

_READERS = dict.fromkeys(eeg.SUFFIXES, eeg.read) | {".c3d": c3d.read}
_FOLDER_FORMATS = {".mff", ".mefd", ".ds"}
# Parts of a recording that people open by mistake, and the part that leads to the others.
_HEADERS = {".fdt": ".set", ".eeg": ".vhdr", ".vmrk": ".vhdr", ".dat": ".vhdr"}


def open_recording(path: str | os.PathLike[str]) -> Recording:
    """Open a file by its suffix. If it cannot be used, an `InputError` says why."""
    path = Path(path)
    suffix = ".fif.gz" if path.name.lower().endswith(".fif.gz") else path.suffix.lower()
    try:
        _check(path, suffix)
        return _READERS[suffix](path, path.name[: -len(suffix)])
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror or error}. Check the path and its permissions."
        ) from None


def _check(path: Path, suffix: str) -> None:
    size = path.stat().st_size
    if path.is_dir():
        if suffix in _FOLDER_FORMATS:
            return
        raise InputError("It is a folder. Name one recording inside it.")
    if not path.is_file():
        raise InputError("It is a pipe or a device. Save the recording as a file first.")
    if header := _HEADERS.get(suffix):
        for sibling in map(path.with_suffix, (header, header.upper())):
            if sibling.exists():
                raise InputError(f"It is only one part of a recording. Open {sibling.name}.")
    if suffix not in _READERS:
        cause = f"The suffix {suffix} names no supported format" if suffix else "It has no suffix"
        raise InputError(f"{cause}. Use a file that ends in one of {', '.join(_READERS)}.")
    if not size:
        raise InputError("It is empty. Copy or export it again.")
    path.open("rb").close()  # so that a lack of permission is not taken for damage
