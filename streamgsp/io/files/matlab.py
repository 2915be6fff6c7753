"""EEG as a bare MATLAB array, or as a FieldTrip structure."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files import eeg
from streamgsp.io.files.damage import malformed
from streamgsp.io.files.hints import Hints
from streamgsp.io.files.recording import Recording, marker_channels
from streamgsp.layout.labels import listed
from streamgsp.layout.plan import check_channel_count

_RATE_NAMES = {"fs", "srate", "sfreq", "fsample"}


def read(path: Path, name: str, hints: Hints) -> Recording:
    variables = _load(path)
    fieldtrip = [key for key, value in variables.items() if "trial" in (value.dtype.names or ())]
    arrays = {key: value for key, value in variables.items() if _is_signal(value)}
    choices = [*fieldtrip, *sorted(arrays, key=lambda key: -arrays[key].size)]
    if not choices:
        raise InputError("It holds no array of samples. Save one of samples by channels.")
    variable = hints.variable or choices[0]
    if variable in fieldtrip:
        return eeg.read(path, name, replace(hints, variable=variable))
    if variable not in arrays:
        raise InputError(f"It has no array {variable!r}. Give --variable one of {listed(choices)}.")

    samples = arrays[variable]
    samples = samples.T if len(samples) < samples.shape[1] else samples
    length, width = samples.shape
    check_channel_count(width)
    if not (rate := hints.rate or _stored_rate(variables)):
        raise InputError(f"It does not store the sampling rate of {variable!r}. Give --rate in Hz.")
    channels = (Channel(),) * width
    if hints.kind == "markers":
        if width % 3:
            raise InputError(f"The {width} columns of {variable!r} are not X, Y, Z triples.")
        channels = marker_channels((f"marker{n + 1}" for n in range(width // 3)), "")
    note = (
        f"Taking {variable!r} as samples × channels: {length} × {width}. "
        f"--variable chooses among {listed(choices)}."
    )
    description = Description(name, "EEG", rate, channels, "float64")
    return Recording(description, lambda: [samples], length, notes=(note,))


def _load(path: Path) -> dict[str, Any]:
    from scipy.io import loadmat

    try:
        content = loadmat(path)
    except NotImplementedError:
        raise InputError("It is in MATLAB's 7.3 format. Save it again with -v7.") from None
    except Exception as error:  # SciPy has no one type for damage
        raise malformed(".mat", error) from None
    return {key: value for key, value in content.items() if isinstance(value, np.ndarray)}


def _is_signal(value: Any) -> bool:
    return value.dtype.kind in "iuf" and value.ndim == 2 and value.size > 1


def _stored_rate(variables: dict[str, Any]) -> float | None:
    for key, value in variables.items():
        is_number = value.size == 1 and value.dtype.kind in "iuf"
        if key.casefold() in _RATE_NAMES and is_number and 0 < value.item() < math.inf:
            return float(value.item())
    return None
