"""Recordings, cases and profiles, through kills, changes of layout and a full disk."""

import json
import os
import signal
import stat
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
import pyxdf
from msgspec.structs import replace
from numpy.testing import assert_array_equal

from clients import assert_same, zmq_client
from rig import Sender, Service, streamgsp, unique, until, write_config
from streamgsp import Status
from streamgsp.description import Channel, Description
from streamgsp.io import lsl
from streamgsp.io.xdf.recorded import RecordedFile
from streamgsp.rerun import rerun
from streamgsp_simulators import simulate

EEG = simulate("eeg")
SAMPLES = EEG.read(200 * 256)
NOTE = '<b>ß & \x00 "incision"\n=1+1'


class Bench:
    """A recording service, an amplifier and a subscriber."""

    def __init__(self, stack, folder, **config):
        self.name, self.folder = unique("amp"), folder / "out"
        streams = [{"name": self.name}, *config.pop("streams", ())]
        file = write_config(folder, streams=streams, **config)
        self.service = stack.enter_context(Service("run", file, "--record", self.folder))
        self.inbox = stack.enter_context(zmq_client(self.service, self.name))
        self.amp = stack.enter_context(Sender(EEG.description, name=self.name))
        self.sent = 0

    def feed(self, seconds, wait=True):
        rows = SAMPLES[self.sent : self.sent + round(256 * seconds)]
        self.sent += len(rows)
        self.amp.send(rows)
        if wait:
            self.service.reaches(self.name, index=self.sent)

    def post(self, path, **body):
        return self.service.http.post(f"/api/{path}", json=body).raise_for_status().json()

    def session(self):
        return self.service.http.get("/api/recording").json()

    def child(self, role):
        processes = self.service.http.get("/health").json()["processes"]
        ours = (p for p in processes if p["process"] in (role, f"{role} of {self.name}"))
        return next(ours)["pid"]

    def kill(self, role):
        os.kill(pid := self.child(role), signal.SIGKILL)
        until(lambda: self.child(role) != pid)

    def recorded(self, path):
        tracks = RecordedFile(path).tracks.values()
        return sum(track.count for track in tracks if track.name == self.name)

    def finish(self):
        path = self.session()["file"]
        self.post("recording", recording=False)
        until(lambda: not self.session()["unfinished"])
        return path

    def assert_reruns(self, path):
        """Returns the indices that the file covers."""
        pieces = [piece for piece in rerun(path) if piece.stream.name == self.name]
        again = {
            piece.index + row: (gft, model)
            for piece in pieces
            for row, (gft, model) in enumerate(
                zip(piece.output.gft, piece.output.model, strict=True)
            )
            if model >= 0
        }
        until(lambda: self.inbox.end() > max(again))
        live = {
            message["index"] + row: (gft, message["model"])
            for message in self.inbox.of("gft")
            for row, gft in enumerate(message["gft"])
        }
        assert [live[i][1] for i in again] == [model for _, model in again.values()]
        assert_same(
            np.concatenate([live[i][0] for i in again]),
            np.concatenate([g for g, _ in again.values()]),
        )
        return min(again), max(again) + 1


def streams_in(path):
    streams, header = pyxdf.load_xdf(path, synchronize_clocks=False, dejitter_timestamps=False)
    by_name = {}
    for stream in streams:
        by_name.setdefault(stream["info"]["name"][0], []).append(stream)
    return by_name, json.loads(header["info"]["streamgsp"][0])


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    pump = unique("pump")
    with ExitStack() as stack:
        bench = Bench(stack, tmp_path_factory.mktemp("bench"), streams=[{"name": pump}])
        bench.pump = pump
        yield bench


