"""A source of samples that can be read from its start any number of times."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Channel, Description


@dataclass(frozen=True, eq=False)
class Recording:
    description: Description
    blocks: Callable[[], Iterable[NDArray[Any]]]
    """Gives the samples from the first on, in (n, channels) pieces that suit the source."""
    length: int | None = None
    """The number of samples, or None if there is no end."""
    events: Sequence[tuple[int, str]] = ()
    """The sample index and text of each event, in order of time."""
    stamps: Floats | None = None
    """Each sample's time in seconds, on one clock for the whole file. None if they are even."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out, in sentences for the user."""
    origin: Any = None
    """What MNE or ezc3d read, with all that is not interpreted here."""

    def chunks(self, size: int = 1024, first: int = 0) -> Iterator[NDArray[Any]]:
        """The samples from `first` on as (size, channels) arrays. The last may be shorter."""
        if size < 1:
            raise ValueError(f"A chunk needs at least one sample, not {size}")
        pieces: list[NDArray[Any]] = []
        missing = size
        for block in self.blocks():
            block, first = block[first:], max(first - len(block), 0)
            while len(block):
                piece, block = block[:missing], block[missing:]
                pieces.append(piece)
                missing -= len(piece)
                if not missing:
                    yield np.concatenate(pieces, dtype=self._dtype)
                    pieces, missing = [], size
        if pieces:
            yield np.concatenate(pieces, dtype=self._dtype)

    def read(self, n: int) -> NDArray[Any]:
        """The first `n` samples as one array, or all if there are fewer."""
        nothing = np.empty((0, len(self.description.channels)), self._dtype)
        return next(self.chunks(n), nothing) if n else nothing

    @property
    def _dtype(self) -> str:
        return "object" if self.description.dtype == "string" else self.description.dtype


def marker_channels(markers: Iterable[str], unit: str) -> tuple[Channel, ...]:
    return tuple(
        Channel(f"{marker}_{axis}", f"Position{axis}", unit, marker)
        for marker in markers
        for axis in "XYZ"
    )
