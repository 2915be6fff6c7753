"""Features, protocols and controls, through `Pipeline`."""

from base64 import b64encode
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import feedback as benchmark
from signals import eeg, events, markers
from streamgsp import Config, InputError, Pipeline, Stream
from streamgsp.feedback import allocate
from streamgsp.io.profile import read_profile, save_profile, with_profile
from streamgsp.io.wire import pack_json

RATE = 256
STREAM, SAMPLES = eeg(60)
TIMES = np.arange(len(SAMPLES)) / RATE
P4 = STREAM.sensors.index("P4")
LATE = (TIMES > 40) & (TIMES < 50)
START = {"command": "protocol", "action": "start"}


def protocol(blocks=(("baseline", 20), ("training", 60)), **keys):
    blocks = [{"phase": phase, "seconds": seconds} for phase, seconds in blocks]
    return {"feedback": {"feature": {"site": "P4"}, "blocks": blocks, "autostart": True} | keys}


def run(config, samples=SAMPLES, stream=STREAM):
    out = Pipeline(stream, config).process(samples)
    return out.topics["feedback"], out.messages


def latest(messages):
    return [message for message in messages if message["topic"] == "protocol"][-1]


def with_rhythm(hz, field, microvolts=25):
    """From 35 s on. It has a field, or it would be taken for a fault."""
    return SAMPLES + np.outer(microvolts * np.sin(2 * np.pi * hz * TIMES) * (TIMES > 35), field)


def around(sensor):
    distances = np.linalg.norm(
        STREAM.positions - STREAM.positions[STREAM.sensors.index(sensor)], axis=1
    )
    return np.exp(-((distances / 70) ** 2))


def late_value(out):
    return out["value"][LATE & out["valid"]].mean()


def test_feedback_flows_from_the_start_and_is_valid_only_in_training():
    blocks = ("baseline", 20), ("training", 15), ("rest", 3), ("transfer", 5)
    out, messages = run(protocol(blocks))
    phases, firsts = np.unique(out["phase"], return_index=True)
    assert dict(zip(phases, firsts / RATE, strict=True)) == {
        "baseline": 0,
        "calibrating": 20,
        "training": 21,
        "rest": 36,
        "transfer": 39,
        "finished": 44,
    }
    assert out["value"][2 * RATE : 20 * RATE].std() > 0.1
    assert ((out["value"] >= 0) & (out["value"] <= 1)).all()
    assert set(out["phase"][out["valid"]]) == {"training"}
    assert_array_equal(out["reward"], out["valid"] & (out["value"] > 0.5))
    assert all(result["mean"] > 0 for result in latest(messages)["results"])
    training = latest(messages)["results"][1]
    assert training["reward"] == pytest.approx(out["reward"].sum() / (15 * RATE))


@pytest.mark.parametrize(
    ("feature", "hz", "field", "rises"),
    [
        ({"site": "P4"}, 10, around("P4"), True),
        ({"site": "P4", "band": "individual"}, 10, around("P4"), True),
        ({"site": {"P4": 1, "Pz": -0.5, "P8": -0.5}}, 10, 4 * around("P4"), True),
        ({"kind": "ratio", "site": "Cz", "band": [4, 8], "over": [13, 21]}, 6, around("Cz"), True),
        (
            {"kind": "ratio", "site": "Cz", "band": [4, 8], "over": [13, 21]},
            16,
            around("Cz"),
            False,
        ),
        ({"kind": "asymmetry", "site": "C4", "against": "C3"}, 10, around("C4"), True),
        ({"kind": "asymmetry", "site": "C4", "against": "C3"}, 10, around("C3"), False),
        ({"kind": "peak", "site": "P4"}, 12, around("P4"), True),
        ({"kind": "peak", "site": "P4"}, 8, around("P4"), False),
        ({"kind": "smoothness"}, 10, 4.0 * (around("C3") == 1), True),
        ({"kind": "graph_energy", "graph_band": [0, 0.5]}, 10, STREAM.positions[:, 0] / 60, True),
    ],
)
def test_each_feature_follows_what_it_measures(feature, hz, field, rises):
    config = protocol(feature=feature, threshold={"percentile": 50}) | {"repair": {"detect": False}}
    value = late_value(run(config, with_rhythm(hz, field))[0])
    assert value > 0.85 if rises else value < 0.15


def test_direction_inhibit_and_hold_withhold_reward():
    alpha = with_rhythm(10, around("P4"), 60)
    assert run(protocol(), alpha)[0]["reward"][LATE].mean() > 0.5
    assert not run(protocol(direction="down"), alpha)[0]["reward"][LATE].any()
    both = alpha + with_rhythm(6, around("P4")) - SAMPLES
    assert not run(protocol(inhibit=[{"band": [4, 8]}]), both)[0]["reward"][LATE].any()
    prompt, held = (run(protocol(hold=hold))[0]["reward"] for hold in (0, 0.25))
    assert_array_equal(held, np.convolve(prompt, np.ones(65))[: len(prompt)] == 65)


