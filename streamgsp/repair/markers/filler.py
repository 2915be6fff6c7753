"""Fills hidden markers frame by frame, and decides whose model is fitted when.

A marker gets a small model the moment it is hidden, and a thorough one as a fixed budget of
fits allows. So no frame is slow, and the results depend on no clock.
"""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Floats, Integers, Record
from streamgsp.jit import kernel
from streamgsp.repair.markers.donors import DONORS, choose_donors, rate_donors
from streamgsp.repair.markers.poses import (
    ARCHIVED,
    LATEST,
    LIVE,
    RECENT_HZ,
    erase,
    shelve,
    sightings,
)
from streamgsp.repair.markers.regression import EXAMPLES, MODEL_FIELDS, fit, predict
from streamgsp.repair.markers.space import (
    distance,
    dot,
    moved,
    point,
    put,
    to_local,
    to_room,
)
from streamgsp.status import Fault, Status

HINDSIGHT_S = 1.0
"""What a marker showed this long before a verdict is erased."""
FEW_DONORS, FEW_EXAMPLES, FEW_ROWS = 6, 8, 96
FITS_HZ = 100
BRIDGED_S, REFIT_S = 0.025, 0.15
"""When a gap gets its first thorough model, and how often the next."""
JOIN_S, DISPUTE_S = 0.05, 0.3
BOUND_PER_RMS = 1.9
"""A Gaussian would need 1.44. Real errors have longer tails."""
BRIEF_S = 0.1
"""A donor may be an estimate itself for this long."""
UNTURNED_MM_S = 300.0
"""How fast the error grows when the donors are too few to show a turn."""
FASTEST_MM_S = 20_000.0
MOVED_MM = 25.0
"""A marker that is cleared this far beyond its estimate has a new place on the body."""
WILD_MM, WILD_AMONG_FEW_MM = 500.0, 250.0
"""An estimate with a wider bound is withheld. Few donors can hide a ghost among them."""

_GAP = np.dtype(
    [
        *MODEL_FIELDS,
        ("offset", "f8", (1, 3)),  # keeps the path unbroken when the model changes
        ("dispute", "f8"),  # how far successive models have disagreed
        ("fitted", "f8"),
        ("due", "f8"),
    ],
    align=True,
)
_TRACK = np.dtype(
    [("age", "i8"), ("fault", "i8"), ("seen", "f8"), ("bound", "f8"), ("renewed", "f8")]
)
_CLOCK = np.dtype([("rate", "f8"), ("count", "i8"), ("now", "f8"), ("credit", "f8")])


class Filler:
    def __init__(self, n: int, rate: float) -> None:
        self._poses = np.full((LIVE + ARCHIVED, n, 3), np.nan)
        self._stamps = np.full(LIVE + ARCHIVED, -np.inf)
        self._clock = np.array([(rate, 0, 0, 0)], _CLOCK)
        self._tracks = np.zeros(n, _TRACK)
        self._tracks["renewed"] = -np.inf
        self._previous = np.full((n, 3), np.nan)
        self._state = (
            self._clock,
            self._tracks,
            np.zeros(n, _GAP),
            self._poses,
            self._stamps,
            self._previous,
            np.zeros(n, np.int64),  # the hidden markers
            np.zeros(LIVE + ARCHIVED, np.int64),  # room for rows
            np.zeros(n),  # and for the donors' slack
        )

    def fill(
        self, frames: Floats, faults: Codes, status: Codes, bounds: NDArray[np.float32]
    ) -> bool:
        """Overwrite faulty markers, with their status and bound. Says if all have a value."""
        return _fill(frames, faults, status, bounds, *self._state)

    def interrupt(self) -> None:
        """Time of unknown length has passed."""
        self._clock["now"] += HINDSIGHT_S
        self._previous[:] = np.nan

    def settled(self) -> tuple[Floats, Floats]:
        """The poses that no verdict can reach any more, and their stamps."""
        old = self._stamps < self._clock["now"] - HINDSIGHT_S
        old[:LATEST] = False
        old &= np.isfinite(self._stamps)
        return self._poses[old], self._stamps[old]

    def set_archive(self, poses: Floats, stamps: Floats) -> None:
        outdated = stamps[:, None] < self._tracks["renewed"]
        self._poses[LIVE:], self._stamps[LIVE:] = np.nan, -np.inf
        self._poses[LIVE : LIVE + len(poses)] = np.where(outdated[..., None], np.nan, poses)
        self._stamps[LIVE : LIVE + len(poses)] = stamps


