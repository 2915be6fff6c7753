"""Points in space, and the moving axes that three markers carry."""

import numpy as np

from streamgsp.arrays import Floats, Integers
from streamgsp.jit import kernel

type Point = tuple[float, float, float]
type Axes = tuple[Point, Point, Point]


@kernel
def point(frame: Floats, marker: int) -> Point:
    return frame[marker, 0], frame[marker, 1], frame[marker, 2]


@kernel
def put(frame: Floats, marker: int, p: Point) -> None:
    frame[marker, 0], frame[marker, 1], frame[marker, 2] = p


@kernel
def moved(p: Point, times: float, step: Point) -> Point:
    return p[0] + times * step[0], p[1] + times * step[1], p[2] + times * step[2]


@kernel
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@kernel
def cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@kernel
def distance(a: Point, b: Point) -> float:
    step = moved(a, -1.0, b)
    return np.sqrt(dot(step, step))


@kernel
def unit(p: Point) -> Point:
    return moved((0.0, 0.0, 0.0), 1 / np.sqrt(dot(p, p)), p)


@kernel
def carried_axes(frame: Floats, markers: Integers, turning: bool) -> tuple[Point, Axes]:
    """The first marker as origin, with axes that turn with the first three or with the room."""
    origin = point(frame, markers[0])
    if not turning:
        return origin, ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
    x = unit(moved(point(frame, markers[1]), -1.0, origin))
    z = unit(cross(x, moved(point(frame, markers[2]), -1.0, origin)))
    return origin, (x, cross(z, x), z)


@kernel
def to_local(p: Point, origin: Point, axes: Axes) -> Point:
    step = moved(p, -1.0, origin)
    return dot(step, axes[0]), dot(step, axes[1]), dot(step, axes[2])


@kernel
def to_room(p: Point, origin: Point, axes: Axes) -> Point:
    return moved(moved(moved(origin, p[0], axes[0]), p[1], axes[1]), p[2], axes[2])
