"""The acquisition worker: from one LSL stream into its ring or spool, and nothing else."""

import threading
import time
from contextlib import closing, suppress
from math import isfinite
from pathlib import Path

from streamgsp.io import lsl
from streamgsp.io.ring import RingWriter
from streamgsp.io.spool import Spool
from streamgsp_services.jobs import AcquisitionJob

OFFSET_EVERY_S = 2.0
FOREIGN_CLOCK_S = 60.0
"""Stamps this far from their arrival are on another clock, such as Unix time."""


def main(job: AcquisitionJob) -> None:
    """Return when the source is lost."""
    local = lsl.is_local(job.description)
    with suppress(lsl.SourceLost):
        if isinstance(job.into, str):
            _acquire_text(lsl.Inlet(job.description.uid), Spool(Path(job.into)), local)
        else:
            with closing(RingWriter(job.into)) as ring:
                _acquire(lsl.Inlet(job.description.uid), ring, local)


def _acquire_text(inlet: lsl.Inlet, spool: Spool, local: bool) -> None:
    offset = None
    while True:
        events = inlet.pull_text(0.5)
        if events and offset is None:
            offset = _offset_by_arrival(events[-1][0], local)
        if not local and (exact := inlet.clock_offset()) is not None and offset is not None:
            offset = _refined(offset, exact)
        spool.append([(stamp, offset, values) for stamp, values in events])


def _acquire(inlet: lsl.Inlet, ring: RingWriter, local: bool) -> None:
    pull, room, commit = inlet.pull_into, ring.room, ring.commit
    first = True
    while True:
        # Sleep until one sample is there, then take whatever came with it.
        samples, stamps, _ = room()
        if not pull(samples, stamps, 1, 10.0):
            continue
        count = 1
        try:
            count += pull(*room(1), 0.0)
            if first:
                first = False
                _relate_clocks(inlet, ring, count, local)
        finally:
            commit(count)


def _relate_clocks(inlet: lsl.Inlet, ring: RingWriter, count: int, local: bool) -> None:
    stamp = ring.stamps.item((ring.written + count - 1) % ring.spec.capacity)
    ring.clock_offset = _offset_by_arrival(stamp, local)
    if not local:
        threading.Thread(target=_follow_clock, args=(inlet, ring), daemon=True).start()


def _offset_by_arrival(stamp: float, local: bool) -> float:
    offset = lsl.clock() - stamp
    return offset if isfinite(offset) and (not local or abs(offset) > FOREIGN_CLOCK_S) else 0.0


def _refined(offset: float, exact: float) -> float:
    """liblsl's measured offset is better than ours, if the stamps are on its clock at all."""
    return exact if abs(exact - offset) < FOREIGN_CLOCK_S else offset


def _follow_clock(inlet: lsl.Inlet, ring: RingWriter) -> None:
    while True:
        if (exact := inlet.clock_offset()) is not None:
            ring.clock_offset = _refined(ring.clock_offset, exact)
        time.sleep(0.05 if exact is None else OFFSET_EVERY_S)
