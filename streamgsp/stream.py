"""A stream as the pipeline understands it: which columns are sensors, in which unit, and where."""

from dataclasses import dataclass
from typing import Literal

from streamgsp.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Stream:
    name: str
    kind: Literal["eeg", "markers"]
    rate: float
    """In Hz. It is 0 while a sender that declares none has not been measured."""
    channels: tuple[str, ...]
    """A unique label for every column that arrives."""
    sensors: tuple[str, ...]
    """The graph's nodes: electrodes or markers."""
    columns: Integers
    """Where each sensor's values are: (sensors, 1) for EEG, (sensors, 3) for markers."""
    scales: Floats
    """(sensors,) factors from the sender's unit to microvolts or millimetres."""
    validity: Integers
    """(sensors,) the column that is zero or negative while a marker is unseen, or -1."""
    positions: Floats
    """(sensors, 3) places of electrodes, in one frame. NaN where unknown, and for markers."""
    notes: tuple[str, ...] = ()
    """What was assumed or left out, in sentences for the user."""
