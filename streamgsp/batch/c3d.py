"""Mended markers as C3D."""

from pathlib import Path
from typing import Any

import numpy as np

from streamgsp.batch.mending import Mender
from streamgsp.io.files import Recording
from streamgsp.io.files.c3d import marker_points
from streamgsp.status import Status

MOST_EVENTS = 255


def write_c3d(
    path: Path, mender: Mender, recording: Recording | None, events: list[tuple[int, str]]
) -> None:
    """A residual of 0 is C3D's mark of a point that was computed, and −1 of one that is missing."""
    import ezc3d

    stream = mender.stream
    positions, status = mender.mended(slice(None))[:, stream.columns], mender.status[:]
    if recording and isinstance(c3d := recording.origin, ezc3d.c3d):
        points = marker_points(c3d["parameters"]["POINT"], c3d["data"]["points"].shape[1])
        chosen = np.array(list(points.values()))[stream.columns[:, 0] // 3]
    else:
        c3d, chosen = _new(ezc3d.c3d(), mender, events), np.arange(len(stream.sensors))
        positions *= stream.scales[:, None]
    c3d["data"]["points"][:3, chosen] = positions.T
    residuals = c3d["data"]["meta_points"]["residuals"][0]
    # A measured point must not bear the mark, so it gets the least residual that C3D can hold.
    measured = np.maximum(residuals[chosen], abs(c3d["parameters"]["POINT"]["SCALE"]["value"][0]))
    residuals[chosen] = np.select([s == status.T for s in Status], [measured, 0, -1])
    c3d["data"]["meta_points"]["camera_masks"][:, chosen] &= status.T == Status.MEASURED
    c3d.add_parameter(
        "STREAMGSP", "REPAIR", "two-sided, not causal" if mender.two_sided else "causal"
    )
    c3d.write(str(path))


def _new(c3d: Any, mender: Mender, events: list[tuple[int, str]]) -> Any:
    stream = mender.stream
    shape = len(stream.sensors), len(mender.samples)
    group = c3d["parameters"]["POINT"]
    group["RATE"]["value"], group["UNITS"]["value"] = [stream.rate], ["mm"]
    group["LABELS"]["value"], group["SCALE"]["value"] = list(stream.sensors), [-1.0]
    c3d["data"]["points"] = np.ones((4, *shape))
    c3d["data"]["meta_points"] = {
        "residuals": np.zeros((1, *shape)),
        "camera_masks": np.zeros((7, *shape), bool),
    }
    for index, text in events[:MOST_EVENTS]:
        c3d.add_event(list(divmod(index / stream.rate, 60)), label=text[:60])
    return c3d
