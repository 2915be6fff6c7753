"""Reading a fault from the form KIND:SENSOR@START[+SECONDS]."""

import math
import re
from typing import NamedTuple

from streamgsp.errors import InputError, suggest
from streamgsp.layout import find_sensor
from streamgsp.stream import Stream
from streamgsp_simulators.faults.kinds import KINDS, PAIRED

_FORM = re.compile(r"([^:]+):(.+)@([^@+]*)(?:\+([^@]*))?")
_LONGEST_S = 1e9


class Spec(NamedTuple):
    kind: str
    sensors: list[int]
    start: int
    """The index of the first faulty sample."""
    stop: float
    """The index of the first sound sample after it, or infinity."""


def read_spec(text: str, stream: Stream, length: int | None) -> Spec:
    """The fault that `text` asks for in a recording of `length` samples."""
    kind = ""
    try:
        if not (parts := _FORM.fullmatch(text)):
            raise InputError("Write it as KIND:SENSOR@START, or with +SECONDS after that.")
        kind = _kind(parts[1].strip().lower(), stream)
        sensors = _sensors(parts[2], kind, stream)
        return Spec(kind, sensors, *_span(parts[3], parts[4], stream.rate, length))
    except InputError as error:
        names = ",".join(stream.sensors[: 2 if kind in PAIRED else 1])
        raise InputError(
            f"The fault {text!r} cannot be used. {error} Example: {kind or 'missing'}:{names}@0+5"
        ) from None


def _kind(name: str, stream: Stream) -> str:
    kinds = KINDS[stream.kind]
    if name not in kinds:
        sensors = "electrodes" if stream.kind == "eeg" else "markers"
        raise InputError(f"There is no fault {name!r} for {sensors}. {suggest(name, kinds)}")
    return name


def _sensors(text: str, kind: str, stream: Stream) -> list[int]:
    names = [text] if text in stream.sensors else text.split(",")
    sensors = [find_sensor(name.strip(), stream.sensors) for name in names]
    if kind in PAIRED and not len(sensors) == len(set(sensors)) == 2:
        raise InputError(f"{kind!r} takes two different sensors, with a comma between them.")
    if kind not in PAIRED and len(sensors) > 1:
        raise InputError(f"{kind!r} takes one sensor. Give each sensor a fault of its own.")
    return sensors


def _span(start: str, seconds: str | None, rate_hz: float, length: int | None) -> tuple[int, float]:
    first = _samples("start", start, rate_hz)
    if length is not None and first >= length:
        raise InputError(f"The recording ends at {length / rate_hz:g} s. Start before that.")
    count = math.inf if seconds is None else _samples("duration", seconds, rate_hz)
    if not count:
        raise InputError(f"It would touch no sample. Let it last {1 / rate_hz:g} s or more.")
    return first, first + count


def _samples(what: str, seconds: str, rate_hz: float) -> int:
    try:
        if 0 <= float(seconds) < _LONGEST_S:
            return round(float(seconds) * rate_hz)
    except ValueError:
        pass
    raise InputError(f"The {what} is {seconds!r}. Give a plain number of seconds, from 0 up.")
