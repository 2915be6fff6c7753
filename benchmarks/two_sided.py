"""What `process --two-sided` gains over the causal repair of markers, on real takes."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from repair_markers import Take, episodes_of, takes
from streamgsp import Config, Pipeline
from streamgsp.batch.mending import Mender
from streamgsp.rerun import Piece
from tables import table


def mended(piece: Piece, two_sided: bool) -> np.ndarray:
    with TemporaryDirectory() as scratch:
        mender = Mender(piece.stream, piece.config, Path(scratch), two_sided)
        mender.add(piece)
        mender.finish()
        return mender.mended(slice(None)).reshape(piece.output.signal.shape)


def errors(take: Take, runs: int) -> np.ndarray:
    """(2, values) in mm, causal and two-sided, wherever the causal repair gives a value."""
    rng, found = np.random.default_rng(0), []
    for _ in range(runs):
        frames = take.frames.copy()
        for span, hidden in episodes_of(take, rng):
            frames[span, hidden] = np.nan
        rows, times = frames.reshape(len(frames), -1), np.arange(len(frames)) / take.stream.rate
        piece = Piece(take.stream, Config(), 0, rows, times, Pipeline(take.stream).process(rows))
        both = np.linalg.norm([mended(piece, way) - take.frames for way in (False, True)], axis=3)
        found.append(both[:, np.isnan(frames[..., 0]) & np.isfinite(both[0])])
    return np.hstack(found)


if __name__ == "__main__":
    scored = ((take.name, errors(take, 8)) for take in takes(Path(sys.argv[1])))
    rows = [[name, *(f"{mm:.1f}" for mm in e.mean(axis=1))] for name, e in scored if e.size]
    print(table(["Take", "Causal, mm", "Two-sided, mm"], rows))
