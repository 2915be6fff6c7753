"""A source of samples that can be read from its start any number of times."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgsp.description import Description


@dataclass(frozen=True, eq=False)
class Recording:
    description: Description
    blocks: Callable[[], Iterable[NDArray[Any]]]
    """Gives the samples from the first on, in (n, channels) pieces that suit the source."""
    length: int | None = None
    """The number of samples, or None if there is no end."""
    events: Sequence[tuple[int, str]] = ()
    """The sample index and text of each event, in order of time."""

    def chunks(self, size: int = 1024) -> Iterator[NDArray[Any]]:
        """The samples as (size, channels) arrays, of which the last may be shorter."""
        if size < 1:
            raise ValueError(f"A chunk needs at least one sample, not {size}")
        pieces: list[NDArray[Any]] = []
        missing = size
        for block in self.blocks():
            while len(block):
                piece, block = block[:missing], block[missing:]
                pieces.append(piece)
                missing -= len(piece)
                if not missing:
                    yield np.concatenate(pieces, dtype=self.description.dtype)
                    pieces, missing = [], size
        if pieces:
            yield np.concatenate(pieces, dtype=self.description.dtype)

    def read(self, n: int) -> NDArray[Any]:
        """The first `n` samples as one array, or all if there are fewer."""
        nothing = np.empty((0, len(self.description.channels)), self.description.dtype)
        return next(self.chunks(n), nothing) if n else nothing
