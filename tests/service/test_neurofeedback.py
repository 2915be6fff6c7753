"""A whole experiment on a real service: outlets, a kill, the pages, the report and a donor."""

import socket

import numpy as np
import psutil
import pylsl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from playwright.sync_api import expect
from pythonosc.osc_message import OscMessage

from rig import PATIENCE_S, Program, Sender, Service, streamgsp, unique, until, write_config
from streamgsp import Pipeline
from streamgsp.client import subscribe
from streamgsp.description import Channel, Description
from streamgsp.feedback import allocate
from streamgsp.io import lsl
from streamgsp.offline.donors import with_donors
from streamgsp.rerun import rerun
from streamgsp.stream import Stream
from streamgsp_simulators import simulate

EEG = simulate("eeg")
SAMPLES = EEG.read(45 * 256)
FEEDBACK = {
    "feature": {"site": "P4"},
    "blocks": [{"phase": "baseline", "seconds": 12}, {"phase": "training", "seconds": 25}],
}
CONTROL = {"arms": ["real", "sham"], "sham_band": [16, 20], "seed": 5}
STIMULUS = "<img src=x onerror=alert(1)> shown"


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    """A blinded run, whose worker is killed in the middle of the training block."""
    folder, name = tmp_path_factory.mktemp("experiment"), unique("amp")
    stimuli = Description(unique("stimuli"), "Markers", 0, (Channel("text"),), "string")
    with socket.socket(type=socket.SOCK_DGRAM) as osc:
        osc.bind(("127.0.0.1", 0))
        osc.settimeout(PATIENCE_S)
        outlets = {"lsl": True, "osc": f"127.0.0.1:{osc.getsockname()[1]}"}
        config = write_config(folder, feedback=FEEDBACK | outlets | {"control": CONTROL})
        with (
            Service("run", config, "--stream", name, "--record", folder) as service,
            subscribe(service.zmq, name, "feedback", timeout=PATIENCE_S) as messages,
            Sender(EEG.description, name=name, epoch=lsl.clock() - 30) as amp,  # never ahead
        ):
            amp.feed(service, SAMPLES[:256])
            refused = service.post(name, "protocol", action="start")
            service.post(name, "protocol", action="start", number=2).raise_for_status()
            program = lsl.Outlet(stimuli)
            assert program.wait_for_consumer(PATIENCE_S)
            program.push([[STIMULUS]], [amp.now])

            def state():
                return service.get(name, "history?topic=protocol")["messages"][-1]

            def send(until_s):
                amp.feed(service, SAMPLES[len(amp.samples) : round(256 * until_s)])

            def calibrated():
                send(len(amp.samples) / 256 + 1 / 64)
                return state()["calibration"]

            send(13.5)
            until(calibrated)
            send(25)
            before = state()
            psutil.Process(pid := service.child("processing")["pid"]).kill()
            until(lambda: service.child("processing")["pid"] not in (pid, None))
            send(27)
            after = state()
            inlet = pylsl.StreamInlet(*pylsl.resolve_byprop("name", f"{name}-feedback"))
            inlet.open_stream(PATIENCE_S)
            send(44)
            over_lsl = [inlet.pull_sample(PATIENCE_S) for _ in range(256)]
            live = []
            while not live or live[-1]["index"] + len(live[-1]["value"]) < len(amp.samples):
                live.append(next(messages))
        yield {
            "file": next(folder.glob("*.xdf")),
            "live": live,
            "states": (before, after),
            "refused": refused,
            "lsl": over_lsl,
            "osc": OscMessage(osc.recv(999)),
            "stamps": amp.stamps,
            "log": service.output,
        }


@pytest.fixture(scope="module")
def again(experiment):
    parts = [piece.output.topics["feedback"] for piece in rerun(experiment["file"])]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def test_the_recording_gives_the_same_rewards(experiment, again):
    assert sum(message["reward"].sum() for message in experiment["live"]) > 500
    for message in experiment["live"]:
        rows = slice(message["index"], message["index"] + len(message["value"]))
        assert_array_equal(message["reward"], again["reward"][rows])
        assert_allclose(message["value"], again["value"][rows], atol=1e-5)
        assert {message["phase"]} == set(again["phase"][rows])


