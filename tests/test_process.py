"""What `streamgsp process` writes for one file, and the same repair on MNE's `Raw`."""

import json
import tracemalloc
from dataclasses import replace

import mne
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from signals import eeg, markers
from streamgsp import Config, Graph, InputError, Pipeline, repair_raw, with_mne
from streamgsp.batch import cohort, job, mending
from streamgsp.batch.events import Event, intervals
from streamgsp.batch.plan import Job, find_inputs
from streamgsp.io.files import Hints
from streamgsp.rerun import Piece

mne.set_log_level("error")
STREAM, SAMPLES = eeg(50)
CZ, FLAT = STREAM.sensors.index("Cz"), slice(36 * 256, 40 * 256)
TRUTH = SAMPLES + 20_000 + 30 * np.arange(len(SAMPLES))[:, None] / 256


def spoiled_raw(samples=TRUTH, first=700):
    """With an amplifier's offset and drift, a flat stretch, an ECG, triggers and annotations."""
    triggers = np.zeros(len(samples))
    triggers[2560:2570], triggers[5120:5130] = 7, 2**24 + 1
    volts = np.c_[samples, samples[:, 0] * 3] * 1e-6
    volts[FLAT, CZ] = volts[FLAT.start, CZ]
    types = ["eeg"] * 32 + ["ecg", "stim"]
    info = mne.create_info([*STREAM.sensors, "ECG", "STI"], 256, types)
    raw = mne.io.RawArray(np.c_[volts, triggers].T, info.set_montage("colin27_1005"), first)
    return raw.set_annotations(mne.Annotations([5, 35], [10, 6], ["=1+1", "<b>task</b>"]))


