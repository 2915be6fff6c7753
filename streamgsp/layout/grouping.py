"""Which columns of a motion capture stream belong to one marker."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from streamgsp.description import Channel
from streamgsp.layout.units import is_length

# The role of a column, as its type or the end of its label spells it.
_ROLES = {
    "x": r"(?:pos(?:ition)?[ _.]?|t)?x",
    "y": r"(?:pos(?:ition)?[ _.]?|t)?y",
    "z": r"(?:pos(?:ition)?[ _.]?|t)?z",
    "valid": r"valid(?:ity)?|visible|tracked",
    "confidence": r"conf(?:idence)?",
    "orientation": r"(?:ori(?:entation)?|rot(?:ation)?|quat(?:ernion)?|euler)[ _.]?[a-z]*"
    r"|[qr][wxyz]|[abcdw]|roll|pitch|yaw",
    "derived": r"(?:vel(?:ocity)?|acc(?:el(?:eration)?)?|gyro?|mag)[ _.]?[xyz]",
}
_ROLE = "|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items())
_SUFFIX = re.compile(rf"(?:^|[ _.:/-])(?:{_ROLE})$", re.IGNORECASE)
_INDEXED = {"[0]": "_x", "[1]": "_y", "[2]": "_z"}
_VAGUE_TYPES = {"", "position", "mocap", "marker", "misc"}


class Marker(NamedTuple):
    name: str
    columns: tuple[int, int, int]
    validity: int = -1


def group_markers(channels: Sequence[Channel]) -> list[Marker]:
    """The markers and rigid bodies that have all three coordinates, in order of appearance."""
    groups: list[tuple[str, dict[str, int]]] = []
    latest: dict[str, dict[str, int]] = {}
    for column, channel in enumerate(channels):
        name, role = _read(channel)
        if not role:
            continue
        # A coordinate that comes again starts another marker of the same name.
        if name not in latest or (role in "xyz" and role in latest[name]):
            latest[name] = {}
            groups.append((name, latest[name]))
        latest[name].setdefault(role, column)
    return [
        Marker(name, (roles["x"], roles["y"], roles["z"]), _validity(roles, channels))
        for name, roles in groups
        if roles.keys() >= {*"xyz"}
    ]


def _read(channel: Channel) -> tuple[str, str | None]:
    """The marker that a column belongs to, and its role there."""
    label = channel.label[:-3] + _INDEXED.get(channel.label[-3:], channel.label[-3:])
    suffix = _SUFFIX.search(label)
    name = channel.marker or (label[: suffix.start()] if suffix else "")
    vague = channel.type.casefold() in _VAGUE_TYPES
    role = suffix if vague else _SUFFIX.match(channel.type)
    if not role and suffix and suffix.lastgroup == "valid":  # flags have no agreed type
        role = suffix
    return name, role.lastgroup if role else None


def _validity(roles: dict[str, int], channels: Sequence[Channel]) -> int:
    confidence = roles.get("confidence", -1)
    # OptiTrack gives the fitting error of a rigid body as its confidence, and there 0 is good.
    if confidence >= 0 and ("orientation" in roles or is_length(channels[confidence].unit)):
        confidence = -1
    return roles.get("valid", confidence)
