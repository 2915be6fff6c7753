"""The six laws, on runs that between them pass through every stage."""

import ast
import subprocess
import sys
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signals import CLASSIFIER, assert_same, eeg, events, graphs, joined, markers, with_ecg
from streamgsp import Pipeline, Status, Stream
from streamgsp.io.wire import pack, pack_json, unpack
from streamgsp.pipeline.fits import run_fit
from streamgsp.stages import STAGES

SECONDS = 18
GRAPH_ANALYSES = {
    "bandlimited": {},
    "node_smoothness": {},
    "wavelets": {},
    "gradients": {"window": 3},
    "coupling": {"window": 3, "draws": 9},
    "hierarchy": {},
}
CASES = {
    "eeg": (eeg, {}),
    "eeg, notch and average": (eeg, {"eeg": {"notch": 50, "reference": "average"}}),
    "eeg, laplacian and fgl3sr": (
        eeg,
        {"eeg": {"reference": "laplacian"}, "graph": {"method": "fgl3sr", "modes": 5}},
    ),
    "eeg, anesthesia": (eeg, {"anesthesia": {"baseline": 7}}),
    "eeg, feedback": (
        eeg,
        {
            "feedback": {
                "feature": {"site": "Oz"},
                "inhibit": [{"band": [4, 8]}],
                "blocks": [
                    {"phase": "baseline", "seconds": 11},
                    {"phase": "training", "seconds": 9},
                ],
                "autostart": True,
            }
        },
    ),
    "eeg, graph analyses": (
        with_ecg,
        GRAPH_ANALYSES
        | {"slepians": {"region": ["O1", "O2"]}, "ecg": {"window": 5, "step": 2, "lag": 0.1}},
    ),
    "eeg, networks": (
        eeg,
        {
            "connectivity": {"window": 3, "bands": {"alpha": [8, 13]}},
            "modules": {"window": 3, "bands": {"alpha": [8, 13], "beta": [13, 30]}},
            "classifier": {"file": str(CLASSIFIER)},
        },
    ),
    "markers": (markers, {}),
    "markers, skeleton": (markers, {"graph": {"edges": "plug_in_gait"}} | GRAPH_ANALYSES),
}


@dataclass
class Run:
    """An eventful run: dropouts, a gap, a total loss and commands."""

    stream: Stream
    config: dict
    samples: np.ndarray
    times: np.ndarray
    commands: dict

    def at(self, seconds):
        return round(seconds * self.stream.rate)

    def pipeline(self, **options):
        return Pipeline(self.stream, self.config, **options)

    def results(self, cuts=(), samples=None, pipeline=None, before=lambda index: None):
        samples = self.samples if samples is None else samples
        pipeline, outputs = pipeline or self.pipeline(), []
        pending = dict(self.commands)
        for start, stop in pairwise(sorted([0, *cuts, *self.commands, len(samples)])):
            before(start)
            if command := pending.pop(start, None):
                assert pipeline.apply(command) == start
            outputs.append(pipeline.process(samples[start:stop], self.times[start:stop]))
        return joined(outputs)


@pytest.fixture(scope="module", params=CASES)
def run(request):
    source, config = CASES[request.param]
    stream, samples = source(SECONDS)
    run = Run(stream, config, samples, 100 + np.arange(len(samples)) / stream.rate, {})
    at = run.at
    samples[: at(0.6), 1] = np.nan
    samples[at(2) : at(3), 4] = np.nan
    samples[at(7.5) : at(12), [7, 8]] = np.inf
    samples[at(9) : at(9) + 2, 12] = np.nan
    samples[at(14) : at(14.3)] = np.nan
    samples[at(15.5) : at(16.5), 20] = samples[at(15.5), 20]
    run.times[at(8.2) :] += 2
    run.commands = {
        at(4.4): {"command": "filter", "kind": "lowpass", "cutoff": 0.7},
        at(6): {"command": "mark", "sensor": stream.sensors[3], "state": "bad"},
        at(13): {"command": "mark", "sensor": stream.sensors[3], "state": "auto"},
    }
    run.expected = run.results()
    return run


def test_the_cases_reach_every_stage():
    pipelines = [Pipeline(source(1)[0], config) for source, config in CASES.values()]
    assert {type(stage) for p in pipelines for stage in p._stages} == set(STAGES)


def test_1_the_pipeline_loads_no_transport():
    code = (
        "import sys, numpy, streamgsp as s;"
        "s.Pipeline(s.Stream.eeg(4, 128.0)).process(numpy.zeros((9, 4)));"
        "print([*sys.modules])"
    )
    loaded = ast.literal_eval(subprocess.check_output([sys.executable, "-c", code], text=True))
    assert not {"pylsl", "zmq", "streamgsp.io"} & set(loaded)


def test_1_fits_give_the_same_in_another_process(run):
    """Their arguments and results go over the wire."""

    def slow_lane(name, asked, arguments):
        pipeline.deliver(name, asked, unpack(pack(run_fit(name, unpack(pack(arguments))))))

    pipeline = run.pipeline(slow_lane=slow_lane)
    assert_same(run.results(pipeline=pipeline), run.expected)


