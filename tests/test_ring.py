import ctypes
from contextlib import closing, contextmanager
from secrets import token_hex
from select import select

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamgsp import InputError
from streamgsp.io.ring import SHARED_MEMORY, Ring, RingReader, RingSpec, RingWriter
from streamgsp.stream import Stream
from streamgsp_services.processing.setup import with_measured_rate

CAPACITY, SAFE = 64, 56


@contextmanager
def ring(first_index=0, dtype="float32", capacity=CAPACITY):
    spec = RingSpec(f"test-ring-{token_hex(4)}", capacity, 3, dtype)
    with (
        closing(Ring(spec, first_index=first_index)),
        closing(RingWriter(spec)) as writer,
        closing(RingReader(spec)) as reader,
    ):
        yield writer, reader


def rows(start, count):
    return (np.arange(start, start + count)[:, None] + [0, 1, 2]) % 30_000


def fill(writer, most):
    """Write to the addresses that the ring lends, as liblsl does. The stamps are index / 100."""
    samples_at, stamps_at, fits = writer.room()
    count, start = min(most, fits), writer.written
    samples = rows(start, count).astype(writer.spec.dtype)
    stamps = np.arange(start, start + count) / 100
    ctypes.memmove(samples_at, samples.tobytes(), samples.nbytes)
    ctypes.memmove(stamps_at, stamps.tobytes(), stamps.nbytes)
    return count


def write(writer, count):
    while count:
        writer.commit(done := fill(writer, count))
        count -= done


def hear(reader):
    while reader.available < reader.written:
        assert select([reader.bell], [], [], 10)[0]
        reader.listen()


@given(
    first=st.integers(0, 2**40),
    dtype=st.sampled_from(["int16", "int32", "float32", "float64"]),
    turns=st.lists(st.tuples(st.integers(0, 3 * CAPACITY), st.integers(1, CAPACITY)), min_size=1),
)
def test_each_sample_is_read_intact_or_counted_as_lost(first, dtype, turns):
    with ring(first, dtype) as (writer, reader):
        index = reader.cursor
        assert index == first
        for written, most in turns:
            write(writer, written)
            fill(writer, CAPACITY)  # the writer is in the middle of its next pull
            hear(reader)
            lost, samples, stamps = reader.read(
                index, min(reader.available, max(index, reader.written - reader._safe) + most)
            )
            assert lost == max(0, writer.written - SAFE - index)
            index += lost
            assert len(samples) == min(most, writer.written - index, CAPACITY - index % CAPACITY)
            assert np.array_equal(samples, rows(index, len(samples)))
            assert np.array_equal(stamps, np.arange(index, index + len(samples)) / 100)
            index += len(samples)


@given(during=st.integers(0, 3 * CAPACITY))
def test_a_reader_overtaken_while_it_copies_keeps_only_what_is_intact(during):
    class Interrupted(np.ndarray):
        def copy(self):
            write(writer, during)
            return np.array(self)

    with ring() as (writer, reader):
        write(writer, 40)
        hear(reader)
        reader.samples = reader.samples.view(Interrupted)
        lost, samples, _ = reader.read(0, 40)
    assert lost == np.clip(40 + during - SAFE, 0, 40)
    assert np.array_equal(samples, rows(lost, 40 - lost))


def test_a_new_reader_resumes_where_the_last_one_finished():
    with ring() as (writer, reader):
        write(writer, 30)
        reader.finish(20)
        with closing(RingReader(writer.spec)) as successor:
            _, samples, _ = successor.read(successor.cursor, successor.available)
    assert np.array_equal(samples, rows(20, 10))


def test_a_reader_catches_up_on_announcements_that_it_never_got():
    with ring() as (writer, reader):
        write(writer, 5)
        reader.catch_up()
        assert reader.available == 0  # too fresh to trust
        reader.catch_up()
        assert reader.available == 5


def test_a_rate_is_measured_across_the_end_of_the_ring():
    with ring(first_index=250, capacity=256) as (writer, reader):
        write(writer, 150)
        hear(reader)
        assert with_measured_rate(Stream.eeg(3, rate=1), reader, 250).rate == 100


@pytest.mark.skipif(not SHARED_MEMORY.is_dir(), reason="only Linux shows its shared memory")
def test_a_ring_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match="shm_size"):
        Ring(RingSpec("test-ring-huge", 2**50, 1, "float32"), first_index=0)
