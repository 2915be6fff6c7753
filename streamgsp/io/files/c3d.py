"""Markers and events from C3D files, through ezc3d."""

import subprocess
import sys
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.files.c3d_layout import check_layout
from streamgsp.io.files.damage import cut_short, malformed
from streamgsp.io.files.hints import Hints
from streamgsp.io.files.recording import Recording, marker_channels

# Biomechanical models store their results as points, and list their names under these.
_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")
_TRIAL = "import sys, ezc3d; ezc3d.c3d(sys.argv[1])"


def read(path: Path, name: str, _: Hints) -> Recording:
    announced = check_layout(path)
    c3d = _load(path)
    points = c3d["data"]["points"][:3].T  # (frames, points, 3)
    if len(points) < announced:
        raise cut_short(f"it holds {len(points)} of the {announced} frames that it announces")
    rate = float(c3d["header"]["points"]["frame_rate"])
    group = c3d["parameters"]["POINT"]
    markers = marker_points(group, points.shape[1])
    if not markers or not len(points):
        raise InputError("It holds no marker positions. Export it again with its trajectories.")
    if not 0 < rate < np.inf:
        raise malformed(".c3d", f"its rate is {rate:g} Hz")

    positions = points[:, list(markers.values())].astype(np.float32)
    # Many programs write a hidden marker as the origin.
    positions[~(positions.any(axis=2) & np.isfinite(positions).all(axis=2))] = np.nan
    samples = positions.reshape(len(positions), -1)
    unit = next(iter(_texts(group, "UNITS")), "")
    # Times count from the start of the capture, of which the file may be an excerpt.
    first = c3d["header"]["points"]["first_frame"]
    events = [
        (index, text)
        for seconds, text in sorted(_timed_events(c3d), key=lambda event: event[0])
        if np.isfinite(seconds) and 0 <= (index := round(seconds * rate) - first) < len(samples)
    ]
    description = Description(name, "MoCap", rate, marker_channels(markers, unit))
    return Recording(description, lambda: [samples], len(samples), events, origin=c3d)


def _load(path: Path) -> Any:
    try:
        import ezc3d
    except ImportError:
        raise InputError(
            "C3D files need the package ezc3d, which has no build for Python 3.15 yet. "
            "Install streamgsp under Python 3.14, where ezc3d comes with it."
        ) from None
    # Some inconsistent files take the whole process down, so another one tries first.
    trial = [sys.executable, "-P", "-c", _TRIAL, str(path)]
    if subprocess.run(trial, capture_output=True, check=False).returncode not in {0, 1}:
        raise malformed(".c3d", "ezc3d crashes on it")
    try:
        return ezc3d.c3d(str(path))
    except Exception as error:  # its C++ errors arrive as many types
        raise malformed(".c3d", error) from None


def marker_points(group: Any, points: int) -> dict[str, int]:
    """The point that each marker is, under a name that no other has."""
    labels = _texts(group, "LABELS")[:points]
    labels += [""] * (points - len(labels))
    outputs = {label for kind in _MODEL_OUTPUTS for label in _texts(group, kind) if label}
    markers: dict[str, int] = {}
    for point, label in enumerate(labels):
        if label in outputs:
            continue
        name = stem = label or f"point{point + 1}"
        if name in markers:
            numbered = (f"{stem}-{number}" for number in count(2))
            name = next(free for free in numbered if free not in markers and free not in labels)
        markers[name] = point
    return markers


def _timed_events(c3d: Any) -> list[tuple[float, str]]:
    """From the EVENT group, or else from the header, where older programs put them."""
    group = c3d["parameters"].get("EVENT", {})
    if not (labels := _texts(group, "LABELS")) or "TIMES" not in group:
        header = c3d["header"]["events"]
        pairs = zip(header["events_time"], map(_clean, header["events_label"]), strict=False)
        return [(seconds, label) for seconds, label in pairs if label]
    times = np.ravel(group["TIMES"]["value"], order="F")  # minutes and seconds in turn
    contexts = _texts(group, "CONTEXTS") + [""] * len(labels)
    events = [
        (float(60 * minutes + seconds), f"{context} {label}".strip())
        for minutes, seconds, context, label in zip(
            times[::2], times[1::2], contexts, labels, strict=False
        )
    ]
    return events[: int(next(iter(group.get("USED", {}).get("value", ())), len(events)))]


def _texts(group: Any, name: str) -> list[str]:
    """A list holds at most 255 entries, and goes on in NAME2, NAME3 and so forth."""
    texts: list[str] = []
    part, number = name, 1
    while part in group:
        texts += [_clean(text) for text in group[part]["value"] if isinstance(text, str)]
        number += 1
        part = f"{name}{number}"
    return texts


def _clean(text: str) -> str:
    """C3D names no encoding, and ezc3d passes on what is not UTF-8 as surrogates."""
    encoded = text.encode(errors="surrogateescape").strip(b" \0")
    try:
        return encoded.decode()
    except UnicodeDecodeError:
        return encoded.decode("latin-1")
