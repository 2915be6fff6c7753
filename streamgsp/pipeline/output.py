"""What `Pipeline.process` returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Floats, Integers
from streamgsp.config import Config
from streamgsp.stages.base import Block
from streamgsp.stages.context import Message
from streamgsp.status import Status
from streamgsp.stream import Stream


@dataclass(frozen=True)
class Output:
    """One row for each sample given. For markers, the graph results describe velocity."""

    signal: Floats
    """(n, sensors) or (n, sensors, 3), filtered in time and repaired. NaN where unavailable."""
    status: Codes
    """(n, sensors) of `Status`."""
    error_bound: NDArray[np.float32]
    """(n, sensors) what 90% of repair errors stay within: 0 if measured, NaN if unavailable."""
    gft: Floats
    smoothness: Floats
    filtered: Floats
    coverage: Floats
    """(n,) the share of sensors that were measured."""
    velocity: Floats | None
    """For markers, (n, sensors, 3) in mm/s."""
    recorded_signal: Floats | None
    recorded_status: Codes | None
    """With `eeg.reference`, these two are `signal` and `status` in the recorded reference."""
    model: Integers
    """(n,) the number of the `graph` message that each row was computed on."""
    messages: list[Message]
    topics: dict[str, dict[str, NDArray[Any]]]
    """The fields of each further per-sample topic, as in `topics["feedback"]["reward"]`."""


def gather(
    blocks: Iterable[Block],
    start: int,
    n: int,
    stream: Stream,
    config: Config,
    topics: dict[str, tuple[str, ...]],
) -> Output:
    """Join the blocks of the n samples from index `start`."""
    sensors = len(stream.sensors)
    modes = min(config.graph.modes or sensors, sensors)
    axes = () if stream.kind == "eeg" else (3,)
    referred = stream.kind == "eeg" and config.eeg.reference != "recorded"
    out = Output(
        signal=np.empty((n, sensors, *axes)),
        status=np.empty((n, sensors), np.uint8),
        error_bound=np.empty((n, sensors), np.float32),
        gft=np.empty((n, modes, *axes)),
        smoothness=np.empty(n),
        filtered=np.empty((n, sensors, *axes)),
        coverage=np.empty(n),
        velocity=np.empty((n, sensors, 3)) if axes else None,
        recorded_signal=np.empty((n, sensors)) if referred else None,
        recorded_status=np.full((n, sensors), Status.UNAVAILABLE, np.uint8) if referred else None,
        model=np.empty(n, np.int64),
        messages=[],
        topics={topic: {} for topic in topics if topic not in Output.__annotations__},
    )
    columns = [(name, array) for name, array in vars(out).items() if isinstance(array, np.ndarray)]
    done = 0
    for block in blocks:
        first = block.index - start
        _blank(out, done, first)
        done = first + len(block.times)
        for name, array in columns:
            array[first:done] = getattr(block, name)
        for topic, fields in out.topics.items():
            for name in topics[topic]:
                value = getattr(block, name)
                if name not in fields:
                    fields[name] = _unknown(n, value)
                fields[name][first:done] = value
        out.messages.extend(block.messages)
    _blank(out, done, n)
    return out


def _unknown(n: int, like: Any) -> NDArray[Any]:
    """n rows for a field that has a value for each sample, or one for a whole block."""
    dtype = np.dtype("T") if isinstance(like, str) else np.asarray(like).dtype
    rows = np.zeros((n, *np.shape(like)[1:]), dtype)
    return rows + np.nan if dtype.kind == "f" else rows


def _blank(out: Output, start: int, stop: int) -> None:
    """Mark the rows that a journalled run lost."""
    if rows := range(start, stop):
        for array in vars(out).values():
            if isinstance(array, np.ndarray) and array.dtype.kind == "f":
                array[rows] = np.nan
        out.status[rows], out.coverage[rows], out.model[rows] = Status.UNAVAILABLE, 0, -1
