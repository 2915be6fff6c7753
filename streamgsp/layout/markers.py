"""The layout of a motion capture stream."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from streamgsp.config import StreamConfig
from streamgsp.description import Channel
from streamgsp.errors import InputError
from streamgsp.layout.grouping import Marker, group_markers
from streamgsp.layout.labels import chosen, listed, unique
from streamgsp.layout.plan import Plan, check_sensor_count
from streamgsp.layout.units import millimetres_per


def plan_markers(channels: Sequence[Channel], entry: StreamConfig) -> Plan:
    names = entry.labels
    if names and len(names) == len(channels):
        channels = [
            replace(c, label=new, marker="") for c, new in zip(channels, names, strict=True)
        ]
        names = None
    labels = unique([channel.label for channel in channels], "ch")

    notes = []
    markers = group_markers(channels)
    if not markers:
        markers = _triples(len(channels), vouched_for=bool(names or entry.kind))
        notes.append("Nothing groups the channels, so they are taken as X, Y, Z of each marker.")
    if names and len(names) != len(markers):
        raise InputError(
            f"`labels` has {len(names)} names, but the stream has {len(markers)} markers in "
            f"{len(channels)} channels. Name every marker, or every channel."
        )
    used = {column for marker in markers for column in (*marker.columns, marker.validity)}
    if others := [label for column, label in enumerate(labels) if column not in used]:
        notes.append(f"Left out as not a marker's position: {listed(others)}.")

    sensors = unique(names or [marker.name for marker in markers], "marker")
    if entry.channels:
        rows = chosen(entry.channels, sensors)
        sensors, markers = tuple(sensors[row] for row in rows), [markers[row] for row in rows]
    check_sensor_count(len(markers))
    return Plan(
        channels=labels,
        sensors=sensors,
        columns=np.array([marker.columns for marker in markers], dtype=np.int64),
        scales=np.array([_scale(marker, channels, entry.unit) for marker in markers]),
        validity=np.array([marker.validity for marker in markers], dtype=np.int64),
        positions=np.full((len(markers), 3), np.nan),
        notes=tuple(notes),
    )


def _triples(count: int, vouched_for: bool) -> list[Marker]:
    """Only the user can tell three markers with flags from four without."""
    if count % 3 or not vouched_for:
        shortcut = "" if count % 3 else ", or `kind: markers` if all are X, Y, Z triples"
        raise InputError(
            f"The stream does not say which of its {count} channels form a marker. Set `labels` "
            f"for this stream to one name for each, such as LASI_X, LASI_Y, LASI_Z{shortcut}."
        )
    return [Marker("", (x, x + 1, x + 2)) for x in range(0, count, 3)]


def _scale(marker: Marker, channels: Sequence[Channel], unit: str | None) -> float:
    scales = {millimetres_per(unit or channels[column].unit) for column in marker.columns}
    if len(scales) > 1:
        raise InputError(
            f"The coordinates of marker {marker.name!r} differ in unit. "
            "Correct the sender, or set `unit` for this stream."
        )
    return scales.pop()