@settings(max_examples=3)
@given(st.lists(st.floats(0, SECONDS), min_size=3, max_size=30))
def test_2_chunking_does_not_matter(run, cuts):
    assert_same(run.results([run.at(cut) for cut in cuts]), run.expected)


def test_2_one_sample_at_a_time(run):
    assert_same(run.results(range(len(run.samples))), run.expected)


@pytest.mark.parametrize("seconds", [0.01, 5.5, 11.01])
def test_3_no_result_depends_on_a_later_sample(run, seconds):
    other = run.samples.copy()
    other[run.at(seconds) :] = 3 * other[run.at(seconds) :, ::-1]
    assert_same(run.results(samples=other), run.expected, until=run.at(seconds))


def test_4_a_fit_lands_a_second_after_it_is_asked_for(run):
    learned = [m for m in graphs(run.expected["messages"]) if m["origin"] == "learned"]
    assert [m["index"] for m in learned] == [run.at(6), run.at(11), run.at(16)]


def test_4_the_journal_repeats_late_fits_and_restarts(run):
    asked = []
    live = run.pipeline(slow_lane=lambda *request: asked.append(request))

    def meddle(index):
        if index in (run.at(10.4), run.at(17)):  # the first is so late that a window is skipped
            for name, at, arguments in asked:
                live.deliver(name, at, run_fit(name, arguments))
        if index == run.at(12.5):
            live.restart(index, 7, unpack(pack(live.memory())))

    cuts = [run.at(10.4), run.at(12.5), run.at(17)]
    published = run.results(cuts, pipeline=live, before=meddle)
    assert events(published["messages"], "window_skipped")
    assert graphs(published["messages"])[-1]["index"] == run.at(17)

    again = run.pipeline(journal=ast.literal_eval(repr(live.journal)))
    assert_same(joined([again.process(run.samples, run.times)]), published)
    assert pack_json(again.journal) == pack_json(live.journal)


def test_4_a_successor_needs_only_the_memory(run):
    cut = run.at(13.5)
    first = run.pipeline()
    run.results(samples=run.samples[:cut], pipeline=first)
    successor = run.pipeline()
    successor.restart(cut, 5, unpack(pack(first.memory())))
    first.restart(cut, 5, first.memory())
    rest = run.samples[cut:], run.times[cut:]
    assert_same(joined([successor.process(*rest)]), joined([first.process(*rest)]))


def test_5_an_estimate_never_passes_for_a_measurement(run):
    out, n = run.expected, len(run.stream.sensors)
    shape = (len(run.samples), n, -1)
    missing = ~np.isfinite(run.samples.reshape(len(run.samples), -1)[:, run.stream.columns]).all(
        axis=2
    )
    assert (out["status"][missing] != Status.MEASURED).all()
    unavailable = out["status"] == Status.UNAVAILABLE
    assert (np.isnan(out["signal"].reshape(shape)).any(axis=2) == unavailable).all()
    assert unavailable[run.at(14.2)].all()
    assert (out["status"][run.at(10) : run.at(12), [3, 7, 8]] == Status.REPAIRED).all()
    for name in ("gft", "smoothness", "filtered"):
        assert np.isfinite(out[name]).all()
    np.testing.assert_allclose(out["coverage"], np.mean(out["status"] == Status.MEASURED, axis=1))


def test_5_what_a_bad_sensor_holds_reaches_nothing(run):
    """Not the other sensors, not its own repair, and not the graphs that are learned later."""
    other = run.samples.copy()
    other[run.at(6) : run.at(12.9), 3] += 500
    got = run.results(samples=other)
    assert_same(got, run.expected, until=run.at(13))


def test_6_a_gap_is_an_event_and_skips_no_index(run):
    (gap,) = events(run.expected["messages"], "gap")
    assert (gap["index"], gap["cause"], gap["samples"]) == (run.at(8.2), "source", run.at(2))
    assert gap["seconds"] == pytest.approx(2)
    assert len(run.expected["gft"]) == len(run.samples)


@pytest.mark.parametrize(("start_s", "stop_s"), [(3, 4), (4.5, 7), (5.5, 11.5)])
def test_6_an_overtaken_reader_skips_what_it_missed(run, start_s, stop_s):
    start, stop, live = run.at(start_s), run.at(stop_s), run.pipeline()
    before = live.process(run.samples[:start], run.times[:start])
    live.skip(stop - start)
    published = joined([before, live.process(run.samples[stop:], run.times[stop:])])
    gap = events(published["messages"], "gap")[0]
    assert (gap["index"], gap["cause"], gap["samples"]) == (start, "overrun", stop - start)
    assert live.index == len(run.samples)

    again = joined([run.pipeline(journal=live.journal).process(run.samples, run.times)])
    assert (again["status"][start:stop] == Status.UNAVAILABLE).all()
    seen = {
        name: np.delete(again[name], slice(start, stop), axis=0)
        for name in again.keys() - {"messages"}
    }
    assert_same(again | seen, published)


def test_inputs_stay_untouched_and_empty_chunks_pass(run):
    samples = run.samples.copy()
    samples.flags.writeable = False
    assert_same(run.results([0, 0, 50, 50], samples), run.expected)
    assert run.pipeline().process([]).gft.shape[0] == 0
