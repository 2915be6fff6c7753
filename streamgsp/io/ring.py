"""A shared-memory ring of samples and raw stamps, with one writer that never waits.

Python promises no memory ordering, so a reader trusts only positions that reached it through
a socket, or that are long past. It checks after each copy that it was not overtaken.
"""

import shutil
import socket
import struct
from multiprocessing.shared_memory import SharedMemory
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Floats
from streamgsp.description import Description
from streamgsp.errors import InputError

SECONDS = 70
UNKNOWN_RATE_HZ = 1000
MAX_BYTES = 2**30
SHARED_MEMORY = Path("/dev/shm")
"""Where Linux keeps segments."""

_HEADER_BYTES = 128
_WRITTEN, _OFFSET, _PORT, _CURSOR = range(4)
_POSITION = struct.Struct("q")


class RingSpec(NamedTuple):
    name: str
    capacity: int
    channels: int
    dtype: str

    @classmethod
    def holding(cls, description: Description, name: str) -> RingSpec:
        one_sample = cls(name, 1, len(description.channels), description.dtype)
        wanted = max(4096, round(SECONDS * (description.rate or UNKNOWN_RATE_HZ)))
        return one_sample._replace(capacity=min(wanted, MAX_BYTES // one_sample.row_bytes))

    @property
    def row_bytes(self) -> int:
        return self.channels * np.dtype(self.dtype).itemsize

    @property
    def size(self) -> int:
        return _HEADER_BYTES + self.capacity * (8 + self.row_bytes)

    @property
    def margin(self) -> int:
        """The most that the writer fills before it says so. Readers stay clear of it."""
        return self.capacity // 8


class Ring:
    """Sample i of the stream is in row i % capacity."""

    def __init__(self, spec: RingSpec, *, first_index: int | None = None) -> None:
        """Attach to a ring. With `first_index`, make it, and own it until `close`."""
        self.spec, self._owner = spec, first_index is not None
        # A segment reserves nothing, and running out later would be a bus error.
        if self._owner and SHARED_MEMORY.is_dir():
            free = shutil.disk_usage(SHARED_MEMORY).free
            if free < spec.size:
                raise InputError(
                    f"Its ring buffer needs {spec.size / 1e6:.0f} MB of shared memory, and "
                    f"{free / 1e6:.0f} MB are free. Enlarge {SHARED_MEMORY} (Docker: shm_size)."
                )
        self._memory = SharedMemory(spec.name, self._owner, spec.size, track=self._owner)
        buffer = self._memory.buf
        assert buffer is not None
        self._capacity, self._safe = spec.capacity, spec.capacity - spec.margin
        self._header = buffer[:_HEADER_BYTES].cast("q")
        self.stamps = np.frombuffer(buffer, np.float64, spec.capacity, _HEADER_BYTES)
        self.samples = np.frombuffer(
            buffer, spec.dtype, spec.capacity * spec.channels, _HEADER_BYTES + self.stamps.nbytes
        ).reshape(spec.capacity, spec.channels)
        if first_index is not None:
            self.samples.fill(0)  # claims the memory now, not page by page on the live path
            for slot in (_WRITTEN, _CURSOR):
                self._header[slot] = first_index

    @property
    def written(self) -> int:
        """The index of the next sample to arrive."""
        return self._header[_WRITTEN]

    @property
    def clock_offset(self) -> float:
        """What turns a raw stamp into this machine's LSL time, in seconds."""
        return self._header[_OFFSET] / 1e9

    @clock_offset.setter
    def clock_offset(self, seconds: float) -> None:
        self._header[_OFFSET] = round(min(max(seconds, -9e9), 9e9) * 1e9)

    @property
    def cursor(self) -> int:
        """The index up to which the reader that is woken has finished."""
        return self._header[_CURSOR]

    def stamp_before(self, index: int) -> float | None:
        """None if the ring no longer holds it, or never did."""
        stamp = self.stamps.item((index - 1) % self._capacity)
        return stamp if stamp and self.written - self._safe < index <= self.written else None

    def read(self, index: int, stop: int) -> tuple[int, NDArray[Any], Floats]:
        """How many samples from `index` on are lost, and copies of the next, with their stamps.

        They end at `stop`, or where the ring wraps.
        """
        first = max(index, self._header[_WRITTEN] - self._safe)
        row = first % self._capacity
        rows = slice(row, row + max(0, stop - first))
        samples, stamps = self.samples[rows].copy(), self.stamps[rows].copy()
        if first < self._header[_WRITTEN] - self._safe:
            spoiled = min(self._header[_WRITTEN] - self._safe - first, len(stamps))
            return first + spoiled - index, samples[spoiled:], stamps[spoiled:]
        return first - index, samples, stamps

    def close(self) -> None:
        del self.stamps, self.samples
        self._header.release()
        self._memory.close()
        if self._owner:
            self._memory.unlink()


class RingWriter(Ring):
    """Lends out the memory for the next samples, so that they are never copied."""

    def __init__(self, spec: RingSpec) -> None:
        super().__init__(spec)
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._addresses = self.samples.ctypes.data, self.stamps.ctypes.data
        self._row_bytes, self._margin = spec.row_bytes, spec.margin

    def room(self, ahead: int = 0) -> tuple[int, int, int]:
        """Addresses for samples and stamps, `ahead` rows past the position, and how many fit."""
        row = (self._header[_WRITTEN] + ahead) % self._capacity
        samples, stamps = self._addresses
        fits = min(self._capacity - row, self._margin - ahead)
        return samples + row * self._row_bytes, stamps + row * 8, fits

    def commit(self, count: int) -> None:
        """Advance by the samples that were written, and wake the reader."""
        self._header[_WRITTEN] += count
        if port := self._header[_PORT]:
            try:  # noqa: SIM105 (a context manager costs too much here)
                self._socket.sendto(_POSITION.pack(self._header[_WRITTEN]), ("127.0.0.1", port))
            except OSError:  # a reader's trouble is not the writer's
                pass

    def close(self) -> None:
        self._socket.close()
        super().close()


class RingReader(Ring):
    """The reader that is woken by each write. Others are told positions by the supervisor."""

    def __init__(self, spec: RingSpec) -> None:
        super().__init__(spec)
        self.bell = socket.socket(type=socket.SOCK_DGRAM)
        """Becomes readable when samples arrive."""
        self.bell.bind(("127.0.0.1", 0))
        self.bell.setblocking(False)
        self._header[_PORT] = self.bell.getsockname()[1]
        self.available = self._glimpsed = self.written
        """Samples before this index can be read."""

    def listen(self) -> None:
        """Take in the writer's announcements."""
        try:
            while True:
                (position,) = _POSITION.unpack(self.bell.recv(8))
                written = self._header[_WRITTEN]
                self.available = max(self.available, min(position, written))
                if self.available == written:
                    return
        except OSError, struct.error:
            pass

    def catch_up(self) -> None:
        """Call now and then, for announcements that a full socket dropped."""
        self.available, self._glimpsed = max(self.available, self._glimpsed), self.written

    def finish(self, index: int) -> None:
        self._header[_CURSOR] = index

    def close(self) -> None:
        self.bell.close()
        super().close()
