"""A stream's results as netCDF, which xarray opens."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
from numpy.typing import NDArray

from streamgsp.io.wire import pack_json
from streamgsp.networks.hierarchy import MOST_LEVELS
from streamgsp.rerun import Piece
from streamgsp.stages.context import Message
from streamgsp.stream import Stream

CHUNK_BYTES = 2**18
_ENVELOPE = ("stream", "topic", "sensors")
_BY_SENSOR = "signal status error_bound filtered velocity bandlimited node_smoothness without_ecg"
_AXES = {
    **dict.fromkeys(_BY_SENSOR.split(), "sensor axis"),
    **dict.fromkeys(["aligned", "liberal", "decoupling", "p"], "sensor"),
    **dict.fromkeys(["mode_pattern", "regression_pattern"], "sensor"),
    **dict.fromkeys(["labels", "flexibility"], "band sensor"),
    **dict.fromkeys(["spectrum", "frequencies"], "frequency"),
    **dict.fromkeys(["eigenvalues", "predecessors"], "mode"),
    "gft": "mode axis",
    "wavelets": "scale sensor axis",
    "slepians": "slepian axis",
    "weights": "sensor other",
    "basis": "sensor mode",
    "gradients": "sensor gradient",
    "connectivity": "band sensor other",
    "levels": "level sensor",
    "probabilities": "class",
}
"""The axes after time. A field of EEG lacks the last, `axis`."""
_LABELS = {"bands": "band", "classes": "class"}


class Arrays:
    """Each sample's results lie in the root, and each other topic in a group of its own."""

    def __init__(self, path: Path, stream: Stream) -> None:
        self._file = netCDF4.Dataset(path, "w")
        self._file.setncatts(
            {
                "stream": stream.name,
                "rate": stream.rate,
                "unit": "uV" if stream.kind == "eeg" else "mm",
                "status": "0 measured, 1 repaired, 2 unavailable",
                "source": f"streamgsp {version('streamgsp')}",
            }
        )
        self._file.createDimension("time")
        for name in ("sensor", "other"):
            _label(self._file, name, stream.sensors)
        if stream.kind == "markers":
            _label(self._file, "axis", "xyz")

    def add(self, piece: Piece) -> None:
        out, start = piece.output, len(self._file.dimensions["time"])
        fields = {name: value for name, value in vars(out).items() if isinstance(value, np.ndarray)}
        fields = {name: rows for name, rows in fields.items() if not name.startswith("recorded_")}
        for further in out.topics.values():
            fields = further | fields
        for name, rows in ({"time": piece.times} | fields).items():
            _write(self._file, name, start, rows)
        topics: dict[str, list[Message]] = {}
        for message in piece.messages:
            topics.setdefault(message["topic"], []).append(message)
        for topic in topics.keys() - {"events"}:
            self._add_messages(topic, topics[topic])

    def _add_messages(self, topic: str, messages: list[Message]) -> None:
        if topic not in self._file.groups:
            self._file.createGroup(topic).createDimension("window")
        group, rows = self._file[topic], [dict(_flattened(message)) for message in messages]
        start = len(group.dimensions["window"])
        for name in dict.fromkeys(name for row in rows for name in row):
            if name in _LABELS:
                _label(group, _LABELS[name], next(row[name] for row in rows if name in row))
                continue
            values = [row.get(name) for row in rows]
            first = next(value for value in values if value is not None)
            if isinstance(first, str | list):
                column = np.array([_text(value) for value in values], object)
            else:
                shape = (MOST_LEVELS, first.shape[1]) if name == "levels" else np.shape(first)
                column = np.full((len(values), *shape), np.nan)
                for i, value in enumerate(values):
                    if value is not None:
                        column[i : i + 1].flat[: np.size(value)] = np.ravel(value)
            # A group may not have a time of its own, so there it goes by another name.
            _write(group, "end" if name == "time" else name, start, column)
        group.coordinates = "end"

    def close(self) -> None:
        self._file.close()


def _flattened(fields: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}_")
        elif value is not None and name not in _ENVELOPE:
            yield prefix + name, value


def _text(value: Any) -> str:
    return pack_json(value).decode() if isinstance(value, list) else value or ""


def _label(group: Any, axis: str, labels: Any) -> None:
    if axis not in group.variables:
        if axis not in group.dimensions:
            group.createDimension(axis, len(labels))
        group.createVariable(axis, str, axis)[:] = np.array(list(labels), object)


def _write(group: Any, name: str, start: int, rows: NDArray[Any]) -> None:
    rows = rows.astype({"b": np.uint8, "T": object}.get(rows.dtype.kind, rows.dtype), copy=False)
    if name not in group.variables:
        named = _AXES.get(name, "").split()
        axes = [named[i] if i < len(named) else f"{name}_{i}" for i in range(rows.ndim - 1)]
        for i, size in enumerate(rows.shape[1:]):
            known = group.dimensions.get(axes[i]) or (group.parent or group).dimensions.get(axes[i])
            if known is not None and len(known) != size:  # such as all modes, beside the lowest
                axes[i], known = f"{name}_{axes[i]}", group.dimensions.get(f"{name}_{axes[i]}")
            if known is None:
                group.createDimension(axes[i], size)
        is_narrowed = rows.dtype.kind == "f" and not group.parent and name != "time"
        dtype: Any = str if rows.dtype == object else np.float32 if is_narrowed else rows.dtype
        chunk = (
            max(1, min(CHUNK_BYTES // rows[0].nbytes, 64 if group.parent else 8192))
            if rows.ndim > 1
            else 1024
        )
        group.createVariable(
            name,
            dtype,
            ["window" if group.parent else "time", *axes],
            chunksizes=[chunk, *rows.shape[1:]],
            chunk_cache=4 * CHUNK_BYTES,
            fill_value=np.nan if rows.dtype.kind == "f" else None,
        )
    group[name][start : start + len(rows)] = rows
