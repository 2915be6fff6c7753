"""Finds markers that look valid and are not.

A verdict needs two signs. The marker's own path must be odd: it leaps, stops dead or has just
returned. And its links to the body must be broken, which honest movement never does.
"""

import numpy as np

from streamgsp.arrays import Codes, Flags, Floats, Integers, Record
from streamgsp.jit import kernel
from streamgsp.repair.markers.links import (
    LINKS,
    broken,
    forget,
    strain,
    tightest,
    unknown_ranges,
    widen,
)
from streamgsp.repair.markers.space import distance, moved, point, put
from streamgsp.status import Fault

LEAP_MM, LEAP_MM_S2 = 12.0, 20_000.0
"""A leap is this far off the straight path, beyond what this acceleration explains."""
UNREST_S = 0.2
"""How long a marker's own jolts raise that threshold."""
DEAD_STOP_MM = 1.8
"""Just above one step of a sender that rounds to millimetres."""
REPEATS = 2
LOOKS_HZ = 12
ACQUAINTED, FAMILIAR = 4, 20
"""Looks after which a link can speak against a marker in view, and against one that returns."""
CLEARED_S, CALM_S, QUALITY_S = 0.05, 0.5, 5.0
PATIENCE_S = 10.0
GHOSTLY = 5.0
"""How many times their give the links of a ghost are stretched."""

_TRACK = np.dtype(
    [
        ("run", "i8"),  # frames in a row with a position
        ("repeats", "i8"),
        ("stride", "f8"),  # the last step that was not zero
        ("speed", "f8"),  # the step that was expected
        ("unrest", "f8"),
        ("leapt", "i8"),
        ("verdict", "i8"),
        ("partner", "i8"),
        ("held", "f8"),  # seconds under the verdict
        ("cleared", "f8"),  # seconds for which it has looked well again
        ("sound", "f8"),  # seconds that its links rest on
        ("quality", "f8"),
    ]
)
_SCENE = np.dtype([("rate", "f8"), ("count", "i8"), ("disturbed", "f8")])


class Judge:
    def __init__(self, n: int, rate: float) -> None:
        self._tracks = np.zeros(n, _TRACK)
        self._tracks["quality"] = np.nan
        self._state = (
            np.array([(rate, 0, 0)], _SCENE),
            self._tracks,
            np.zeros((n, 3)),  # the last positions
            np.zeros((n, 3)),  # and the expected ones
            unknown_ranges(n),
            np.zeros(n, bool),  # the markers that may bear witness
            np.zeros(LINKS + 1, np.int64),
        )

    def judge(
        self, frames: Floats, faults: Codes, exempt: Flags, disturbed: Flags
    ) -> tuple[bool, bool]:
        """Add verdicts to `faults`, and write for each frame whether too many are suspect.

        Says whether there is any verdict, and whether `disturbed` changes.
        """
        return _judge(frames, faults, exempt, disturbed, *self._state)

    def interrupt(self) -> None:
        self._tracks["run"] = self._tracks["repeats"] = 0

    @property
    def quality(self) -> Floats:
        """The share of the last seconds in which each marker was sound. NaN if never seen."""
        return self._tracks["quality"].copy()


