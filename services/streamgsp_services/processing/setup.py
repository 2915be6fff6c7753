"""What must be settled before a stream's first sample is processed."""

import logging
from dataclasses import replace
from select import select
from threading import Timer

import numpy as np

from streamgsp.config import Config
from streamgsp.io.ring import RingReader
from streamgsp.pipeline import Pipeline
from streamgsp.repair.eeg.window import TICK_S
from streamgsp.stages.transform import SHORT_BLOCK
from streamgsp.stream import Stream

log = logging.getLogger(__name__)

MEASURE_RATE_S = 1.0
PATIENCE_S = 4.0


def with_measured_rate(stream: Stream, ring: RingReader, start: int) -> Stream:
    """For a sender that declares no rate: wait for a second of samples, and take theirs."""
    while True:
        lost, _, stamps = ring.read(start, ring.available)
        _, _, wrapped = ring.read(start + lost + len(stamps), ring.available)
        if (rate := measure_rate(np.concatenate([stamps, wrapped]))) is not None:
            return replace(stream, rate=rate)
        select([ring.bell], [], [], 1.0)
        ring.listen()
        ring.catch_up()


def measure_rate(stamps: np.ndarray) -> float | None:
    """None until there are enough stamps. Batches that share a stamp and pauses do no harm."""
    ends = np.flatnonzero(np.diff(stamps[np.isfinite(stamps)]) > 0)
    seconds, counts = np.diff(stamps[np.isfinite(stamps)][ends]), np.diff(ends)
    if len(seconds) < 4:
        return None
    flowing = np.abs(seconds) < max(0.2, 5 * np.median(seconds))
    if seconds[flowing].sum() < MEASURE_RATE_S:
        return None
    slope = np.polyfit(np.cumsum(counts[flowing]), np.cumsum(seconds[flowing]), 1)[0]
    return float(round(1 / slope, 0 if slope < 0.05 else 2))


def warm_up(stream: Stream, config: Config) -> None:
    """Load the kernels, also those for faults, so that no live sample waits for them."""
    notice = Timer(PATIENCE_S, log.info, ["%s: compiling, as only a first start must", stream.name])
    notice.daemon = True
    notice.start()
    try:
        _rehearse(stream, config)
    finally:
        notice.cancel()


def _rehearse(stream: Stream, config: Config) -> None:
    rehearsal = Pipeline(stream, config, slow_lane=lambda *_: None)
    length = 4 * SHORT_BLOCK + round(TICK_S * stream.rate)
    rows = np.random.default_rng(0).uniform(1, 2, (length, len(stream.channels)))
    rows[4:6, stream.columns[0]] = rows[7] = np.nan
    rehearsal.apply({"command": "mark", "sensor": stream.sensors[0], "state": "bad"})
    for part in np.split(np.arange(length), [1]):
        rehearsal.process(rows[part], part / stream.rate)
