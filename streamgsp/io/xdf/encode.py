"""XDF chunks as bytes."""

import struct
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
from defusedxml.ElementTree import fromstring
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.io.metadata import DTYPES, channel_fields, xml_safe
from streamgsp.io.xdf.chunks import MAGIC, Tag, counted, framed

BOUNDARY = framed(Tag.BOUNDARY, bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4"))
"""Where a reader finds its feet again after damage."""


def sample_layout(description: Description) -> np.dtype[np.void]:
    values = np.dtype(description.dtype).newbyteorder("<"), (len(description.channels),)
    return np.dtype([("stamp_bytes", "u1"), ("stamp", "<f8"), ("values", *values)])


def file_header(fields: Mapping[str, Any]) -> bytes:
    return MAGIC + framed(Tag.FILE_HEADER, _xml({"version": "1.0", **fields}))


def stream_header(stream_id: int, description: Description, fields: Mapping[str, Any]) -> bytes:
    """The sender's own header if there is one, with `fields` added to its `desc`."""
    if description.header:
        root = fromstring(description.header)
    else:
        root = _fill(Element("info"), _core_fields(description))
        channels = SubElement(SubElement(root, "desc"), "channels")
        for channel in description.channels:
            _fill(SubElement(channels, "channel"), channel_fields(channel))
    # Without this flag, pyxdf smooths the stamps across gaps.
    _fill(root, {"desc": {"synchronization": {"can_drop_samples": "true"}, **fields}})
    return _of_stream(Tag.STREAM_HEADER, stream_id, tostring(root, "utf-8", xml_declaration=True))


def numeric_samples(
    stream_id: int, description: Description, samples: NDArray[Any], stamps: Floats
) -> bytes:
    rows = np.empty(len(stamps), sample_layout(description))
    rows["stamp_bytes"], rows["stamp"], rows["values"] = 8, stamps, samples
    return _of_stream(Tag.SAMPLES, stream_id, counted(len(rows)) + rows.tobytes())


def text_samples(stream_id: int, samples: Sequence[tuple[float, Iterable[str]]]) -> bytes:
    parts = [counted(len(samples))]
    for stamp, values in samples:
        parts.append(struct.pack("<Bd", 8, stamp))
        parts += (counted(len(text)) + text for text in map(str.encode, values))
    return _of_stream(Tag.SAMPLES, stream_id, b"".join(parts))


def clock_offset(stream_id: int, stamp: float, offset: float) -> bytes:
    return _of_stream(Tag.CLOCK_OFFSET, stream_id, struct.pack("<dd", stamp, offset))


def stream_footer(stream_id: int, first: float, last: float, count: int) -> bytes:
    fields = {"first_timestamp": first, "last_timestamp": last, "sample_count": count}
    return _of_stream(Tag.STREAM_FOOTER, stream_id, _xml(fields))


def _core_fields(description: Description) -> dict[str, Any]:
    return {
        "name": description.name,
        "type": description.type,
        "channel_count": len(description.channels),
        "nominal_srate": description.rate,
        "channel_format": next(k for k, dtype in DTYPES.items() if dtype == description.dtype),
        "source_id": description.source_id,
    }


def _of_stream(tag: Tag, stream_id: int, content: bytes) -> bytes:
    return framed(tag, struct.pack("<I", stream_id) + content)


def _xml(fields: Mapping[str, Any]) -> bytes:
    return tostring(_fill(Element("info"), fields), "utf-8", xml_declaration=True)


def _fill(node: Element, fields: Mapping[str, Any]) -> Element:
    for name, value in fields.items():
        child = node.find(name)
        child = SubElement(node, name) if child is None else child
        if isinstance(value, Mapping):
            _fill(child, value)
        else:
            child.text = xml_safe(str(value))
    return node
