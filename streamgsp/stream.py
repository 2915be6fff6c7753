"""A stream as the pipeline understands it: which columns are sensors, in which unit, and where."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from streamgsp.arrays import Floats, Integers
from streamgsp.config import StreamConfig
from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.layout import find_sensor, kind_of
from streamgsp.layout.eeg import plan_eeg
from streamgsp.layout.markers import plan_markers
from streamgsp.layout.plan import MAX_RATE_HZ, check_channel_count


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
    """(sensors, 3) places of electrodes in mm from the head's centre: x right, y front, z up.

    NaN where unknown, and for markers.
    """
    notes: tuple[str, ...] = ()
    """What was assumed or left out, in sentences for the user."""
    reference: str | None = None
    """The sensor that the sender declares to be its reference, and that is therefore flat."""

    @classmethod
    def eeg(
        cls,
        labels: Sequence[str] | int,
        rate: float,
        *,
        name: str = "eeg",
        unit: str = "uV",
        montage: str | Path | None = None,
    ) -> Self:
        """`labels` names every column, or counts unlabelled ones.

        >>> Stream.eeg(["Fz", "Cz", "EOG1"], rate=256.0).sensors
        ('Fz', 'Cz')
        """
        channels = tuple(Channel(label, unit=unit) for label in _names(labels))
        entry = StreamConfig(montage=str(montage) if montage else None)
        return cls.from_description(Description(name, "EEG", _positive(rate), channels), entry)

    @classmethod
    def markers(
        cls, labels: Sequence[str] | int, rate: float, *, name: str = "markers", unit: str = "mm"
    ) -> Self:
        """`labels` names or counts the markers. The columns are x, y, z of each in turn.

        >>> Stream.markers(["LASI", "RASI"], rate=100.0).columns.tolist()
        [[0, 1, 2], [3, 4, 5]]
        """
        channels = tuple(
            Channel(label and f"{label}_{axis}", f"Position{axis}", unit, marker=label)
            for label in _names(labels)
            for axis in "XYZ"
        )
        return cls.from_description(Description(name, "MoCap", _positive(rate), channels))

    @classmethod
    def from_description(cls, description: Description, entry: StreamConfig | None = None) -> Self:
        """Interpret what a sender declares, with the user's corrections laid over it."""
        entry = entry or StreamConfig()
        check_channel_count(len(description.channels))
        kind = kind_of(description, entry)
        if description.dtype == "string":
            raise InputError("The stream carries text, not samples. Select a numeric stream.")
        if kind is None or kind == "events":
            raise InputError(
                f"The stream's type is {description.type!r}, not EEG or MoCap. If it is one of "
                "them, set `kind` for this stream to eeg or markers."
            )
        rate = entry.rate or (description.rate if description.rate > 0 else 0.0)
        if rate > MAX_RATE_HZ:
            raise InputError(
                f"The rate is {rate:g} Hz, and the limit is {MAX_RATE_HZ} Hz. Sample more slowly, "
                "or set `rate` for this stream if the figure is wrong."
            )
        plan = (plan_eeg if kind == "eeg" else plan_markers)(description.channels, entry)
        reference = None
        with suppress(InputError):  # most references are not sent
            reference = plan["sensors"][find_sensor(description.reference, plan["sensors"])]
        return cls(served_name(description, entry), kind, rate, reference=reference, **plan)

    def as_values(self) -> dict[str, Any]:
        return dict(vars(self))

    @classmethod
    def from_values(cls, values: dict[str, Any]) -> Self:
        tuples: dict[str, Any] = {
            key: tuple(value) for key, value in values.items() if isinstance(value, list)
        }
        return cls(**values | tuples)

    def following(self, before: Stream) -> Self:
        """With the sensors of an earlier layout in their old places, and new ones after them.

        Those that are no longer sent read as missing. A layout that shares under half of the
        earlier sensors is another cap, and stays as it is.
        """
        own = {sensor: i for i, sensor in enumerate(self.sensors)}
        if self.kind != before.kind or 2 * len(own.keys() & before.sensors) < len(before.sensors):
            return self
        sensors = tuple(dict.fromkeys(before.sensors + self.sensors))
        rows, sent = [own.get(s, 0) for s in sensors], np.array([s in own for s in sensors])
        positions = self.positions[rows]
        positions[~sent] = before.positions[~sent[: len(before.sensors)]]
        return replace(
            self,
            sensors=sensors,
            columns=self.columns[rows],
            scales=np.where(sent, self.scales[rows], np.nan),
            validity=self.validity[rows],
            positions=positions,
        )


def served_name(description: Description, entry: StreamConfig | None) -> str:
    """The name in topics, URLs and the log, where slashes and control characters would mislead."""
    name = (entry and entry.alias) or description.name
    return re.sub(r"[/\x00-\x1f\x7f-\x9f]", "_", name) if name.strip(".") else "_"


def _names(labels: Sequence[str] | int) -> list[str]:
    if isinstance(labels, str):
        raise InputError(f"`labels` is the one string {labels!r}. Give a list of names.")
    if isinstance(labels, int | np.integer):
        check_channel_count(labels)
        return [""] * labels
    return [str(label) for label in labels]


def _positive(rate: float) -> float:
    if not 0 < rate < math.inf:
        raise InputError(f"`rate` is {rate}. Give the sampling rate in Hz, above 0.")
    return float(rate)