def test_markers_earn_reward_by_moving_together():
    stream, samples = markers(30)
    t = np.arange(len(samples)) / stream.rate
    samples[..., 0] += (800 * np.sin(3 * (t - 20)) ** 3 * (t > 20))[:, None]
    config = protocol([("baseline", 10), ("training", 30)], feature={"kind": "synchrony"})
    out, _ = run(config | {"repair": {"detect": False}}, samples, stream)
    assert out["value"][t > 22].mean() > 0.9 > out["value"][(t > 12) & (t < 20)].mean()


def test_a_feature_of_ones_own_takes_one_function(tmp_path):
    (tmp_path / "mine.py").write_text("def size(window, rate):\n    return window[:, 0].std()\n")
    (file := tmp_path / "protocol.yaml").write_text(
        "feedback:\n  feature: {kind: function, function: 'mine.py:size', site: P4}\n"
        "  autostart: true\n"
        "  blocks: [{phase: baseline, seconds: 20}, {phase: training, seconds: 40}]"
    )
    assert late_value(run(Config.load(file), with_rhythm(10, around("P4"), 60))[0]) > 0.95


def test_graph_features_keep_the_graph_of_the_baseline():
    config = protocol(feature={"kind": "smoothness"})
    relearned = Pipeline(STREAM, config)
    relearned.process(SAMPLES[: 25 * RATE])
    relearned.apply({"command": "relearn"})
    got = relearned.process(SAMPLES[25 * RATE :]).topics["feedback"]
    assert_allclose(got["value"], run(config)[0]["value"][25 * RATE :], atol=1e-9)


def test_thresholds_change_between_blocks_and_are_logged():
    blocks = ("baseline", 20), ("training", 14), ("training", 12), ("training", 12)
    samples = with_rhythm(10, around("P4"), 60)
    for update, rise in ((True, 3), (False, 1)):
        _, messages = run(protocol(blocks, threshold={"update": update}), samples)
        _, first, _, third = (event["threshold"] for event in events(messages, "block"))
        assert third >= rise * first if update else third == first


@pytest.mark.parametrize("spoiler", ["blink", "muscle", "electrode"])
def test_artefacts_and_repairs_earn_nothing(spoiler):
    samples, during = with_rhythm(10, around("P4"), 60), slice(45 * RATE, 47 * RATE)
    if spoiler == "blink":
        blinks = np.abs(np.sin(6 * (TIMES[during] - 45)))
        samples[during] += np.outer(300 * blinks, around("Fp1"))
    elif spoiler == "muscle":
        samples[during] += np.random.default_rng(0).normal(0, 25, (2 * RATE, 32))
    else:
        samples[during, P4] = np.nan
    out, messages = run(protocol(), samples)
    noticed_s = {"blink": 0.1, "muscle": 0.05, "electrode": 0}[spoiler]
    during = slice(during.start + round(noticed_s * RATE), during.stop)
    assert not out["reward"][during].any()
    assert not out["valid"][during].any()
    assert latest([m for m in messages if m["index"] <= 46 * RATE])["spoiled_by"] == spoiler
    assert out["reward"][50 * RATE :].mean() > 0.5


def test_the_operator_steers_it():
    blocks = ("baseline", 12), ("training", 100), ("training", 100)
    pipeline = Pipeline(STREAM, protocol(blocks, autostart=False))

    def after(action, seconds=3):
        if action:
            pipeline.apply(START | {"action": action})
        now = latest(pipeline.process(SAMPLES[pipeline.index :][: seconds * RATE + 1]).messages)
        return now["state"], now["block"], round(now["elapsed"])

    assert after(None) == ("ready", 0, 0)
    with pytest.raises(InputError, match="is ready, so 'pause' is not possible"):
        after("pause")
    assert after("start", 18) == ("running", 1, 5)
    assert after("pause") == ("paused", 1, 5)
    assert after("start") == ("running", 1, 8)
    assert after("skip") == ("running", 2, 3)
    assert after("stop")[0] == "stopped"
    assert after("repeat") == ("running", 0, 3)


def test_a_short_or_noisy_baseline_is_reported_and_can_be_repeated():
    pipeline, samples = (
        Pipeline(STREAM, protocol([("baseline", 12), ("training", 60)])),
        SAMPLES.copy(),
    )
    samples[7 * RATE : 17 * RATE, P4] = np.nan
    pipeline.process(samples[: 4 * RATE])
    pipeline.apply(START | {"action": "skip"})
    short = latest(pipeline.process(samples[4 * RATE : 6 * RATE]).messages)
    assert (short["state"], "It needs 10 s" in short["reason"]) == ("failed", True)
    pipeline.apply(START)
    noisy = latest(pipeline.process(samples[6 * RATE : 22 * RATE]).messages)
    assert (noisy["state"], "an unmeasured electrode" in noisy["reason"]) == ("failed", True)
    pipeline.apply(START)
    assert pipeline.process(samples[22 * RATE :]).topics["feedback"]["reward"].any()


