"""A jointed body of rigid segments that wears the 39 Plug-in Gait markers.

Lengths are in millimetres. At rest it stands with its arms down: x forward, y left and z up.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from streamgsp.arrays import Floats

type Point = tuple[float, float, float]


class Segment(NamedTuple):
    parent: str
    joint: Point
    """Where it hangs, seen from its parent's joint."""
    markers: dict[str, Point]
    """Seen from its own joint."""


def _limbs(side: str, y: int) -> dict[str, Segment]:
    # Plug-in Gait tells left from right by setting the markers on the shafts at unequal heights.
    shift = 30 * y
    arm = {"UPA": (0, 50 * y, -150 + shift), "ELB": (0, 45 * y, -300)}
    forearm = {"FRM": (0, 40 * y, -130 + shift), "WRA": (35, 0, -255), "WRB": (-35, 0, -255)}
    thigh = {"THI": (10, 90 * y, -230 + shift), "KNE": (0, 60 * y, -420)}
    shank = {"TIB": (5, 60 * y, -220 + shift), "ANK": (0, 45 * y, -410)}
    foot = {"HEE": (-65, 0, -40), "TOE": (145, 0, -40)}

    def sided(markers: Mapping[str, Point]) -> dict[str, Point]:
        return {side + label: point for label, point in markers.items()}

    return {
        f"{side} arm": Segment("thorax", (0, 190 * y, 370), sided(arm)),
        f"{side} forearm": Segment(f"{side} arm", (0, 0, -300), sided(forearm)),
        f"{side} hand": Segment(f"{side} forearm", (0, 0, -260), sided({"FIN": (0, 25 * y, -80)})),
        f"{side} thigh": Segment("pelvis", (0, 90 * y, -70), sided(thigh)),
        f"{side} shank": Segment(f"{side} thigh", (0, 0, -420), sided(shank)),
        f"{side} foot": Segment(f"{side} shank", (0, 0, -410), sided(foot)),
    }


# Parents come before their children.
SEGMENTS = {
    "pelvis": Segment("room", (0, 0, 0), {
        "LASI": (90, 120, 10), "RASI": (90, -120, 10),
        "LPSI": (-100, 45, 35), "RPSI": (-100, -45, 35),
    }),
    "thorax": Segment("pelvis", (0, 0, 80), {
        "C7": (-70, 0, 450), "T10": (-115, 0, 200), "CLAV": (60, 0, 390), "STRN": (110, 0, 220),
        "RBAK": (-115, -90, 320), "LSHO": (0, 180, 420), "RSHO": (0, -180, 420),
    }),
    "head": Segment("thorax", (0, 0, 470), {
        "LFHD": (85, 60, 160), "RFHD": (85, -60, 160),
        "LBHD": (-75, 60, 150), "RBHD": (-75, -60, 150),
    }),
    **_limbs("L", 1),
    **_limbs("R", -1),
}  # fmt: skip
MARKERS = tuple(label for segment in SEGMENTS.values() for label in segment.markers)


def place_markers(rotations: Mapping[str, Floats]) -> Floats:
    """(n, markers, 3) positions about the pelvis, from each segment's (n, 3, 3) joint rotation."""
    poses = {"room": (np.eye(3), np.zeros(3))}
    markers = []
    for name, segment in SEGMENTS.items():
        parent_axes, parent_origin = poses[segment.parent]
        axes, origin = parent_axes @ rotations[name], parent_origin + parent_axes @ segment.joint
        poses[name] = axes, origin
        markers += [origin + axes @ point for point in segment.markers.values()]
    return np.stack(markers, axis=1)


def turn(axis: str, degrees: Floats) -> Floats:
    """(n, 3, 3) right-handed rotations about "x", "y" or "z"."""
    cross = np.cross(np.eye(3), np.eye(3)["xyz".index(axis)])
    angles = np.radians(degrees)[:, None, None]
    return np.eye(3) + np.sin(angles) * cross + (1 - np.cos(angles)) * (cross @ cross)
