"""Lab Streaming Layer. No other module touches pylsl."""

import ctypes
import os
import socket
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io.metadata import DTYPES, channel_fields, parse_description

try:
    import pylsl
except RuntimeError:  # pylsl bundles no liblsl for this platform; mne-lsl may
    _spec = find_spec("mne_lsl")
    _library = _spec and next(Path(str(_spec.origin)).parent.glob("lsl/lib/*lsl*"), None)
    if not _library:
        raise InputError(
            "pylsl has no liblsl for this platform. Run `pip install mne-lsl`, which brings "
            "one, or set PYLSL_LIB to the path of your own."
        ) from None
    os.environ["PYLSL_LIB"] = str(_library)
    import pylsl

TIMEOUT_S = 3.0


class SourceLost(Exception):
    """The sender has gone, or does not answer."""


def clock() -> float:
    """Now, in seconds on this machine's LSL clock."""
    return pylsl.local_clock()


def is_local(description: Description) -> bool:
    return description.host.lower() == socket.gethostname().lower()


class Sighting:
    """A stream that answered a search. Its channels are not described yet."""

    def __init__(self, info: Any) -> None:
        self._info = info
        self.name: str = info.name()

    def describe(self) -> Description:
        """Ask the sender for its channel metadata, without subscribing to samples."""
        try:
            inlet = pylsl.StreamInlet(self._info, max_buflen=1, recover=False)
            return parse_description(inlet.info(TIMEOUT_S).as_xml())
        except RuntimeError as error:
            raise SourceLost(str(error)) from None


def search(seconds: float = 1.0) -> list[Sighting]:
    """Every stream that answers in this time."""
    return [Sighting(info) for info in pylsl.resolve_streams(seconds)]


class Lookout:
    """Searches in the background, and forgets streams that stop answering."""

    def __init__(self, forget_after_s: float = 2.0) -> None:
        self._resolver = pylsl.ContinuousResolver(forget_after=forget_after_s)

    def sightings(self) -> dict[str, Sighting]:
        """The streams now in reach, by uid."""
        return {info.uid(): Sighting(info) for info in self._resolver.results()}


class Inlet:
    """A subscription to one stream, with its stamps untouched.

    It never reconnects: liblsl would resume on reordered channels without a word.
    """

    def __init__(self, uid: str, buffer_s: int = 60) -> None:
        try:
            (info,) = pylsl.resolve_byprop("uid", uid, timeout=TIMEOUT_S)
            self._inlet = pylsl.StreamInlet(info, max_buflen=buffer_s, recover=False)
            self._inlet.open_stream(TIMEOUT_S)
        except (RuntimeError, ValueError) as error:
            raise SourceLost(str(error)) from None
        self._width = info.channel_count()
        self._error = ctypes.c_int()
        self._pull = pylsl.lib.lib[self._inlet.do_pull_chunk.__name__]
        pointer, count = ctypes.c_void_p, ctypes.c_ulong
        self._pull.argtypes = [pointer, pointer, pointer, count, count, ctypes.c_double, pointer]
        self._pull.restype = count
        self._error_address = ctypes.addressof(self._error)

    def pull_into(self, samples: int, stamps: int, limit: int, timeout_s: float) -> int:
        """Write up to `limit` samples and their stamps to these addresses, and count them.

        This is liblsl's own call, without the arrays that pylsl builds around each pull.
        """
        width = self._width
        values = self._pull(
            self._inlet.obj, samples, stamps, limit * width, limit, timeout_s, self._error_address
        )
        if self._error.value:
            raise SourceLost("the sender closed the stream")
        return values // width

    def pull_text(self, timeout_s: float) -> list[tuple[float, list[str]]]:
        """The stamps and values that have come on a stream of strings."""
        try:
            rows, stamps = self._inlet.pull_chunk(timeout_s, 256, min_samples=1, as_numpy=True)
        except RuntimeError as error:
            raise SourceLost(str(error)) from None
        texts = ([value.decode(errors="replace") for value in row] for row in rows)
        return list(zip(stamps.tolist(), texts, strict=True))

    def clock_offset(self) -> float | None:
        """What to add to the sender's stamps, once liblsl has measured it. Never waits."""
        try:
            return self._inlet.time_correction(0.0)
        except RuntimeError:
            return None


class Outlet:
    """A stream that this process sends."""

    def __init__(self, description: Description, buffer_s: int = 360) -> None:
        info = pylsl.StreamInfo(
            description.name,
            description.type,
            len(description.channels),
            description.rate,
            next(name for name, dtype in DTYPES.items() if dtype == description.dtype),
            description.source_id or f"streamgsp:{description.name}",
        )
        channels = info.desc().append_child("channels")
        for channel in description.channels:
            _append(channels.append_child("channel"), channel_fields(channel))
        self._outlet = pylsl.StreamOutlet(info, max_buffered=buffer_s)

    def push(
        self, samples: NDArray[Any] | list[list[str]], stamps: Floats | Sequence[float]
    ) -> None:
        """Send (n, channels) samples, each with its own stamp on the LSL clock."""
        if len(samples) != len(stamps):  # liblsl would read past the end
            raise ValueError(f"{len(samples)} samples came with {len(stamps)} stamps")
        if len(stamps):
            self._outlet.push_chunk(samples, [float(stamp) for stamp in stamps])

    def wait_for_consumer(self, timeout_s: float) -> bool:
        return self._outlet.wait_for_consumers(timeout_s)


def _append(node: Any, fields: dict[str, Any]) -> None:
    for name, value in fields.items():
        if isinstance(value, dict):
            _append(node.append_child(name), value)
        else:
            node.append_child_value(name, value)
