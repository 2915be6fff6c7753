"""What a sender or a file says of itself, before any of it is interpreted."""

import msgspec

MAX_CHANNELS = 4096


class Channel(msgspec.Struct, frozen=True):
    """One column, with the fields of the XDF conventions. What was not declared is empty."""

    label: str = ""
    type: str = ""
    unit: str = ""
    marker: str = ""
    """The marker or rigid body that a motion capture column belongs to."""
    position: tuple[float, float, float] | None = None
    """An electrode's place, in whichever unit and frame the sender uses."""


class Description(msgspec.Struct, frozen=True):
    """A stream as declared. There is one `Channel` for every column."""

    name: str
    type: str
    rate: float
    """The nominal rate in Hz, or 0 if none was declared."""
    channels: tuple[Channel, ...]
    dtype: str = "float32"
    """A NumPy dtype name, or "string"."""
    source_id: str = ""
    host: str = ""
    uid: str = ""
    reference: str = ""
    """The label of the electrode that EEG was measured against."""
    header: str = ""
    """The XML that this was read from, if any, with all that is not interpreted here."""
