"""Which files to process, where their results go, and whether these are there already."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import msgspec

from streamgsp.config import Config
from streamgsp.errors import InputError
from streamgsp.io.files import Hints, looks_like_recording
from streamgsp.io.private import file_name

DONE = "done.json"
SUMMARY = "summary.csv"
_BIDS_RECORDINGS = ("eeg", "ieeg", "motion")


class Measured(msgspec.Struct):
    """What the cohort's table needs of one stream."""

    name: str
    kind: str
    sensors: tuple[str, ...]
    poor: list[str]
    totals: dict[str, float | None]
    covariance: list[list[float]]
    """Of what was measured, to learn from."""
    products: list[list[float]]
    """The mean of xxᵀ after repair, which gives the measures on any graph."""
    method: str
    weights: list[list[float]] | None
    """Of the graph that the user has fixed for all."""


class _Receipt(msgspec.Struct):
    fingerprint: str
    streams: list[Measured]


@dataclass(frozen=True)
class Job:
    path: Path
    out: Path
    config: Config | None = None
    """Without one, the service's own recordings run as they ran live."""
    hints: Hints | None = None
    two_sided: bool = False
    trial: tuple[float, float] | None = None
    trust: bool = False

    @property
    def folder(self) -> Path:
        """Its name depends on the whole path, so that two inputs of one name stay apart."""
        mark = sha256(os.fsencode(self.path)).hexdigest()[:8]
        return self.out / f"{file_name(self.path.name.encode(errors='replace').decode())}-{mark}"

    @cached_property
    def fingerprint(self) -> str:
        """Of the settings, and of the sizes and dates of all that may belong to the recording."""
        stem = self.path.stem.rpartition("_")[0] if self.path.name.startswith("sub-") else None
        siblings = self.path.parent.iterdir() if self.path.exists() else ()
        stems = self.path.stem, f"{stem}_events"
        files = [p for p in siblings if p.stem in stems and (p.is_file() or p == self.path)]
        sections = [self.config, *self.config.streams] if self.config else []
        files += [Path(each.graph.file) for each in sections if each.graph.file]
        states = [(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in files if p.exists()]
        config = self.config and self.config.model_dump_json()
        settings = config, self.hints, self.two_sided, self.trial, version("streamgsp")
        return sha256(ascii((sorted(states), settings)).encode()).hexdigest()

    def receipt(self, streams: list[Measured]) -> bytes:
        return msgspec.json.encode(_Receipt(self.fingerprint, streams))

    def results(self) -> list[Measured] | None:
        """None unless the folder holds those of this very input and these settings."""
        with suppress(OSError, msgspec.DecodeError):
            wanted = self.fingerprint  # first, so that it is of the file as the job finds it
            receipt = msgspec.json.decode((self.folder / DONE).read_bytes(), type=_Receipt)
            return receipt.streams if receipt.fingerprint == wanted else None
        return None


def find_inputs(given: Iterable[Path], out: Path) -> list[Path]:
    """Each once. A folder stands for the recordings in and below it, but for earlier results."""
    found = [file for path in given for file in _within(path.parent.resolve() / path.name, out)]
    if not found:
        raise InputError("The folders hold no recording. Check them, or name the files.")
    return list({path.resolve(): path for path in reversed(found)}.values())[::-1]


def _within(path: Path, out: Path) -> Iterator[Path]:
    if not path.is_dir() or looks_like_recording(path):
        yield path
        return
    is_bids = any((p / "dataset_description.json").exists() for p in (path, *path.parents[:3]))
    for folder, folders, files in path.walk():
        for entry in (folder / name for name in sorted(files + folders)):
            is_wanted = not entry.name.startswith(".") and entry != out / SUMMARY
            if is_bids:
                is_wanted = entry.name.startswith(("sub-", "ses-", *_BIDS_RECORDINGS))
                is_wanted &= entry.is_dir() or entry.stem.endswith(_BIDS_RECORDINGS)
            if is_wanted and looks_like_recording(entry):
                yield entry
                is_wanted = False
            if entry.name in folders and (not is_wanted or (entry / DONE).exists()):
                folders.remove(entry.name)
        folders.sort()
