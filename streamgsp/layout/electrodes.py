"""Which columns of an EEG stream are scalp electrodes."""

import re
from collections.abc import Sequence

from streamgsp.description import Channel
from streamgsp.layout.labels import is_bipolar
from streamgsp.layout.units import is_voltage

_OTHER_SIGNAL = re.compile(
    r"""(?<![a-z])(?:
        [a-z]{0,2}e(?:o|c|k|m)g[a-z]{0,5} | [hv]eo[lru]? | loc | roc | chin
        | trig[a-z]* | trg | sti | stim[a-z]* | status | mkidx | markers? | events?
        | annotations? | sync | ttl | photic | digital | analog | aux[a-z]* | misc | bio
        | acc[xyz]? | accel[a-z]* | gyr[a-z]* | mag[xyz]? | quat[a-z]*
        | [a-z]*counter | count | index | packet[a-z]* | sample[a-z]* | time(?:stamps?)?
        | batt[a-z]* | valid[a-z]* | interpolated | impedances? | other | not.used
        | gsr | eda | ppg | pleth | pulse | hr | [so][ap]o2 | resp[a-z]* | temp(?:erature)?
    )(?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
_SPARE_INPUT = re.compile(r"(?:eeg.)?(?:exg|ex|bip)(?![a-z])", re.IGNORECASE)


def electrode_columns(channels: Sequence[Channel]) -> list[int]:
    """Judge by type, by label and by unit, since many senders type every channel as EEG."""
    typed = any(channel.type.casefold() == "eeg" for channel in channels)
    columns = [
        column
        for column, channel in enumerate(channels)
        if not (typed and channel.type.casefold() not in ("", "eeg"))
        and not _OTHER_SIGNAL.search(f"{channel.type}, {channel.label}")
    ]
    # Where no unit is a voltage, the unit is at fault and not the channel.
    if any(is_voltage(channels[c].unit) for c in columns):
        columns = [c for c in columns if is_voltage(channels[c].unit or "uV")]
    # Spare inputs and bipolar pairs are extras beside a cap, but may be the whole montage.
    columns = [c for c in columns if not _SPARE_INPUT.match(channels[c].label)] or columns
    referential = [c for c in columns if not is_bipolar(channels[c].label)]
    return referential if 2 * len(referential) >= len(columns) else columns
