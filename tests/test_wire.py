import json
from select import select

import msgspec
import numpy as np
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from streamgsp.io import zmtp
from streamgsp.io.wire import narrow, pack, pack_json, topic_frame, unpack
from streamgsp_services.api.relay import join

SHAPES = array_shapes(max_dims=3, min_side=0, max_side=5)
ARRAYS = arrays(st.sampled_from(["float32", "float64", "int64", "uint8", "bool"]), SHAPES)
RESULTS = arrays("float64", SHAPES, elements=st.floats(width=32))


@given(ARRAYS, st.text())
def test_a_message_survives_the_wire(array, name):
    message = unpack(pack({"stream": name, "index": np.int64(3), "deep": {"array": array.T}}))
    assert (message["stream"], message["index"]) == (name, 3)
    np.testing.assert_array_equal(message["deep"]["array"], array.T, strict=True)
    assert message["deep"]["array"].flags.writeable


@given(RESULTS)
def test_results_go_as_little_endian_single_precision(array):
    assert msgspec.msgpack.decode(pack(narrow(array.T))) == {
        "dtype": "float32",
        "shape": list(array.T.shape),
        "data": array.T.astype("<f4").tobytes(),
    }


@given(RESULTS)
def test_json_has_null_for_what_is_not_finite(array):
    decoded = json.loads(pack_json({"gft": array}), parse_constant=pytest.fail)
    assert decoded["gft"] == np.where(np.isfinite(array), array, None).tolist()


def test_a_subscription_takes_no_longer_name():
    assert topic_frame("eeg", "gft").startswith(topic_frame("eeg"))
    assert not topic_frame("eeg2", "gft").startswith(topic_frame("eeg"))
    assert not topic_frame("eeg", "gft2").startswith(topic_frame("eeg", "gft"))


@given(st.lists(st.tuples(st.integers(1, 4), st.sampled_from(["", "index", "segment", "model"]))))
def test_joining_loses_nothing_and_bridges_no_break(blocks):
    now, messages, starts = {"index": 0, "segment": 0, "model": 0}, [], []
    for length, jump in blocks:
        if jump:
            now[jump] += 1
        if jump or not messages:
            starts.append(now["index"])
        indices = now["index"] + np.arange(length)
        messages.append(now | {"topic": "gft", "gft": indices, "time": indices[-1]})
        now["index"] += length
    joined = list(join(messages))
    assert [message["index"] for message in joined] == starts
    assert [i for m in joined for i in m["gft"]] == [i for m in messages for i in m["gft"]]
    assert all(message["time"] == message["gft"][-1] for message in joined)


@pytest.fixture
def pair():
    """Our publisher, connected to libzmq's own XSUB."""
    with zmq.Context() as context, context.socket(zmq.XSUB) as subscriber:
        subscriber.linger, subscriber.rcvtimeo, subscriber.rcvhwm = 0, 10_000, 2
        publisher = zmtp.Publisher(subscriber.bind_to_random_port("tcp://127.0.0.1"))
        with publisher.socket:
            yield publisher, subscriber


def hear_until(publisher, subscriber, condition):
    for _ in range(1000):
        subscriber.poll(0)  # only then does libzmq take up a new connection
        if select([publisher.socket], [], [], 0.01)[0]:
            publisher.receive()
        if condition():
            return
    pytest.fail("the publisher never heard it")


def deliver(publisher, subscriber):
    while publisher.backlog and not subscriber.poll(1):
        publisher.flush()
    topic, payload = subscriber.recv_multipart()
    return topic, unpack(payload)


@pytest.mark.parametrize("prefix", [b"", b"amp/", 300 * b"a"], ids=["empty", "short", "long"])
def test_the_publisher_follows_subscriptions(pair, prefix):
    publisher, subscriber = pair
    topic = prefix + b"gft/"
    assert not publisher.wants(topic)
    subscriber.send(b"\x01" + prefix)
    hear_until(*pair, lambda: publisher.wants(topic))
    assert publisher.wants(b"other/gft/") == (not prefix)
    subscriber.send(b"\x00" + prefix)
    hear_until(*pair, lambda: not publisher.wants(topic))


def test_libzmq_reads_messages_of_every_size_in_order(pair):
    publisher, subscriber = pair
    subscriber.send(b"\x01")
    hear_until(*pair, lambda: publisher.wants(b"amp/gft/"))
    sent = [np.arange(size, dtype=float) for size in (0, 1, 31, 32, 10_000, 2_000_000, 3)]
    assert all(publisher.add(b"amp/gft/", {"gft": array}) for array in sent)
    for array in sent:
        topic, message = deliver(*pair)
        assert topic == b"amp/gft/"
        assert np.array_equal(message["gft"], array)


def test_a_stalled_subscriber_costs_whole_messages_and_never_blocks(pair):
    publisher, subscriber = pair
    subscriber.send(b"\x01")
    hear_until(*pair, lambda: publisher.wants(b"amp/gft/"))
    accepted = []
    for seq in range(80):
        if publisher.add(b"amp/gft/", {"seq": seq, "gft": np.zeros(2**17)}):
            accepted.append(seq)
        publisher.flush()
    assert len(accepted) < 80
    assert [deliver(*pair)[1]["seq"] for _ in accepted] == accepted


def test_the_publisher_notices_that_the_subscriber_has_gone(pair):
    publisher, subscriber = pair
    subscriber.close()

    def listen():
        while select([publisher.socket], [], [], 10)[0]:
            publisher.receive()

    with pytest.raises(ConnectionError):
        listen()
