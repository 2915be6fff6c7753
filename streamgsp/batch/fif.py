"""Mended EEG as MNE's `Raw`."""

from typing import Any

import mne
import numpy as np

from streamgsp.arrays import Floats
from streamgsp.batch.mending import Mender
from streamgsp.io.files import Recording
from streamgsp.status import Status


class _Mended(mne.io.BaseRaw):  # type: ignore[misc]
    """Reads on demand, so that saving takes little memory."""

    def __init__(self, info: Any, first: int, mender: Mender, scales: Floats) -> None:
        extras = {"mender": mender, "scales": scales, "first": first}
        ends = [first], [first + len(mender.samples) - 1]
        super().__init__(info, False, *ends, [mender.samples.path], [extras], verbose="error")

    def _read_segment_file(
        self, data: Floats, picks: Any, _: int, start: int, stop: int, *__: Any
    ) -> None:
        mender, scales, first = map(self._raw_extras[0].get, ("mender", "scales", "first"))
        data[:] = (mender.mended(slice(start - first, stop - first)) * scales).T[picks]


def as_raw(mender: Mender, recording: Recording | None, events: list[tuple[int, str]]) -> Any:
    """It keeps all that MNE knew of the recording. Otherwise `events` become its annotations."""
    stream = mender.stream
    scales = np.ones(len(stream.channels))
    if recording and isinstance(origin := recording.origin, mne.io.BaseRaw):
        info, first, annotations = origin.info.copy(), origin.first_samp, origin.annotations.copy()
        scales[[bool(channel.unit) for channel in recording.description.channels]] = 1e-6
        if annotations.orig_time is None:  # MNE will add the first sample's time again
            annotations.onset -= origin.first_time
    else:
        info, first = _new_info(mender, recording), 0
        onsets, texts = [index / stream.rate for index, _ in events], [text for _, text in events]
        annotations = mne.Annotations(onsets, 0, texts)
    scales[stream.columns[:, 0]] = 1e-6 * stream.scales
    for channel in info["chs"]:  # FIF keeps these as float32, which would round every sample
        channel["cal"] = channel["range"] = 1.0
    raw = _Mended(info, first, mender, scales)
    raw.set_annotations(annotations, verbose="error")

    repaired = "repaired (two-sided, not causal)" if mender.two_sided else "repaired"
    texts_of = {Status.REPAIRED: repaired, Status.UNAVAILABLE: "BAD_unavailable"}
    marks: dict[tuple[int, int, str], list[str]] = {(at, at, "BAD_gap"): [] for at in mender.gaps}
    for sensor, status, start, stop in mender.stretches():
        name = info["ch_names"][stream.columns[sensor, 0]]
        marks.setdefault((start, stop, texts_of[status]), []).append(name)
    if marks:
        starts, stops, kinds = map(np.array, zip(*marks, strict=True))
        seconds = (first + starts) / stream.rate, (stops - starts) / stream.rate
        raw.annotations.append(*seconds, kinds, list(marks.values()))
    return raw


def _new_info(mender: Mender, recording: Recording | None) -> Any:
    stream = mender.stream
    kinds = np.full(len(stream.channels), "misc", object)
    if recording:  # only triggers, since the units of the others may not be volts
        kinds[[c.type.lower() == "trigger" for c in recording.description.channels]] = "stim"
    kinds[stream.columns[:, 0]] = "eeg"
    info = mne.create_info(list(stream.channels), stream.rate, list(kinds), verbose="error")
    return info.set_montage("colin27_1005", match_case=False, on_missing="ignore", verbose="error")