def test_a_recording_holds_everything_once_through_kills_and_gives_the_live_results(bench):
    texts = [Description(unique("cues"), "Markers", 0, (Channel(),), "string") for _ in range(2)]
    cues, silent = map(lsl.Outlet, texts)
    with Sender(Description(bench.pump, "Pump", 10.0, (Channel("ml"),), "int32")) as pump:
        pump.send([[2**24 + 1], [7]])
        assert cues.wait_for_consumer(60)
        assert silent.wait_for_consumer(60)
        cues.push([["gö"]], [bench.amp.now])
        bench.feed(7)
        bench.service.command(bench.name, command="mark", sensor="Cz", state="bad")
        bench.kill("recorder")
        bench.feed(6)
        bench.service.command(bench.name, command="filter", kind="lowpass", cutoff=1)
        assert bench.post("notes", text=NOTE, time=12.5) == {"time": 12.5, "recorded": True}
        until(lambda: bench.recorded(bench.session()["file"]) == bench.sent)
        bench.kill("processing")
        bench.kill("recorder")
        bench.amp.now += 2
        bench.feed(9)
        path = bench.finish()

    streams, about = streams_in(path)
    (eeg,) = streams[bench.name]
    assert_array_equal(eeg["time_series"], bench.amp.samples)
    assert_array_equal(eeg["time_stamps"], bench.amp.stamps)
    assert eeg["info"]["desc"][0]["channels"][0]["channel"][0]["label"] == ["Fp1"]
    assert streams[bench.pump][0]["time_series"].tolist() == [[2**24 + 1], [7]]
    assert streams[texts[0].name][0]["time_series"] == [["gö"]]
    assert streams[texts[1].name][0]["footer"]["info"]["sample_count"] == ["0"]
    assert streams["streamgsp-notes"][0]["time_series"] == [[NOTE]]
    assert all("footer" in stream for same in streams.values() for stream in same)
    assert about["format_version"] == 1
    assert {"config", "versions", "utc", "lsl_time"} <= about.keys()
    assert stat.S_IMODE(Path(path).stat().st_mode) == 0o600

    assert bench.assert_reruns(path) == (0, bench.sent)
    kinds = [entry["entry"] for entry in RecordedFile(path).journal()]
    assert [kinds.count(kind) for kind in ("start", "command", "restart")] == [1, 2, 1]
    assert "fit" in kinds
    assert [gap["samples"] for gap in bench.inbox.events("gap")] == [512]
    assert bench.service.get(bench.name, "sensors")[15]["mark"] == "bad"


def test_a_recording_begun_midway_and_the_next_person(bench):
    service, name = bench.service, bench.name
    bench.post("case", participant="../P 01", visit="1")
    bench.feed(7)
    service.command(name, command="mark", sensor="Fz", state="bad")
    bench.feed(6)
    began, first = bench.sent, bench.post("recording", recording=True)["file"]
    bench.feed(12)
    until(lambda: bench.feed(0.1) or service.stream(name)["graph"] == "learned")
    learned = service.get(name, "graph")["weights"]
    (profile,) = bench.post("profile")["files"]

    changed = bench.sent
    status, output = streamgsp("case", "P02", "--visit", "a/b", "--url", service.url)
    second = bench.session()["file"]
    assert (status, output.strip()) == (0, f"Recording to {second}")
    assert service.get(name, "graph")["origin"] == "geometry"
    assert service.get(name, "graph")["filter"] == {"kind": "heat"}
    assert {row["mark"] for row in service.get(name, "sensors")} == {"auto"}
    bench.feed(2)
    bench.finish()
    assert bench.assert_reruns(first) == (began, changed)
    assert bench.assert_reruns(second) == (changed, bench.sent)
    assert bench.recorded(first) + bench.recorded(second) == bench.sent - began
    assert [RecordedFile(p).about["participant"] for p in (first, second)] == ["../P 01", "P02"]
    assert all(
        Path(path).resolve().is_relative_to(bench.folder) for path in (first, second, profile)
    )

    refusal = service.http.post("/api/case", json={"participant": "P03", "load": True})
    assert (refusal.status_code, "Nothing is saved" in refusal.text) == (422, True)
    bench.post("case", participant="../P 01", visit="2", load=True)
    assert service.get(name, "graph")["weights"] == learned
    assert {row["mark"] for row in service.get(name, "sensors")} == {"auto"}
    assert until(lambda: bench.inbox.events("profile"))[0]["loaded"]