@kernel
def _judge(
    frames: Floats,
    faults: Codes,
    exempt: Flags,
    disturbed: Flags,
    scenes: Record,
    tracks: Record,
    last: Floats,
    expected: Floats,
    ranges: Floats,
    usable: Flags,
    links: Integers,
) -> tuple[bool, bool]:
    scene, n = scenes[0], len(tracks)
    dt, stride = 1 / scene.rate, max(1, round(scene.rate / LOOKS_HZ))
    faulty = changed = False
    for t in range(len(frames)):
        frame, fault = frames[t], faults[t]
        visible = suspects = 0
        for m in range(n):
            track = tracks[m]
            _observe(m, frame, fault[m] == 0, last, expected, dt, track)
            if exempt[m]:
                track.verdict = 0
            usable[m] = not fault[m] and not track.verdict
            visible += not fault[m]
            suspects += track.leapt or _stopped_dead(track)
        before = scene.disturbed > 0
        scene.disturbed = CALM_S if suspects > max(2, visible / 2) else scene.disturbed - dt
        disturbed[t] = scene.disturbed > 0
        changed |= disturbed[t] != before
        for m in range(n):
            track = tracks[m]
            if fault[m] or exempt[m]:
                continue
            if track.verdict:
                _review(m, frame, tracks, ranges, usable, links, dt)
            elif not disturbed[t] and (track.leapt or track.run == 1 or track.repeats >= REPEATS):
                _try(m, frame, expected, exempt, tracks, ranges, usable, links)
        for m in range(n):
            track = tracks[m]
            if not fault[m]:
                here = point(frame, m)
                step = moved(here, -1.0, point(last, m))
                if track.leapt and track.verdict:  # a false leap is no velocity
                    step = moved(point(expected, m), -1.0, point(last, m))
                put(expected, m, moved(here, 1.0 if track.run > 1 else 0.0, step))
                put(last, m, here)
                if track.verdict and not disturbed[t]:
                    fault[m], faulty = track.verdict, True
            sound = 0.0 if fault[m] else 1.0
            track.sound += sound * dt
            if np.isnan(track.quality):
                track.quality = 1.0 if sound else np.nan
            track.quality += (sound - track.quality) * dt / QUALITY_S
            # One that may be freezing must not stretch its links.
            usable[m] = sound and not track.verdict and not (track.repeats and track.stride)
        for m in range(scene.count % stride, n, stride):
            if usable[m]:
                widen(m, frame, usable, ranges)
        scene.count += 1
    return faulty, changed


@kernel
def _observe(
    m: int, frame: Floats, visible: bool, last: Floats, expected: Floats, dt: float, track: Record
) -> None:
    """Note what is odd about a marker's own path."""
    track.leapt = False
    if not visible:
        track.run = track.repeats = 0
        return
    track.run += 1
    if track.run > 1:
        step = distance(point(frame, m), point(last, m))
        track.repeats = 0 if step else track.repeats + 1
        track.stride = step or track.stride
    if track.run > 2:
        jolt = distance(point(frame, m), point(expected, m))
        track.speed = distance(point(expected, m), point(last, m))
        threshold = LEAP_MM + LEAP_MM_S2 * dt * dt + 2 * track.unrest
        track.leapt = jolt > threshold
        track.unrest = max(min(jolt, LEAP_MM if track.leapt else jolt), track.unrest)
        track.unrest *= max(0.0, 1 - dt / UNREST_S)


@kernel
def _stopped_dead(track: Record) -> bool:
    return track.repeats >= REPEATS and track.stride > DEAD_STOP_MM


@kernel
def _try(
    m: int,
    frame: Floats,
    expected: Floats,
    exempt: Flags,
    tracks: Record,
    ranges: Floats,
    usable: Flags,
    links: Integers,
) -> None:
    """Give a suspect marker its verdict, if the links bear the suspicion out."""
    track, here = tracks[m], point(frame, m)
    if track.repeats and not track.stride:  # it has never moved
        return
    if track.run == 1:
        own = links[: tightest(m, usable, ranges, FAMILIAR, links)]
        if not broken(here, frame, ranges[m], own, 1.0):
            return
    track.held = track.cleared = 0.0
    if not track.repeats:
        for other in range(len(tracks)):
            partner = tracks[other]
            odd = other != m and usable[other] and (partner.leapt or partner.run == 1)
            if odd and _swapped(m, other, frame, expected, tracks, ranges, usable, links):
                track.verdict, track.partner, usable[m] = Fault.SWAPPED, other, False
                if not exempt[other]:
                    partner.verdict, partner.partner, usable[other] = Fault.SWAPPED, m, False
                    partner.held = partner.cleared = 0.0
                return
    count = tightest(m, usable, ranges, FAMILIAR if track.run == 1 else ACQUAINTED, links)
    if count < 2:
        return
    if track.repeats:
        moving = 0
        for other in links[: min(count, 3)]:
            moving += not tracks[other].repeats
        torn = broken(here, frame, ranges[m], links[: min(count, 3)], 1.0) >= 2
        alone = _stopped_dead(track) and not tracks[links[0]].repeats
        if track.repeats >= REPEATS and moving >= 2 and (torn or alone):
            track.verdict = Fault.FROZEN
    elif track.leapt:
        # Skin and labels slip in a whip-like movement, so speed excuses a leap.
        fast = distance(here, point(expected, m)) < LEAP_MM + 1.5 * track.speed
        if not fast and broken(here, frame, ranges[m], links[:count], 1.0) >= 2:
            track.verdict = Fault.JUMP
    elif count >= 3 and broken(here, frame, ranges[m], links[:3], GHOSTLY) >= 2:
        track.verdict = Fault.GHOST
    usable[m] = not track.verdict


