"""What a report says and draws."""

import numpy as np
from numpy.testing import assert_allclose

from signals import eeg, markers
from streamgsp import Pipeline, Stream
from streamgsp.report import Summary, figures, render
from streamgsp.report.checklist import checklist
from streamgsp.report.summary import MOST_EVENTS
from streamgsp.rerun import Piece


def summary_of(stream, samples, config=None, messages=()):
    pipeline, times = Pipeline(stream, config), np.arange(len(samples)) / stream.rate
    output, summary = pipeline.process(samples), Summary(stream, pipeline.config, len(samples))
    output.messages[:0] = messages
    summary.add(Piece(stream, pipeline.config, 0, samples, times, output))
    return summary


def test_an_alarm_is_listed_however_many_events_came_before():
    stream, samples = eeg(14)
    samples[3 * 256 :] = np.nan
    noise = [{"topic": "events", "event": "disturbed", "time": 0, "active": True}] * MOST_EVENTS
    page = render("case", [summary_of(stream, samples, {"anesthesia": {}}, noise)])
    assert "<td>No signal</td><td>technical</td><td>raised</td>" in page


def test_a_short_take_shows_when_a_gap_began_and_no_smoothness_without_markers():
    stream, samples = markers(2)
    samples[50:70, 3] = samples[150:] = np.nan
    steps = summary_of(stream, samples).steps()
    hidden = steps["time"][:75][steps["unmeasured"][:75, 3] == 1]
    assert_allclose(hidden[[0, -1]], [0.5, 0.69], atol=0.01)
    assert np.isnan(steps["smoothness"]).tolist() == [False] * 75 + [True] * 25


def test_a_body_stands_upright_and_one_unplaced_electrode_leaves_the_head_as_it_is():
    stream, samples = markers(1)
    heights = figures.flat_places(summary_of(stream, samples))[:, 1]
    assert heights[stream.sensors.index("C7")] > heights[stream.sensors.index("LTOE")]

    stream, samples = eeg(1)
    places = figures.flat_places(summary_of(Stream.eeg(["Fz", "Oz", "odd"], 256), samples[:, :3]))
    assert places[0, 1] > 0 > places[1, 1]
    assert np.hypot(*places.T).argmax() == 2


def test_the_checklist_keeps_its_units_and_states_no_negative_delay():
    control = {"arms": ["real", "sham"], "sham_band": [18, 22], "seed": 1}
    summary = summary_of(*eeg(2), {"feedback": {"feature": {"site": "P4"}, "control": control}})

    def items(seconds):
        entry = {"entry": "delay", "stream": summary.stream.name, "p50": seconds, "p99": seconds}
        return checklist(summary, {}, [entry])

    assert "22 Hz. Allocated in" in items(0)["Control groups"]["Arms"]
    assert items(0.002)["Feedback specification"]["Transport delay"].startswith("2.0 ms")
    assert items(-300)["Feedback specification"]["Transport delay"].startswith("Not measured")
