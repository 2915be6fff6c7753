"""What a stream carries."""

from typing import Literal

from streamgsp.config import StreamConfig
from streamgsp.description import Description
from streamgsp.layout.electrodes import electrode_columns
from streamgsp.layout.grouping import group_markers
from streamgsp.layout.labels import is_bipolar, is_site
from streamgsp.layout.units import is_length

type Kind = Literal["eeg", "markers", "events"]

_KINDS: dict[str, Kind] = {
    "eeg": "eeg",
    "mocap": "markers",
    "motioncapture": "markers",
    # In LSL, "Markers" are events and never motion capture.
    "marker": "events",
    "event": "events",
    "annotation": "events",
    "trigger": "events",
    "stim": "events",
}


def kind_of(description: Description, entry: StreamConfig | None = None) -> Kind | None:
    """None stands for any other numeric stream. One without a type is judged by its channels."""
    if description.dtype == "string":
        return "events"
    if entry and entry.kind:
        return entry.kind
    if declared := "".join(filter(str.isalnum, description.type.casefold())):
        return _KINDS.get(declared.removesuffix("s"))

    channels = description.channels
    if any(channel.type.casefold() == "eeg" for channel in channels):
        return "eeg"
    first_axes = (channels[marker.columns[0]] for marker in group_markers(channels))
    if any(is_length(x.unit) or x.type.casefold() == "positionx" for x in first_axes):
        return "markers"
    labels = [channels[column].label for column in electrode_columns(channels)]
    on_scalp = sum(is_site(label) or is_bipolar(label) for label in labels)
    return "eeg" if 2 * on_scalp > len(labels) else None
