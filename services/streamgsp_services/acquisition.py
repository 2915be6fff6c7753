"""The acquisition worker: from one LSL stream into its ring, and nothing else."""

import threading
import time
from contextlib import closing, suppress

from streamgsp.io import lsl
from streamgsp.io.ring import RingWriter
from streamgsp_services.jobs import AcquisitionJob

OFFSET_EVERY_S = 2.0
FOREIGN_CLOCK_S = 60.0
"""Stamps this far from their arrival are on another clock, such as Unix time."""


def main(job: AcquisitionJob) -> None:
    """Return when the source is lost."""
    with closing(RingWriter(job.ring)) as ring, suppress(lsl.SourceLost):
        _acquire(lsl.Inlet(job.description.uid), ring, lsl.is_local(job.description))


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
    stamp = float(ring.stamps[(ring.written + count - 1) % ring.spec.capacity])
    by_arrival = lsl.clock() - stamp
    foreign = FOREIGN_CLOCK_S < abs(by_arrival) < float("inf")
    ring.clock_offset = by_arrival if foreign else 0.0
    if not local:
        threading.Thread(target=_follow_clock, args=(inlet, ring), daemon=True).start()


def _follow_clock(inlet: lsl.Inlet, ring: RingWriter) -> None:
    """Replace the offset by arrival with liblsl's exact one, if the stamps are on its clock."""
    while True:
        offset = inlet.clock_offset()
        if offset is not None and abs(offset - ring.clock_offset) < FOREIGN_CLOCK_S:
            ring.clock_offset = offset
        time.sleep(0.05 if offset is None else OFFSET_EVERY_S)