def test_a_killed_worker_resumes_its_block(experiment, again):
    before, after = experiment["states"]
    assert (after["state"], after["block"], after["number"]) == ("running", 1, 2)
    assert 1 <= after["elapsed"] - before["elapsed"] <= 3
    assert 25 <= np.sum(again["phase"] == "training") / 256 <= 26.1


def test_lsl_and_osc_carry_it_too(experiment, again):
    rows, stamps = map(np.array, zip(*experiment["lsl"], strict=True))
    at = np.abs(experiment["stamps"] - stamps[:, None]).argmin(axis=1)
    fields = [again[name][at] for name in ("value", "reward", "valid", "block")]
    assert_allclose(rows, np.transpose(fields), atol=1e-5)
    assert experiment["osc"].address == "/streamgsp/feedback"
    assert experiment["osc"].params[1:] == [0, 0, 0, "ready"]


def test_a_blinded_run_needs_a_number_and_logs_no_arm(experiment):
    assert experiment["refused"].status_code == 422
    assert "sham" not in experiment["log"]
    assert "real" not in experiment["log"]


def test_the_report_is_blind_until_asked(experiment, page):
    arm = {"real": "real feedback", "sham": "sham from 16 to 20 Hz"}[
        allocate(CONTROL["arms"], 5, 2)
    ]
    for options, this_run, curves in (([], "Hidden", 0), (["--unblind"], f"Number 2: {arm}", 1)):
        status, output = streamgsp("report", experiment["file"], *options)
        assert status == 0, output
        page.goto(f"file://{output.removeprefix('Wrote ').strip()}")
        items = page.get_by_role("table", name="CRED-nf").get_by_role("row")
        assert this_run in items.filter(has_text="This run").inner_text()
        assert "50 ms by design" in items.filter(has_text="Filter delay").inner_text()
        assert "99th percentile" in items.filter(has_text="Transport delay").inner_text()
        assert page.get_by_role("table", name="Blocks").get_by_role("row").count() == 3
        assert page.get_by_alt_text("Learning curve").count() == curves
        assert STIMULUS in page.get_by_role("table", name="Events and notes").inner_text()


def test_a_yoked_participant_gets_what_the_donor_got(experiment, again):
    control = {"arms": ["yoked"], "donor": str(experiment["file"])}
    config = with_donors({"feedback": FEEDBACK | {"autostart": True, "control": control}})
    other = simulate("eeg", seed=3).read(22 * 256)
    out = Pipeline(Stream.from_description(EEG.description), config).process(other)
    value, valid = (out.topics["feedback"][name][13 * 256 :] for name in ("value", "valid"))
    donated = again["value"][again["valid"]][: len(value)]
    assert np.corrcoef(value[valid], donated[valid])[0, 1] > 0.97


def test_the_operator_runs_it_from_the_page_and_the_participant_sees_the_bar(tmp_path, page):
    name, problems = unique("person"), []
    blocks = [
        {"phase": "baseline", "seconds": 12},
        {"phase": "training", "seconds": 900, "times": 3},
    ]
    config = write_config(tmp_path, feedback=FEEDBACK | {"blocks": blocks, "lsl": True})
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.stack))
    state = page.get_by_role("group", name="Protocol")

    def press(label, then, confirm=False):
        page.get_by_role("button", name=label, exact=True).click()
        if confirm:
            page.get_by_role("dialog").get_by_role("button", name=label).click()
        expect(state).to_contain_text(then, timeout=1000 * PATIENCE_S)

    with (
        Service("run", config, "--stream", name) as service,
        Program("simulate", "neurofeedback", "--name", name, "--speed", 6) as person,
    ):
        page.goto(f"{service.url}/#stream={name}")
        press("Start", "Training")
        press("Pause", "Paused")
        press("Resume", "block 2 of 4")
        press("Skip block", "block 3 of 4", confirm=True)
        assert page.get_by_role("region", name="Blocks").get_by_role("row").count() == 3

        page.get_by_role("link", name="Participant").click()
        page.get_by_role("button", name="Sound").click()
        page.wait_for_selector('.stage[data-reward="true"]')
        page.get_by_role("link", name="Protocol").click()
        press("Repeat baseline", "block 2 of 4", confirm=True)
        press("Stop protocol", "Stopped", confirm=True)
        page.get_by_role("link", name="Participant").click()
        page.get_by_text("Finished. Thank you").wait_for()
        person.process.kill()
        page.get_by_text("Waiting for the signal").wait_for()
        assert problems == []
        page.goto("about:blank")
