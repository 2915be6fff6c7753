"""Laying faults over the samples of a recording as they are read."""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.config import StreamConfig
from streamgsp.description import Channel, Description
from streamgsp.errors import InputError
from streamgsp.io.files import Recording
from streamgsp.layout import kind_of
from streamgsp.stream import Stream
from streamgsp_simulators.faults.kinds import KINDS, Site, band_hz
from streamgsp_simulators.faults.spec import Spec, read_spec
from streamgsp_simulators.randomness import check_seed

CALIBRATION_S = 10.0
TYPICAL_SD_UV = 15.0
_BLOCK = 256


def with_faults(recording: Recording, specs: Sequence[str], seed: int = 0) -> Recording:
    """The recording with faults such as "flat:Cz@20+5" or "swap:LFIN,RFIN@12".

    A fault is KIND:SENSOR@START[+SECONDS], and lasts to the end if it has no duration. Faults
    that overlap apply in the order given. The seed fixes every sample.
    """
    if isinstance(specs, str):
        raise InputError(f"The faults are the one string {specs!r}. Give a list: [{specs!r}]")
    if not specs:
        return recording
    check_seed(seed)
    stream = _layout(recording.description)
    faults = [read_spec(text, stream, recording.length) for text in specs]
    if unconfident := [spec.sensors[0] for spec in faults if spec.kind == "unconfident"]:
        recording = _with_flags(recording, stream)
        stream = _layout(recording.description)
        if (stream.validity[unconfident] < 0).any():
            raise InputError("Markers that share a name cannot be given flags. Rename them.")
    sds_uv = _amplitudes_uv(recording, stream) if stream.kind == "eeg" else np.zeros(0)
    dtype = np.promote_types(recording.description.dtype, np.float32)  # integers have no NaN

    def blocks() -> Iterator[NDArray[Any]]:
        injectors = [_injector(spec, stream, sds_uv, seed) for spec in faults]
        for number, chunk in enumerate(recording.chunks(_BLOCK)):
            block = chunk.astype(dtype)
            for inject in injectors:
                inject(block, number * _BLOCK)
            yield block

    description = replace(recording.description, dtype=dtype.name)
    return dataclasses.replace(recording, description=description, blocks=blocks)


def _layout(description: Description) -> Stream:
    """A replay has no `unit` setting, so markers that declare none are taken as millimetres."""
    markers = kind_of(description, StreamConfig()) == "markers"
    unitless = markers and not any(channel.unit for channel in description.channels)
    return Stream.from_description(description, StreamConfig(unit="mm" if unitless else None))


def _injector(
    spec: Spec, stream: Stream, sds_uv: Floats, seed: int
) -> Callable[[NDArray[Any], int], None]:
    """A function that spoils each block in place, given the index of its first sample."""
    # A generator of its own keeps a fault the same when others are added.
    rng = np.random.default_rng([seed, spec.start, *spec.sensors, *spec.kind.encode()])
    sd_uv = sds_uv[spec.sensors].mean() if len(sds_uv) else 0.0
    effect = KINDS[stream.kind][spec.kind](Site(rng, stream.rate, sd_uv))
    columns, flags = stream.columns[spec.sensors], stream.validity[spec.sensors]
    scales = stream.scales[spec.sensors, None] * np.ones(columns.shape)
    if flags.min() >= 0:
        columns, scales = np.c_[columns, flags], np.c_[scales, np.ones(len(flags))]

    def inject(block: NDArray[Any], first: int) -> None:
        indices = np.arange(max(spec.start, first), min(spec.stop, first + len(block)), dtype=int)
        if len(indices):
            rows = indices[:, None, None] - first
            since_s = (rows + first - spec.start) / stream.rate
            block[rows, columns] = effect(block[rows, columns] * scales, since_s) / scales

    return inject


def _amplitudes_uv(recording: Recording, stream: Stream) -> Floats:
    """The standard deviation of each band-passed electrode at the start of the recording."""
    from scipy.signal import butter, sosfilt  # slow to import

    samples = recording.read(int(np.ceil(CALIBRATION_S * stream.rate)))[:, stream.columns[:, 0]]
    band = butter(4, band_hz(stream.rate), "bandpass", fs=stream.rate, output="sos")
    sds_uv = np.zeros(len(stream.sensors))
    for sensor, trace in enumerate((samples * stream.scales).T):
        if len(trace := trace[np.isfinite(trace)]):
            sds_uv[sensor] = sosfilt(band, trace - trace[0]).std()
    return np.where(sds_uv > 0, sds_uv, TYPICAL_SD_UV)


def _with_flags(recording: Recording, stream: Stream) -> Recording:
    """A last column of ones for every marker that has no flag."""
    channels = recording.description.channels
    names = [
        channels[stream.columns[marker, 0]].marker or stream.sensors[marker]
        for marker in np.flatnonzero(stream.validity < 0)
    ]
    flags = tuple(Channel(f"{name}_Valid", "Valid", marker=name) for name in names)
    return dataclasses.replace(
        recording,
        description=replace(recording.description, channels=channels + flags),
        blocks=lambda: (
            np.pad(block, [(0, 0), (0, len(flags))], constant_values=1)
            for block in recording.blocks()
        ),
    )
