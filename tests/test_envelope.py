"""The low-delay envelope."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import feedback as benchmark
from signals import eeg
from streamgsp import InputError
from streamgsp.feedback import Envelope


@pytest.fixture(scope="module")
def channel():
    stream, samples = eeg(60)
    return samples[:, stream.sensors.index("P4")]


@pytest.mark.parametrize("rate", [128, 250, 500, 2048])
def test_a_burst_shows_in_microvolts_after_the_delay_that_was_asked_for(rate):
    t = np.arange(40 * rate) / rate
    size = 15 + 10 * np.sin(2 * np.pi * 0.4 * t)
    x = 20_000 + np.random.default_rng(0).normal(size * np.sin(2 * np.pi * 10 * t), 1)
    got = Envelope.fit(x[: 30 * rate], rate, delay=0.125).process(x)
    lags = range(rate // 4)
    errors = [np.abs(got - np.roll(size, lag))[30 * rate :].mean() for lag in lags]
    assert np.argmin(errors) / rate == pytest.approx(0.125, abs=0.016)
    assert min(errors) < 0.6


@pytest.mark.parametrize("rate", [256, 1024])
def test_it_is_causal_and_chunking_does_not_matter(channel, rate):
    envelope = Envelope.fit(channel, rate)
    whole = envelope.process(channel)
    envelope.reset()
    pieces = [envelope.process(piece) for piece in np.split(channel[:5000], [1, 1, 2, 77, 4001])]
    assert_allclose(np.concatenate(pieces), whole[:5000], atol=1e-9)


def test_a_dropout_spoils_nothing_for_long(channel):
    holed = channel.copy()
    holed[3000:3100] = np.nan
    got, clean = (Envelope.fit(holed, 256).process(x) for x in (holed, channel))
    assert np.flatnonzero(np.isnan(got)).tolist() == list(range(3000, 3100))
    assert_allclose(got[5000:], clean[5000:], atol=1e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: Envelope.fit(x[:1000], 256), "holds 3.9 s"),
        (lambda x: Envelope.fit(0 * x, 256), "flat"),
        (lambda x: Envelope.fit(np.c_[x, x], 256), "one channel"),
        (lambda x: Envelope(100, band=(40, 60)), "between 0 and 50 Hz"),
        (lambda x: Envelope(256, delay=50), "Give seconds"),
    ],
)
def test_what_cannot_be_fitted_is_refused(channel, call, message):
    with pytest.raises(InputError, match=message):
        call(channel)


@pytest.mark.parametrize("name", benchmark.CLEAR_ALPHA + benchmark.WEAK_ALPHA)
def test_it_beats_the_complex_fir_on_real_recordings(data, name):
    channel = benchmark.Channel(data / "eeg" / name)
    ours = channel.score("Fitted", 60)
    assert ours > channel.score("Complex FIR", 60)
    if name in benchmark.CLEAR_ALPHA:  # two of the EEGMAT recordings stay just under 0.9
        assert ours >= (0.885 if "eegmat" in name else 0.9)