def test_a_note_on_a_fast_replay_lands_at_its_newest_sample(bench):
    bench.amp.now += 1000
    bench.feed(1)
    assert until(
        lambda: bench.feed(0.1) or bench.post("notes", text="now")["time"] > lsl.clock() + 500
    )
    assert bench.post("notes", text="now")["time"] <= bench.amp.stamps[-1]


def test_what_is_sent_after_the_reply_is_recorded_however_slow_the_worker(bench):
    os.kill(worker := bench.child("processing"), signal.SIGSTOP)
    began, path = bench.sent, bench.post("recording", recording=True)["file"]
    bench.feed(1, wait=False)
    bench.service.reaches(bench.name, samples=bench.sent)
    os.kill(worker, signal.SIGCONT)
    bench.feed(1)
    assert bench.finish() == path
    assert_array_equal(
        streams_in(path)[0][bench.name][0]["time_series"], SAMPLES[began : bench.sent]
    )


def test_a_full_disk_is_loud_and_loses_nothing_if_it_ends_in_time(bench):
    began, path = bench.sent, bench.post("recording", recording=True)["file"]
    bench.feed(1)
    until(lambda: bench.recorded(path) == 256)
    recorder = psutil.Process(bench.child("recorder"))
    usual = recorder.rlimit(psutil.RLIMIT_FSIZE)
    recorder.rlimit(psutil.RLIMIT_FSIZE, (Path(path).stat().st_size + 999, usual[1]))
    bench.feed(3)
    until(lambda: "Recording fails" in bench.service.http.get("/health").text)
    bench.service.says("RECORDING FAILS")
    assert bench.service.metric("recording") == 0
    assert until(lambda: bench.inbox.events("recording")[-1]["state"] == "failing")
    bench.feed(1)
    assert bench.recorded(path) == 256

    recorder.rlimit(psutil.RLIMIT_FSIZE, usual)
    until(lambda: not bench.session()["error"])
    assert_array_equal(
        streams_in(bench.finish())[0][bench.name][0]["time_series"], SAMPLES[began : bench.sent]
    )


def test_what_a_stalled_recorder_missed_is_counted_and_the_rest_is_right(bench):
    began, path = bench.sent, bench.post("recording", recording=True)["file"]
    bench.feed(1)
    until(lambda: bench.recorded(path) == 256)
    os.kill(bench.child("recorder"), signal.SIGSTOP)
    for _ in range(2):
        bench.feed(35)
    bench.kill("recorder")
    lost = until(lambda: bench.session()["samples_lost"])
    assert "missing from the recording" in bench.service.http.get("/health").text
    bench.kill("recorder")
    bench.feed(1)
    expected = np.delete(SAMPLES[began : bench.sent], slice(256, 256 + lost), axis=0)
    assert_array_equal(streams_in(bench.finish())[0][bench.name][0]["time_series"], expected)
    assert sum(len(piece.output.gft) for piece in rerun(path)) == len(expected)


