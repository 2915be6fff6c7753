"""The range of the distance between each two markers. Narrow ones are the links of a body."""

import numpy as np

from streamgsp.arrays import Flags, Floats, Integers
from streamgsp.jit import kernel
from streamgsp.repair.markers.space import Point, distance, point

LINKS = 5
NEARNESS = 0.05
"""A link that is 100 mm longer must be 5 mm narrower."""
NARROWING = 0.002
"""How far each look draws a range in, so that an accident is forgotten."""


def unknown_ranges(n: int) -> Floats:
    """(n, n, 3): the shortest and longest distance, and the number of looks."""
    return np.zeros((n, n, 3))


@kernel
def widen(marker: int, frame: Floats, usable: Flags, ranges: Floats) -> None:
    for other in range(len(frame)):
        if usable[other] and other != marker:
            length, span = (
                distance(point(frame, marker), point(frame, other)),
                ranges[marker, other],
            )
            pull = NARROWING if span[2] else 1.0
            span[0] = min(length, span[0] + pull * (length - span[0]))
            span[1] = max(length, span[1] + pull * (length - span[1]))
            span[2] += 1


@kernel
def forget(marker: int, ranges: Floats) -> None:
    for other in range(len(ranges)):
        ranges[marker, other, 2] = ranges[other, marker, 2] = 0


@kernel
def tightest(marker: int, usable: Flags, ranges: Floats, looks: int, links: Integers) -> int:
    """List the marker's best links among those with so many looks. Returns how many."""
    count, spans = 0, ranges[marker]
    for other in range(len(usable)):
        if not usable[other] or spans[other, 2] < looks:
            continue
        k = count
        while k and _play(spans[links[k - 1]]) > _play(spans[other]):
            links[k] = links[k - 1]
            k -= 1
        links[k] = other
        count = min(count + 1, LINKS)
    return count


@kernel
def _play(span: Floats) -> float:
    return span[1] - span[0] + NEARNESS * span[1]


@kernel
def broken(place: Point, frame: Floats, spans: Floats, links: Integers, strictness: float) -> int:
    """How many links a marker at this place would stretch by over that multiple of their give."""
    count = 0
    for other in links:
        length, span = distance(place, point(frame, other)), spans[other]
        count += max(span[0] - length, length - span[1]) > strictness * (5 + 0.3 * _play(span))
    return count


@kernel
def strain(place: Point, frame: Floats, spans: Floats, links: Integers) -> float:
    """How far the links would be from the middle of their ranges, in units of their play."""
    total = 0.0
    for other in links:
        span = spans[other]
        total += abs(distance(place, point(frame, other)) - (span[0] + span[1]) / 2) / _play(span)
    return total