def saved(raw, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    raw.save(path, fmt="double", overwrite=True)
    return path


def processed(path, out, config=None, **options):
    out.mkdir(exist_ok=True)
    job.run(planned := Job(path, out, config and Config.of(config), **options))
    return planned.folder


def error_in_band(raw):
    """As a share of the signal, once the user has filtered the repaired recording."""
    ours, truth = (
        mne.filter.filter_data(x, 256, 1, 40)[FLAT.start + 128 : FLAT.stop + 512]
        for x in (raw.get_data(CZ)[0] * 1e6, TRUTH[:, CZ].copy())
    )
    return np.std(ours - truth) / np.std(truth)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("process")
    sections = {"anesthesia": {}, "modules": {}, "hierarchy": {}, "wavelets": {}, "gradients": {}}
    return processed(saved(spoiled_raw(), root / "a_raw.fif"), root / "out", sections)


def test_the_repaired_file_keeps_all_that_was_measured(folder):
    before = mne.io.read_raw(folder.parents[1] / "a_raw.fif")
    after = mne.io.read_raw(folder / "eeg_repaired_raw.fif")
    assert (after.first_samp, after.get_channel_types()) == (700, before.get_channel_types())
    assert after.get_montage() == before.get_montage()
    assert after.annotations[:2] == before.annotations
    [repair] = after.annotations[2:]
    start = round(repair["onset"] * 256) - 700
    assert (repair["description"], repair["ch_names"]) == ("repaired", ("Cz",))
    assert FLAT.start <= start < FLAT.start + 128
    changed = ~np.isclose(after.get_data(), before.get_data(), rtol=1e-14, atol=0)
    assert np.flatnonzero(changed.any(axis=1)).tolist() == [CZ]
    assert_array_equal(changed[CZ].nonzero()[0], start + np.arange(round(repair["duration"] * 256)))
    assert error_in_band(after) < 0.5


def test_the_arrays_are_the_pipelines_and_carry_their_labels(folder):
    expected = Pipeline(STREAM).process(spoiled_raw().get_data("eeg").T * 1e6)
    with xr.open_datatree(folder / "eeg.nc") as results:
        assert_allclose(results["signal"].sel(sensor="Cz"), expected.signal[:, CZ], atol=1e-3)
        assert_array_equal(results["status"], expected.status)
        assert_allclose(results["time"], np.arange(len(SAMPLES)) / 256)
        assert results["wavelets"].dims == ("time", "scale", "sensor")
        assert results["graph/weights"].dims == ("window", "sensor", "other")
        assert results["modules/labels"].sel(band="alpha", sensor="Oz").shape == (25,)
        assert_allclose(results["anesthesia/spectral_edge"].end, np.arange(1, 51) - 1 / 256)
    assert pd.read_csv(folder / "log.csv").query("state == 'bad'").reason.tolist() == ["flat"]


def test_annotations_and_triggers_give_intervals_on_one_graph(folder):
    table = pd.read_csv(folder / "intervals.csv")
    assert table.text.tolist() == ["'=1+1", "7", "16777217", "<b>task</b>"]
    assert (table.start.tolist(), table.seconds.tolist()) == ([5, 10, 20, 35], [10, 10, 30, 6])
    with xr.open_dataset(folder / "eeg.nc") as results:
        task = results.isel(time=slice(35 * 256, 41 * 256))
        smoothness = Graph.load(folder / "eeg_graph.json").smoothness(task.signal).mean()
        assert table.smoothness[3] == pytest.approx(smoothness)
        assert table.valid_fraction[3] == pytest.approx(float((task.status == 0).mean()))
    assert table.valid_fraction[3] < table.valid_fraction[0] == 1
    assert table.anesthesia_spectral_edge.between(5, 30).all()
    report = (folder / "report.html").read_text()
    assert ("&lt;b&gt;task" in report, "<h3>Anesthesia" in report) == (True, True)


@pytest.mark.parametrize("blind", [False, True])
def test_each_block_of_a_protocol_is_an_interval(tmp_path, blind):
    blocks = [{"phase": "baseline", "seconds": 15}, {"phase": "training", "seconds": 5, "times": 2}]
    feedback = {
        "feature": {"site": "P4"},
        "blocks": blocks,
        "autostart": True,
        "control": {"blind": blind},
    }
    path = saved(spoiled_raw().crop(0, 27), tmp_path / "a_raw.fif")
    table = pd.read_csv(processed(path, tmp_path, {"feedback": feedback}) / "intervals.csv")
    training = table[table.text.str.startswith("training")]
    assert training[["text", "seconds"]].values.tolist() == [["training 2", 5], ["training 3", 5]]
    assert ("feedback_reward" in table) != blind


def test_instants_last_until_the_next_of_their_source():
    events = [
        Event(1, 0, "a", "x"),
        Event(1, 0, "b", "x"),
        Event(2, 0, "c", "y"),
        Event(4, 1, "d", "x"),
    ]
    assert [span.duration for span in intervals(events, None)] == [3, 3, np.inf, 1]
    assert intervals(events, (-0.5, 1))[2][:2] == (1.5, 1.5)


@pytest.mark.parametrize("dated", [False, True])
@pytest.mark.parametrize(
    ("config", "two_sided"), [({}, False), ({}, True), ({"eeg": {"reference": "average"}}, False)]
)
def test_one_call_repairs_a_raw(config, two_sided, dated):
    raw = spoiled_raw().set_meas_date(1e9 if dated else None)
    raw.info["bads"] = ["P4", "ECG"]
    repaired = repair_raw(raw, config, two_sided=two_sided)
    assert (repaired.info["bads"], raw.info["bads"]) == (["ECG"], ["P4", "ECG"])
    assert repaired.get_montage() == raw.get_montage()
    own = np.strings.startswith(repaired.annotations.description, "repaired")
    assert repaired.annotations[~own] == raw.annotations
    assert repaired.annotations[own].ch_names.tolist() == [("P4",), ("Cz",)]
    assert repaired.annotations[own].onset[0] == pytest.approx(700 / 256, abs=1e-5)
    assert ("not causal" in repaired.annotations[own].description[1]) == two_sided
    assert error_in_band(repaired) < 0.5


def test_graphs_and_modes_plot_on_mnes_head():
    raw, (left, right) = spoiled_raw(), Figure().subplots(1, 2)
    graph = with_mne.learn_graph(raw)
    with_mne.plot_graph(graph, raw.info, left, show=False)
    assert len(left.collections[-1].get_segments()) == np.count_nonzero(graph.weights) // 2
    image, _ = with_mne.plot_mode(graph, 1, raw.info, axes=right, show=False)
    assert image.get_array().min() < 0 < image.get_array().max()


def test_a_c3d_keeps_its_analogs_platforms_and_events(data, tmp_path):
    ezc3d = pytest.importorskip("ezc3d")
    for name in ("pyomeca_markers_analogs", "ezc3d_BTS", "ezc3d_Qualisys"):
        folder = processed(path := data / f"mocap/{name}.c3d", tmp_path)
        before, after = (ezc3d.c3d(str(p)) for p in (path, folder / "markers_repaired.c3d"))
        with xr.open_dataset(folder / "markers.nc") as results:
            status = results.status.values.T
        old, new = before["data"]["points"][:3], after["data"]["points"][:3]
        assert_array_equal(new[:, status == 0], old[:, status == 0])
        assert_array_equal(np.isnan(new[0]), status == 2)
        assert_array_equal(after["data"]["meta_points"]["residuals"][0] == 0, status == 1)
        assert_allclose(after["data"]["analogs"], before["data"]["analogs"], rtol=1e-6)
        assert after["header"]["points"]["first_frame"] == before["header"]["points"]["first_frame"]
        for group in {"EVENT", "FORCE_PLATFORM"} & before["parameters"].keys():
            for key, parameter in before["parameters"][group].items():
                if "value" in parameter:
                    assert_array_equal(after["parameters"][group][key]["value"], parameter["value"])


def test_a_table_of_markers_becomes_a_c3d(tmp_path):
    ezc3d, (stream, truth) = pytest.importorskip("ezc3d"), markers(15)
    samples = truth.copy()
    samples[1200:1250, 5] = np.nan
    table = pd.DataFrame(samples.reshape(len(samples), -1) / 1000, columns=stream.channels)
    table.to_csv(path := tmp_path / "walk.csv", index=False)
    for two_sided in (False, True):
        folder = processed(path, tmp_path, hints=Hints(stream.rate, "m"), two_sided=two_sided)
        c3d = ezc3d.c3d(str(folder / "markers_repaired.c3d"))
        assert np.abs(c3d["data"]["points"][:3].T - truth).max() < 20
        assert np.sum(c3d["data"]["meta_points"]["residuals"] == 0) == 50


def mended(stream, config, samples, scratch, two_sided=False, command=None):
    pipeline, rows = Pipeline(stream, config), samples.reshape(len(samples), -1)
    if command:
        pipeline.apply(command)
    scratch.mkdir()
    mender = mending.Mender(stream, pipeline.config, scratch, two_sided)
    times = np.arange(len(rows)) / stream.rate
    mender.add(Piece(stream, pipeline.config, 0, rows, times, pipeline.process(rows)))
    mender.finish()
    return mender.mended(slice(None)).reshape(samples.shape)


def test_the_repaired_recording_follows_live_marks_in_any_reference(tmp_path):
    (stream, samples), mark = eeg(8), {"command": "mark", "sensor": "Cz", "state": "bad"}
    recorded, *others = (
        mended(stream, {"eeg": {"reference": name}}, samples, tmp_path / str(n), command=mark)
        for n, name in enumerate(["recorded", "average", ["Cz"]])
    )
    changed = np.flatnonzero((recorded != samples).any(axis=0))
    assert changed.tolist() == [stream.sensors.index("Cz")]
    assert_array_equal(others, [recorded, recorded])


def test_two_sided_markers_come_closer_and_fill_a_gap_at_the_start(tmp_path):
    stream, truth = markers(20)
    samples = truth.copy()
    samples[:30, 3] = np.nan
    for start in range(200, 1900, 200):
        samples[start : start + 100, start // 200 :: 9] = np.nan
    causal, two_sided = (
        np.linalg.norm(mended(stream, {}, samples, tmp_path / str(way), way) - truth, axis=2)
        for way in (False, True)
    )
    assert two_sided[30:].mean() < 0.7 * causal[30:].mean()
    assert np.isnan(causal[:30, 3]).all()
    assert two_sided[:30, 3].max() < 5


def test_memory_does_not_grow_with_the_length(tmp_path, monkeypatch):
    monkeypatch.setattr(job, "render", lambda *_, **__: "")  # pictures take the same at any length
    monkeypatch.setattr(mending, "WINDOW_VALUES", 2**17)
    peaks = []
    for times in (2, 8):
        path = saved(spoiled_raw(np.tile(SAMPLES, (times, 1))), tmp_path / "long_raw.fif")
        tracemalloc.start()
        processed(path, tmp_path / "out")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0]


def test_a_cohort_shares_one_graph_whatever_the_order_and_case_of_its_labels(tmp_path):
    raw = spoiled_raw().crop(0, 12)
    other = raw.copy().reorder_channels(raw.ch_names[::-1]).rename_channels(str.upper)
    few = raw.copy().pick(["Fz", "Cz", "Pz", "Oz"])
    paths = [saved(x, tmp_path / str(i) / "a_raw.fif") for i, x in enumerate((raw, other, few))]
    jobs = [Job(path, processed(path, tmp_path / "out").parent) for path in paths]
    table = pd.read_csv(cohort.summarise(jobs, {}))
    assert table.graph[0] == table.graph[1] != table.graph[2]
    with xr.open_dataset(jobs[0].folder / "eeg.nc") as results:
        expected = Graph.load(tmp_path / "out" / table.graph[0]).smoothness(results.signal).mean()
    assert_allclose(table.smoothness[:2], expected, rtol=1e-5)
    assert jobs[0].results()
    assert replace(jobs[0], two_sided=True).results() is None
    saved(few, paths[0])
    assert replace(jobs[0]).results() is None


def test_a_bids_tree_gives_its_recordings_and_their_events(tmp_path):
    (tmp_path / "dataset_description.json").write_text(json.dumps({"Name": "study"}))
    (tmp_path / "participants.tsv").write_text("participant_id\nsub-01\n")
    raw = spoiled_raw().crop(0, 5, include_tmax=False).pick("eeg").set_annotations(None)
    (folder := tmp_path / "sub-01/ses-1/eeg").mkdir(parents=True)
    raw.export(path := folder / "sub-01_task-a_eeg.edf")
    saved(raw, tmp_path / "derivatives/sub-01/eeg/sub-01_task-a_eeg.fif")
    (folder / "sub-01_task-a_events.tsv").write_text(
        "onset\tduration\ttrial_type\n1\t2\tgo\n3\tn/a\tstop\n"
    )
    assert find_inputs([tmp_path, path], tmp_path / "out") == [path]
    table = pd.read_csv(processed(path, tmp_path / "out") / "intervals.csv")
    assert table[["text", "seconds"]].values.tolist() == [["go", 2], ["stop", 2]]


def test_nothing_but_results_is_replaced_and_a_failure_leaves_nothing(tmp_path, monkeypatch):
    planned = Job(saved(spoiled_raw().crop(0, 3), tmp_path / "a_raw.fif"), tmp_path)
    with pytest.raises(InputError, match="lies where results would go"):
        cohort.check_outputs([planned, Job(planned.folder / "eeg_repaired_raw.fif", tmp_path)])
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="another's file"):
        cohort.check_outputs([planned])
    monkeypatch.setattr(job, "render", None)
    assert "TypeError" in cohort.attempt(planned)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a_raw.fif", "summary.csv"]
