"""Named sets of electrode places: MNE's own, and files."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from streamgsp.arrays import Floats
from streamgsp.errors import InputError, suggest
from streamgsp.layout.head import centred, turned
from streamgsp.layout.labels import bare, is_site
from streamgsp.layout.table import read_table

MAX_FILE_BYTES = 1_000_000
_MNE_FORMATS = {".loc", ".locs", ".eloc", ".sfp", ".csd", ".elc", ".elp", ".bvef"}
_RENAMED = {"t3": "t7", "t4": "t8", "t5": "p7", "t6": "p8"}


@dataclass(frozen=True, eq=False)
class Montage:
    labels: tuple[str, ...]
    positions: Floats
    """(labels, 3) in the frame of `streamgsp.layout.head`."""

    @classmethod
    def fitted(cls, points: Mapping[str, ArrayLike]) -> Self:
        """From points in any unit and frame. Their 10-05 labels tell which way the head faces."""
        labels, positions = tuple(points), centred(np.array(list(points.values()), dtype=float))
        if sum(map(is_site, labels)) > len(labels) / 2:
            positions = turned(positions, standard_montage().locate(labels))
        return cls(labels, positions)

    def locate(self, labels: Sequence[str]) -> Floats:
        """(labels, 3) places, NaN for the labels that this montage lacks."""
        exact = {label: row for row, label in enumerate(self.labels)}
        loose = {_site(label): row for row, label in enumerate(self.labels)}
        rows = [exact.get(label, loose.get(_site(label), -1)) for label in labels]
        return np.vstack([self.positions, [np.nan] * 3])[rows]


def standard_montage() -> Montage:
    return _built_in("colin27_1005")  # MNE's other 10-05 sets lack ears and mastoids


def load_montage(name: str) -> Montage:
    """A montage of MNE by its name, or else a file."""
    path = Path(name)
    try:
        if path.is_file():
            return _from_file(path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check `montage`.") from None

    from mne.channels import get_builtin_montages

    names = {known.casefold(): known for known in get_builtin_montages()}
    names |= {key.replace("colin27", "standard"): known for key, known in names.items()}
    # The configuration takes GSN-HydroCel-64_1.0 for a file, and puts its folder before it.
    if known := names.get(path.name.casefold()):
        return _built_in(known)
    if path.suffix:
        raise InputError(f"There is no file {path}. Correct the path under `montage`.")
    raise InputError(f"`montage` {name!r} is no file and no known name. {suggest(name, names)}")


@cache
def _built_in(name: str) -> Montage:
    from mne.channels import make_standard_montage

    points = make_standard_montage(name).get_positions()["ch_pos"]
    return Montage(tuple(points), centred(np.array(list(points.values()), dtype=float)))


def _from_file(path: Path) -> Montage:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over 1 MB, too large for a montage. Check `montage`.")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    has_angles = re.match(r"\S+\s+theta\s+phi[ \t]*\n", text, re.IGNORECASE)
    for_mne = has_angles or path.suffix in _MNE_FORMATS
    points = _read_with_mne(path) if for_mne else read_table(text, str(path))
    # Zeros stand for an electrode that was not measured.
    points = {label: p for label, p in points.items() if np.isfinite(p).all() and np.any(p)}
    if not points:
        raise InputError(
            f"{path} holds no positions. Give `montage` a UTF-8 table with the columns "
            "label, x, y and z, or a file that MNE reads."
        )
    return Montage.fitted(points)


def _read_with_mne(path: Path) -> Mapping[str, Floats]:
    from mne.channels import read_custom_montage

    try:
        with warnings.catch_warnings(action="ignore"):
            return read_custom_montage(path, verbose="error").get_positions()["ch_pos"]
    except Exception as error:  # MNE's parsers let through whatever a bad line causes
        cause = " ".join(str(error).split())[:200]
        raise InputError(
            f"Cannot read {path} as a {path.suffix} montage ({cause}). "
            "Export it again, or give `montage` a table with the columns label, x, y and z."
        ) from None


def _site(label: str) -> str:
    name = bare(label)
    return _RENAMED.get(name, name)
