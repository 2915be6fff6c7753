"""The wire format: MessagePack or JSON maps, with arrays as {dtype, shape, data}."""

import re
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

_DTYPES = {name: np.dtype(name) for name in ("float32", "float64", "int64", "uint8", "bool")}
_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class Array(msgspec.Struct, gc=False):
    dtype: str
    shape: tuple[int, ...]
    data: bytes | memoryview


def topic_frame(stream: str, topic: str | None = None) -> bytes:
    """The closing slash keeps a subscription to `eeg` from receiving `eeg2`."""
    return f"{stream}/{topic}/".encode() if topic else f"{stream}/".encode()


def is_topic(name: str) -> bool:
    return bool(re.fullmatch(r"\w{1,64}", name))


def narrow(array: NDArray[Any] | int | str) -> Array | int | str:
    """A per-sample result as it is published: floats in single precision."""
    if not isinstance(array, np.ndarray):
        return array
    if array.itemsize > 1:
        return Array("float32", array.shape, array.astype(np.float32, "C").data)
    return Array("uint8", array.shape, array.tobytes())


def _as_bytes(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return Array(_NAMES[value.dtype], value.shape, np.ascontiguousarray(value).data)
    return value.item()


_encoder = msgspec.msgpack.Encoder(enc_hook=_as_bytes)
pack, pack_into = _encoder.encode, _encoder.encode_into
pack_json = msgspec.json.Encoder(enc_hook=lambda value: value.tolist()).encode
"""Arrays become nested lists, and NaN becomes null."""


def unpack(payload: bytes) -> dict[str, Any]:
    """A packed map, with its arrays as NumPy arrays of the caller's own."""
    return _with_arrays(msgspec.msgpack.decode(payload))


def _with_arrays(fields: dict[str, Any]) -> Any:
    if fields.keys() == {"dtype", "shape", "data"}:
        flat = np.frombuffer(bytearray(fields["data"]), _DTYPES[fields["dtype"]])
        return flat.reshape(fields["shape"])
    return {k: _with_arrays(v) if isinstance(v, dict) else v for k, v in fields.items()}
