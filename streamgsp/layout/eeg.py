"""The layout of an EEG stream."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from streamgsp.config import StreamConfig
from streamgsp.description import Channel
from streamgsp.errors import InputError
from streamgsp.layout.electrodes import electrode_columns
from streamgsp.layout.labels import chosen, listed, unique
from streamgsp.layout.placement import place
from streamgsp.layout.plan import Plan, check_sensor_count
from streamgsp.layout.units import microvolts_per


def plan_eeg(channels: Sequence[Channel], entry: StreamConfig) -> Plan:
    if entry.labels:
        if len(entry.labels) != len(channels):
            raise InputError(
                f"`labels` has {len(entry.labels)} names, but the stream has {len(channels)} "
                "channels. Name every channel, triggers included."
            )
        channels = [replace(c, label=new) for c, new in zip(channels, entry.labels, strict=True)]
    labels = unique([channel.label for channel in channels], "ch")
    columns = chosen(entry.channels, labels) if entry.channels else electrode_columns(channels)
    if not columns:
        raise InputError(
            f"None of the channels ({listed(labels)}) looks like an EEG electrode. "
            "List the electrodes under `channels` for this stream."
        )
    check_sensor_count(len(columns))
    units = [entry.unit or channels[column].unit for column in columns]
    scales = np.array([microvolts_per(unit or "uV") for unit in units])
    positions, placement_notes = place(
        labels, [channel.position for channel in channels], columns, entry.montage
    )

    notes = []
    if not entry.channels and (others := sorted(set(range(len(labels))) - set(columns))):
        notes.append(
            f"Left out as not scalp EEG: {listed(labels[column] for column in others)}. "
            "Set `channels` to choose otherwise."
        )
    if unitless := [labels[c] for c, unit in zip(columns, units, strict=True) if not unit]:
        which = "" if len(unitless) == len(columns) else f" for {listed(unitless)}"
        notes.append(
            f"No unit is declared{which}, so microvolts are assumed. Set `unit` if that is wrong."
        )
    return Plan(
        channels=labels,
        sensors=tuple(labels[column] for column in columns),
        columns=np.array(columns, dtype=np.int64)[:, None],
        scales=scales,
        validity=np.full(len(columns), -1, dtype=np.int64),
        positions=positions,
        notes=(*notes, *placement_notes),
    )
