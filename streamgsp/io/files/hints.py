"""What the user knows and a file does not say."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from msgspec import structs

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files.recording import Recording
from streamgsp.layout import kind_of
from streamgsp.layout.electrodes import electrode_columns
from streamgsp.layout.grouping import group_markers
from streamgsp.layout.plan import MAX_RATE_HZ
from streamgsp.layout.units import is_length, is_voltage

STREAM_TYPES = {"eeg": "EEG", "markers": "MoCap"}


@dataclass(frozen=True)
class Hints:
    rate: float | None = None
    """In Hz. The samples are then evenly spaced, whatever times the file gives them."""
    unit: str | None = None
    """Of the sensors for which the file names none that is known."""
    kind: Literal["eeg", "markers"] | None = None
    variable: str | None = None
    """The array to take from a MATLAB file."""

    def __post_init__(self) -> None:
        if self.rate is not None and not 0 < self.rate <= MAX_RATE_HZ:
            raise InputError(
                f"The rate is {self.rate:g} Hz. Give one above 0, up to {MAX_RATE_HZ}."
            )

    def applied_to(self, recording: Recording) -> Recording:
        description, stamps = recording.description, recording.stamps
        if self.kind:
            description = structs.replace(description, type=STREAM_TYPES[self.kind])
        if self.unit:
            description = structs.replace(description, channels=_with_unit(description, self.unit))
        if self.rate:
            description = structs.replace(description, rate=self.rate)
            if stamps is not None:
                stamps = stamps[0] + np.arange(len(stamps)) / self.rate
        return replace(recording, description=description, stamps=stamps)


def _with_unit(description: Description, unit: str) -> tuple[Channel, ...]:
    channels = list(description.channels)
    if kind_of(description) == "markers":
        fits, choices = is_length, "mm, cm or m"
        grouped = [column for marker in group_markers(channels) for column in marker.columns]
        columns = grouped or list(range(len(channels)))
    else:
        fits, choices, columns = is_voltage, "uV, mV or V", electrode_columns(channels)
    if not fits(unit):
        raise InputError(f"The unit {unit!r} does not suit its sensors. Give {choices}.")
    for column in columns:
        if not fits(channels[column].unit):
            channels[column] = structs.replace(channels[column], unit=unit)
    return tuple(channels)
