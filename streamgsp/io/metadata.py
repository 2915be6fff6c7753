"""The XML header that LSL streams and XDF files share."""

import math
import re
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from streamgsp.description import MAX_CHANNELS, Channel, Description
from streamgsp.errors import InputError

DTYPES = {"double64": "float64"} | {
    name: name for name in ("float32", "int8", "int16", "int32", "int64", "string")
}

# liblsl writes control characters that XML forbids, bare or as references.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|&#0*(?:[0-8]|1[124-9]|2\d|3[01]);"
)


def parse_description(xml: str) -> Description:
    """Read a header. Channels that it does not describe are left empty."""
    try:
        root = fromstring(xml := xml_safe(xml))
    except (ParseError, ValueError) as error:
        raise InputError(f"Its metadata is not valid XML ({error}). Correct the sender.") from None
    # One past the limit is enough for the stream to be refused, whatever it claims.
    count = int(min(max(_number(root, "channel_count"), 0), MAX_CHANNELS + 1))
    channels = [_channel(node) for node in root.findall("desc/channels/channel")[:count]]
    return Description(
        name=root.findtext("name", ""),
        type=_text(root, "type"),
        rate=max(_number(root, "nominal_srate"), 0.0),
        channels=(*channels, *[Channel()] * (count - len(channels))),
        dtype=DTYPES.get(_text(root, "channel_format"), "string"),
        source_id=root.findtext("source_id", ""),
        host=_text(root, "hostname"),
        uid=_text(root, "uid"),
        reference=_text(root, "desc/reference/label"),
        header=xml,
    )


def xml_safe(text: str) -> str:
    return _FORBIDDEN.sub("\ufffd", text)


def channel_fields(channel: Channel) -> dict[str, Any]:
    """The children of a `channel` element, nested as in the XML."""
    fields: dict[str, Any] = {
        name: text
        for name in ("label", "type", "unit", "marker")
        if (text := getattr(channel, name))
    }
    if channel.position:
        fields["location"] = dict(zip("XYZ", map(str, channel.position), strict=True))
    return fields


def _channel(node: Element) -> Channel:
    # The XDF conventions say location/X; MNE-LSL says loc/R0x.
    paths = ("location/X", "location/Y", "location/Z")
    if node.find("location") is None:
        paths = ("loc/R0x", "loc/R0y", "loc/R0z")
    x, y, z = (_number(node, path) for path in paths)
    return Channel(
        label=_text(node, "label") or _text(node, "name"),
        type=_text(node, "type"),
        unit=_text(node, "unit"),
        marker=_text(node, "marker") or _text(node, "object"),
        position=(x, y, z) if x or y or z else None,
    )


def _text(node: Element, path: str) -> str:
    return node.findtext(path, "").strip()


def _number(node: Element, path: str) -> float:
    """Zero stands for whatever is absent or not a finite number."""
    try:
        number = float(_text(node, path))
    except ValueError:
        return 0.0
    return number if math.isfinite(number) else 0.0