@kernel
def _swapped(
    a: int,
    b: int,
    frame: Floats,
    expected: Floats,
    tracks: Record,
    ranges: Floats,
    usable: Flags,
    links: Integers,
) -> bool:
    """Whether each of two suspects is where the other should be."""
    if tracks[a].leapt and tracks[b].leapt:
        here, there = point(frame, a), point(frame, b)
        kept = distance(here, point(expected, a)) + distance(there, point(expected, b))
        return distance(here, point(expected, b)) + distance(there, point(expected, a)) < kept / 2
    return _prefers(a, b, frame, ranges, usable, links, FAMILIAR, 3.0) and _prefers(
        b, a, frame, ranges, usable, links, FAMILIAR, 3.0
    )


@kernel
def _prefers(
    m: int,
    other: int,
    frame: Floats,
    ranges: Floats,
    usable: Flags,
    links: Integers,
    looks: int,
    factor: float,
) -> bool:
    """Whether a marker's links are that many times less strained at the other's position."""
    witness, usable[other] = usable[other], False
    own = links[: tightest(m, usable, ranges, looks, links)]
    usable[other] = witness
    here, there = point(frame, m), point(frame, other)
    return strain(here, frame, ranges[m], own) > factor * strain(there, frame, ranges[m], own)


@kernel
def _review(
    m: int, frame: Floats, tracks: Record, ranges: Floats, usable: Flags, links: Integers, dt: float
) -> None:
    """Lift the verdict of a marker that has looked well for a moment, or was held too long."""
    track = tracks[m]
    count = tightest(m, usable, ranges, 1, links)
    torn = broken(point(frame, m), frame, ranges[m], links[:count], 0.5)
    if track.verdict == Fault.FROZEN:
        # Among neighbours that repeat as well, repeating is no fault.
        resting = count > 1 and tracks[links[0]].repeats and tracks[links[1]].repeats
        well = (not track.repeats and track.run > 1) or resting
    elif track.verdict == Fault.SWAPPED and tracks[track.partner].run:
        other = track.partner
        well = not (
            _prefers(m, other, frame, ranges, usable, links, 1, 1.0)
            or _prefers(other, m, frame, ranges, usable, links, 1, 1.0)
        )
    else:
        well = torn == 0 or (torn < 2 and (track.leapt or track.run == 1 or track.cleared > 0))
    track.held += dt
    track.cleared = track.cleared + dt if well else 0.0
    # In the end the marker is right and the links are wrong, and sooner if they are young.
    patience = min(max(track.sound, 1.5), PATIENCE_S) * (3 if track.verdict == Fault.SWAPPED else 1)
    if track.held > patience and track.verdict != Fault.FROZEN:
        forget(m, ranges)
        track.verdict, track.sound = 0, 0.0
    elif track.cleared > CLEARED_S:
        track.verdict = 0