@kernel
def _fill(
    frames: Floats,
    faults: Codes,
    status: Codes,
    bounds: NDArray[np.float32],
    clocks: Record,
    tracks: Record,
    gaps: Record,
    poses: Floats,
    stamps: Floats,
    previous: Floats,
    hidden: Integers,
    rows: Integers,
    slack: Floats,
) -> bool:
    clock, complete = clocks[0], True
    stride = max(1, round(clock.rate / RECENT_HZ))
    income = FITS_HZ / clock.rate
    for t in range(len(frames)):
        frame, fault = frames[t], faults[t]
        clock.count += 1
        now = clock.now = clock.now + 1 / clock.rate
        _revise(frame, fault, previous, now, tracks, poses, stamps)
        shelve(frame, fault, clock.count, stride, now, poses, stamps)
        n_hidden = _list_hidden(fault, now, tracks, hidden)
        clock.credit = min(clock.credit + income, max(income, 1.0))
        # The most overdue models are renewed first.
        overdue = now
        for m in hidden[:n_hidden]:
            if tracks[m].age > 1:
                overdue = min(overdue, gaps[m].due)
        for m in hidden[:n_hidden]:
            gap, track = gaps[m], tracks[m]
            broken = track.age == 1 or _lost_donor(frame, gap, track.age, tracks, clock.rate)
            turn = track.age > 1 and gap.due <= min(now, overdue + 1 / clock.rate)
            thorough = clock.credit >= 1 and (turn or (broken and clock.rate * BRIDGED_S < 1))
            if broken or thorough:
                clock.credit -= thorough
                seen = rows[: sightings(m, clock.count, stride, poses, stamps, rows)]
                if broken or len(seen):
                    _renew(m, frame, fault, poses, stamps, seen, slack, thorough, now, gap)
                    _join(m, previous, now - 1 / clock.rate, track.age == 1, gap)
                if thorough:
                    gap.due = now + REFIT_S
                else:
                    gap.due = now + BRIDGED_S if track.age == 1 else min(gap.due, now)
            track.bound = _estimate(m, frame, now, now - track.seen, gap)
            step = distance(point(frame, m), point(previous, m))
            if gap.count and step > FASTEST_MM_S / clock.rate:  # a donor is a ghost
                gap.dispute, track.bound = max(gap.dispute, step), max(track.bound, step)
            bounds[t, m] = track.bound
            status[t, m] = Status.REPAIRED
            if not bounds[t, m] < (WILD_MM if gap.count == DONORS else WILD_AMONG_FEW_MM):
                put(frame, m, (np.nan, np.nan, np.nan))
                status[t, m], bounds[t, m], complete = Status.UNAVAILABLE, np.nan, False
        for m in range(len(frame)):
            put(previous, m, point(frame, m))
    return complete


@kernel
def _revise(
    frame: Floats,
    faults: Codes,
    previous: Floats,
    now: float,
    tracks: Record,
    poses: Floats,
    stamps: Floats,
) -> None:
    """Erase the poses that a verdict, or its end, discredits."""
    for m in range(len(faults)):
        track = tracks[m]
        if faults[m] == track.fault:
            continue
        if faults[m] > Fault.SETTLING:
            erase(m, now - HINDSIGHT_S, poses, stamps)
        elif not faults[m] and Fault.JUMP <= track.fault <= Fault.SWAPPED:
            surprise = distance(point(frame, m), point(previous, m))
            if surprise > MOVED_MM + 2 * track.bound and now - track.seen > HINDSIGHT_S:
                erase(m, -np.inf, poses, stamps)
                track.renewed = now
        track.fault = faults[m]


@kernel
def _list_hidden(faults: Codes, now: float, tracks: Record, hidden: Integers) -> int:
    """Age the gaps, and list them youngest first, since older ones may lean on those."""
    count = 0
    for m in range(len(faults)):
        track = tracks[m]
        if not faults[m]:
            track.age, track.seen = 0, now
            continue
        track.age += 1
        k = count
        while k and tracks[hidden[k - 1]].age > track.age:
            hidden[k] = hidden[k - 1]
            k -= 1
        hidden[k] = m
        count += 1
    return count


@kernel
def _lost_donor(frame: Floats, gap: Record, age: int, tracks: Record, rate: float) -> bool:
    for donor in gap.donors[: gap.count]:
        if tracks[donor].age >= min(age, 1 + BRIEF_S * rate) or np.isnan(frame[donor, 0]):
            return True
    return gap.count == 0


@kernel
def _renew(
    marker: int,
    frame: Floats,
    faults: Codes,
    poses: Floats,
    stamps: Floats,
    rows: Integers,
    slack: Floats,
    thorough: bool,
    now: float,
    gap: Record,
) -> None:
    size = EXAMPLES if thorough else FEW_EXAMPLES
    rate_donors(marker, faults, poses, rows, size, slack)
    rows = rows[: len(rows) if thorough else FEW_ROWS]
    n = choose_donors(frame, poses, rows, slack, DONORS if thorough else FEW_DONORS, gap)
    if gap.count:
        # Without axes, older poses may face any way.
        spread = thorough or now - stamps[rows[0]] > BRIEF_S
        fit(marker, frame, poses, stamps, rows[:n], size if gap.turning else 1, spread, gap)


@kernel
def _join(marker: int, previous: Floats, then: float, first: bool, gap: Record) -> None:
    """Make a new model agree with what the last frame showed."""
    if gap.count:
        place, _, origin, axes = predict(previous, then, gap)
        offset = moved(to_local(point(previous, marker), origin, axes), -1.0, place)
        if np.isnan(dot(offset, offset)):
            offset = 0.0, 0.0, 0.0
        put(gap.offset, 0, offset)
        earlier = 0.0 if first else gap.dispute * np.exp((gap.fitted - then) / DISPUTE_S)
        gap.dispute = max(earlier, np.sqrt(dot(offset, offset)))
        gap.fitted = then


@kernel
def _estimate(marker: int, frame: Floats, now: float, hidden_s: float, gap: Record) -> float:
    """Put the marker into the frame, and return the bound on its error."""
    if not gap.count:
        return np.nan
    place, square_error, origin, axes = predict(frame, now, gap)
    # Without axes, the last estimate is a better guide than the model.
    fading = np.exp((gap.fitted - now) / JOIN_S) if gap.turning else 1.0
    place = moved(place, fading, point(gap.offset, 0))
    square_error += gap.dispute**2 / 2
    put(frame, marker, to_room(place, origin, axes))
    bound = BOUND_PER_RMS * np.sqrt(square_error) + (
        0.0 if gap.turning else UNTURNED_MM_S * hidden_s
    )
    # Among enough donors, a marker gets only so far in a moment, however poor its model.
    return min(bound, FASTEST_MM_S / 2 * hidden_s) if gap.count >= FEW_DONORS else bound
