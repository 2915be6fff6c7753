"""Keeps the descriptions of the streams in reach, without ever waiting for a sender."""

import logging
import threading
import time

from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io import lsl

log = logging.getLogger(__name__)

FIRST_LISTING_S = 1.0
"""Nothing is reported before every stream has had time to answer, so that twins show."""
FORGET_S = 2.0
ASK_AGAIN_S = 4.0


class Discovery:
    def __init__(self) -> None:
        self._lookout = lsl.Lookout(FORGET_S)
        self._ready_at = time.monotonic() + FIRST_LISTING_S
        self._described: dict[str, Description] = {}
        self._asked: dict[str, float] = {}
        self._lost: dict[str, float] = {}

    def lost(self, uid: str) -> None:
        """Its last answers are still remembered, and must not make its successor a twin."""
        self._lost[uid] = time.monotonic()

    def streams(self) -> list[Description]:
        now, sightings = time.monotonic(), self._lookout.sightings()
        self._lost = {uid: at for uid, at in self._lost.items() if now - at < FORGET_S + 0.5}
        self._asked = {uid: at for uid, at in self._asked.items() if uid in sightings}
        for uid in list(self._described):
            if uid not in sightings:
                del self._described[uid]
        for uid, sighting in sightings.items():
            if uid not in self._described and now >= self._asked.get(uid, 0):
                self._asked[uid] = now + ASK_AGAIN_S
                threading.Thread(target=self._ask, args=(uid, sighting), daemon=True).start()
        if now < self._ready_at:
            return []
        return [d for uid, d in self._described.copy().items() if uid not in self._lost]

    def _ask(self, uid: str, sighting: lsl.Sighting) -> None:
        try:
            self._described[uid] = sighting.describe()
        except lsl.SourceLost:
            return
        except InputError as error:
            self._asked[uid] = float("inf")
            log.error("Cannot use stream %r. %s", sighting.name, error)
