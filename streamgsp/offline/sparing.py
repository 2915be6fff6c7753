"""Which sensors a lab can spare, judged on a recording."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.errors import InputError
from streamgsp.graph.sampling import Sampling
from streamgsp.graph.signals import as_rows
from streamgsp.offline import Source
from streamgsp.pipeline import Pipeline
from streamgsp.stages.analysis import measured

RELIABLE = 0.8
"""A sensor is kept only if it was measured this often, as a share of the best one's time."""


class Choice(NamedTuple):
    sampling: Sampling
    spared: list[str]
    error: float
    """The root mean square over the spared sensors, in µV or mm/s."""
    relative_error: float
    """As a share of their own size."""


def choices(source: Source, counts: Iterable[int]) -> Iterator[Choice]:
    """The graph is learned on the first half of the recording, and tried on the second."""
    half, sensors = (source.recording.length or 0) // 2, source.stream.sensors
    graph = source.learned(half).graph
    shares = sum(np.sum(~np.isnan(rows), axis=0) for rows, _ in _second_half(source, half))
    reliable: Flags = shares >= RELIABLE * np.max(shares)
    samplings = [Sampling.best(graph, n, among=reliable) for n in counts if n <= reliable.sum()]
    if not samplings:
        raise InputError(f"Only {reliable.sum()} sensors are reliably measured. Keep fewer.")
    sums = np.zeros((len(samplings), 3))
    for truth, filled in _second_half(source, half):
        for total, sampling in zip(sums, samplings, strict=True):
            errors = sampling.reconstruct(filled[:, sampling.sensors]) - truth
            errors[:, sampling.sensors] = np.nan
            known = ~np.isnan(errors)
            total += np.sum(errors[known] ** 2), np.sum(truth[known] ** 2), known.sum()
    for (error, size, values), sampling in zip(sums, samplings, strict=True):
        spared = [name for i, name in enumerate(sensors) if i not in sampling.sensors]
        rms, share = np.sqrt(error / np.array([values or np.nan, size or np.nan]))
        yield Choice(sampling, spared, rms, share)


def _second_half(source: Source, half: int) -> Iterator[tuple[Floats, Floats]]:
    """Rows with NaN where nothing was measured, and the same repaired."""
    pipeline, is_eeg = Pipeline(source.stream, source.config), source.stream.kind == "eeg"
    for chunk, times in source.chunks():
        for block in pipeline.blocks(chunk, times):
            if block.index >= half:
                values = measured(block, is_eeg).reshape(*block.faults.shape, -1)
                yield as_rows(np.where(block.faults[..., None], np.nan, values)), block.rows