def test_a_source_that_returns_changed_is_mapped_by_label_and_a_kill_of_all_spares_the_file(
    tmp_path,
):
    with ExitStack() as stack:
        bench = Bench(stack, tmp_path)
        service, name, inbox = bench.service, bench.name, bench.inbox
        until(lambda: bench.feed(2) or service.stream(name)["graph"] == "learned")
        service.command(name, command="mark", sensor="Fz", state="bad")
        sensors, weights = (service.get(name, "graph")[key] for key in ("sensors", "weights"))

        # Reversed, without Fp1, at half the rate, from another identity.
        bench.amp.close()
        service.reaches(name, state="lost")
        channels = EEG.description.channels[:0:-1]
        changed = replace(EEG.description, channels=channels, rate=128.0, source_id="other")
        with Sender(changed, name=name, epoch=bench.amp.now + 3) as amp:
            amp.send(
                SAMPLES[:512:2, :0:-1]
                + 100 * (np.arange(31) == 0) * np.sin(np.arange(256) / 2)[:, None]
            )
            entry = service.reaches(name, index=bench.sent + 256)
            assert (entry["sensors"], entry["rate"]) == (sensors, 128)
            assert service.get(name, "graph")["weights"] == weights
            until(lambda: inbox.end("signal") == bench.sent + 256)
            last = inbox.of("signal")[-1]
            assert np.abs(last["signal"][-20:]).max(axis=0).argmax() == sensors.index("O2")
            assert np.flatnonzero(last["status"][-1] == Status.REPAIRED).tolist() == [0, 6]
            assert inbox.events("gap")[-1]["seconds"] == pytest.approx(3, abs=0.01)

            # Its worker hangs, and it returns twice more, each time with another channel.
            os.kill(bench.child("processing"), signal.SIGSTOP)
            amp.send(SAMPLES[:100, :0:-1])
            service.reaches(name, samples=bench.sent + 356)
        for added in (1, 2):
            service.reaches(name, state="lost")
            more = (*EEG.description.channels, *(Channel(f"X{n}", unit="uV") for n in range(added)))
            with Sender(replace(EEG.description, channels=more), name=name) as amp:
                amp.send(np.c_[SAMPLES[:50], SAMPLES[:50, :added]])
                total = service.reaches(name, samples=bench.sent + 356 + 50 * added)["samples"]
        assert service.reaches(name, index=total)["sensors"] == [*sensors, "X0", "X1"]
        assert service.get(name, "sensors")[6]["mark"] == "bad"
        until(lambda: inbox.end() == total)
        published = sum(len(message["gft"]) for message in inbox.of("gft"))
        lost = sum(gap["samples"] for gap in inbox.events("gap") if gap["cause"] == "overrun")
        assert lost >= 100
        assert published + lost == total

        path = bench.session()["file"]
        until(lambda: bench.recorded(path) == total)
        os.killpg(service.pid, signal.SIGKILL)
        service.wait()
        service.sweep()
    counts = [stream["time_series"].shape for stream in streams_in(path)[0][name]]
    assert counts == [(bench.sent, 32), (356, 31), (50, 33), (50, 34)]


def test_a_frozen_source_a_wrong_rate_and_a_foreign_clock_are_noticed(tmp_path):
    with ExitStack() as stack:
        bench = Bench(stack, tmp_path)
        service, name = bench.service, bench.name
        bench.amp.rate, bench.amp.now = 128, 1.8e9
        until(lambda: bench.feed(0.25) or bench.inbox.events("clock"))
        until(lambda: bench.feed(0.25) or bench.inbox.events("rate"))
        entry = service.reaches(name, state="stalled")
        assert service.http.get("/health").status_code == 503
        assert entry["stamped_rate"] == pytest.approx(128)
        assert abs(entry["time"] - lsl.clock()) < 1000
        assert not entry["gaps"]

        # A killed acquisition worker leaves one gap.
        bench.kill("acquisition")
        bench.amp.now += 1
        until(lambda: bench.feed(0.1, wait=False) or bench.inbox.events("gap"))
        path = bench.session()["file"]
        assert service.stop() == 0
    assert len(bench.inbox.events("gap")) == 1
    (stream,) = streams_in(path)[0][name]
    assert stream["time_stamps"][0] == 1.8e9
    assert "footer" in stream
    assert (
        abs(
            pyxdf.load_xdf(path, select_streams=[{"name": name}])[0][0]["time_stamps"][0]
            - lsl.clock()
        )
        < 1000
    )
