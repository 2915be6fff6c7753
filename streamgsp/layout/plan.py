"""What every kind of layout results in, and how large it may be."""

from typing import TypedDict

from streamgsp.arrays import Floats, Integers
from streamgsp.description import MAX_CHANNELS
from streamgsp.errors import InputError

MAX_SENSORS = 512
MAX_RATE_HZ = 50_000


class Plan(TypedDict):
    """The fields of a `Stream` that follow from its channels."""

    channels: tuple[str, ...]
    sensors: tuple[str, ...]
    columns: Integers
    scales: Floats
    validity: Integers
    positions: Floats
    notes: tuple[str, ...]


def check_channel_count(count: int) -> None:
    if count < 1:
        raise InputError("The stream has no channels. Send at least one.")
    if count > MAX_CHANNELS:
        raise InputError(
            f"The stream has more than {MAX_CHANNELS} channels. Split it at the sender."
        )


def check_sensor_count(count: int) -> None:
    if count > MAX_SENSORS:
        raise InputError(
            f"The stream has {count} sensors, and the limit is {MAX_SENSORS}. "
            "List those to use under `channels` for this stream."
        )
