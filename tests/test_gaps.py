import numpy as np
import pytest

from signals import events
from streamgsp import Pipeline, Stream


def gaps(times, rate):
    out = Pipeline(Stream.eeg(1, rate)).process(np.zeros((len(times), 1)), times)
    return [(m["index"], m["cause"], m["samples"]) for m in events(out.messages, "gap")]


def batched(rate, size, jitter_s, n=2000):
    shifts = np.random.default_rng(0).uniform(-jitter_s, jitter_s, n // size)
    return 50 + np.arange(n) / rate + shifts.repeat(size)


def test_even_stamps_show_one_lost_sample():
    assert gaps(np.delete(np.arange(500) / 256, 300), 256) == [(300, "source", 1)]


def test_a_senders_jitter_is_no_gap_but_a_hole_in_it_is():
    times = batched(125, 5, 0.008)
    assert gaps(times, 125) == []
    ((index, cause, samples),) = gaps(np.delete(times, slice(1000, 1025)), 125)
    assert (index, cause, samples) == (1000, "source", pytest.approx(25, abs=2))


def test_batches_that_share_a_stamp_are_no_gaps():
    assert gaps(np.arange(40).repeat(25) * 0.25, 100) == []


def test_a_rate_that_is_a_little_off_is_no_gap():
    assert gaps(np.arange(50_000) / 1000.1, 1000) == []


def test_each_jump_of_the_clock_is_reported():
    times = np.arange(1500) / 100
    times[500:1000] += 200_000
    assert gaps(times, 100) == [(500, "source", 20_000_000), (1000, "clock", 0)]


def test_a_stamp_that_is_no_number_hides_no_gap():
    times = np.arange(200) / 100
    times[100:] += 1
    times[[0, 50, 99]] = np.nan, np.inf, np.nan
    assert gaps(times, 100) == [(100, "source", 100)]