def test_a_calibration_carries_over_to_the_next_visit(tmp_path):
    first = Pipeline(STREAM, protocol())
    threshold = latest(first.process(SAMPLES[: 25 * RATE]).messages)["threshold"]
    profile = read_profile(save_profile(tmp_path, "amp", first.memory()))

    def next_visit(**keys):
        pipeline = Pipeline(STREAM, protocol([("training", 30)], autostart=False, **keys))
        pipeline.resume(0, 0, with_profile(pipeline.memory(), profile))
        pipeline.apply(START)
        return latest(pipeline.process(SAMPLES[: 3 * RATE]).messages)

    assert next_visit()["threshold"] == threshold
    with pytest.raises(InputError, match="No baseline block comes before"):
        next_visit(feature={"site": "Pz"})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"feature": {"site": "P44"}}, "feedback.feature.site.*Did you mean 'P4'"),
        ({"feature": {"site": "P4", "band": [100, 140]}}, "between 0 and 128 Hz"),
        ({"feature": {"site": "P4", "band": [35, 45]}}, "eeg.band keeps only 1 to 40"),
        ({"feature": {"site": "P4", "band": [12, 8]}}, "low edge must come first"),
        ({"feature": {"kind": "ratio", "site": "P4", "band": [4, 8]}}, "needs over"),
        ({"feature": {"kind": "function", "function": "none.py:f"}}, "cannot run"),
        ({"inhibit": [{"band": [30, 70]}]}, r"inhibit\[0\].band"),
        ({"control": {"arms": ["sham"], "sham_band": [11, 15]}}, "overlaps"),
        ({"control": {"arms": ["real", "sham"], "sham_band": [16, 20]}}, "need a seed"),
        ({"blocks": [("baseline", 3)]}, "from 10 to 600 seconds"),
    ],
)
def test_an_impossible_protocol_is_refused_before_any_sample(keys, message):
    with pytest.raises(InputError, match=message):
        Pipeline(STREAM, protocol(**keys))


@pytest.mark.parametrize("name", ["alpha", "smr", "theta-beta", "graph-smoothness"])
def test_the_shipped_protocols_reach_reward(name):
    pipeline = Pipeline(STREAM, Config.load(Path(__file__).parents[1] / f"configs/{name}.yaml"))
    pipeline.apply(START | {"number": 1})
    pipeline.process(SAMPLES[: 25 * RATE])
    pipeline.apply(START | {"action": "skip"})
    assert 0.1 < pipeline.process(SAMPLES[25 * RATE :]).topics["feedback"]["reward"].mean() < 0.8


def test_the_schedule_is_balanced_and_stays_as_it_is():
    arms = [allocate(["real", "sham", "yoked"], 1, number) for number in range(1, 61)]
    assert all(arms[i : i + 6].count("sham") == 2 for i in range(0, 60, 6))
    assert "".join(arm[0] for arm in arms[:12]) == "yrysrssrrysy"


def test_nothing_but_the_feedback_itself_differs_between_arms():
    donated = np.sin(np.arange(640) / 20)
    trace = b64encode(donated.astype("<f2").tobytes()).decode()
    control = {"arms": ["real", "sham", "yoked"], "sham_band": [16, 20], "number": 1}
    control |= {"donor": "donor.xdf", "trace": trace}
    seeds = {allocate(control["arms"], seed, 1): seed for seed in range(20)}
    samples = with_rhythm(10, around("P4"), 60)
    blocks = ("baseline", 20), ("training", 35)
    runs = {
        arm: run(protocol(blocks, control=control | {"seed": s}), samples)
        for arm, s in seeds.items()
    }
    (real, told), (sham, _), (yoked, _) = (runs[arm] for arm in control["arms"])
    for out, messages in runs.values():
        assert pack_json(messages) == pack_json(told)
        for name in ("valid", "block", "phase"):
            assert_array_equal(out[name], real[name])
    assert {latest(told)["results"][1][key] for key in ("reward", "mean", "threshold")} == {None}
    assert late_value(real) > 0.95
    assert late_value(sham) < 0.8
    since = TIMES[yoked["valid"] & (TIMES < 30)] - 21
    assert_array_equal(yoked["reward"][yoked["valid"] & (TIMES < 30)], np.sin(since * 3.2) > 0)


def test_the_participant_learns_from_real_feedback_and_not_from_sham():
    real, sham = ([benchmark.learning(seed, arm) for seed in range(3)] for arm in ("real", "sham"))
    assert min(real) > 0.25 > max(sham)


@pytest.mark.parametrize("person", ["S001", "S003"])
def test_closed_eyes_earn_more(data, person):
    opened, closed = benchmark.eyes(data, person)
    assert closed > 1.8 * opened


@pytest.mark.parametrize("name", benchmark.CLENCHES)
def test_real_clenches_earn_nothing(data, name):
    clenched, earned, earned_otherwise = benchmark.clenching(data, name)
    assert earned == 0
    assert min(clenched, earned_otherwise) > 1


def test_a_stream_of_markers_passes_an_eeg_protocol_by():
    assert "feedback" not in Pipeline(Stream.markers(5, 100), protocol()).topics
