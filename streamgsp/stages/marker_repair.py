"""Markers: estimates of those that are hidden or at fault."""

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.repair.markers.filler import Filler
from streamgsp.repair.markers.poses import archive
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.stages.history import FIT_EVERY_S

LONG_AGO_S = 10.0
"""How long before a restart the newest remembered pose is taken to be."""


def archive_poses(poses: Floats, stamps: Floats) -> Values:
    poses, stamps = archive(poses, stamps)
    return {"poses": poses, "stamps": stamps}


class MarkerRepair(Stage):
    """Reads `faults`. Overwrites `signal` there, and writes `status` and `error_bound`."""

    kinds = ("markers",)
    fit = staticmethod(archive_poses)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        n = len(context.stream.sensors)
        self.period = context.samples(FIT_EVERY_S)
        self._filler = Filler(n, context.stream.rate)
        self._archive: Values = {"poses": np.empty((0, n, 3)), "stamps": np.empty(0)}

    def process(self, block: Block) -> None:
        block.status = np.zeros(block.faults.shape, np.uint8)
        block.error_bound = np.zeros(block.faults.shape, np.float32)
        block.complete = self._filler.fill(
            block.signal, block.faults, block.status, block.error_bound
        )

    def interrupt(self) -> None:
        self._filler.interrupt()

    def ask(self) -> Values | None:
        poses, stamps = self._filler.settled()
        return {"poses": poses, "stamps": stamps} if len(poses) else None

    def land(self, result: Values) -> None:
        self._archive = result
        self._filler.set_archive(**result)

    def memory(self) -> Values:
        return self._archive

    def recall(self, memory: Values) -> None:
        stamps = memory["stamps"]
        self.land(memory | {"stamps": stamps - stamps[:1] - LONG_AGO_S})
