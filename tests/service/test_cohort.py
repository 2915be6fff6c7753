"""`streamgsp process` and `spare` as commands: on cores, on a cluster, and interrupted."""

import re
import shutil
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import psutil
import pytest
import xarray as xr
from distributed import LocalCluster
from numpy.testing import assert_allclose

from rig import Program, streamgsp, until
from signals import eeg

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def study(tmp_path):
    """Two recordings of one name."""
    stream, samples = eeg(20)
    raw = mne.io.RawArray(samples.T * 1e-6, mne.create_info(list(stream.sensors), 256, "eeg"))
    for person in "ab":
        (tmp_path / person).mkdir()
        raw.save(tmp_path / person / "rest_raw.fif", verbose="error")
    return tmp_path


def unfinished(out):
    return list(out.glob(".*/results/eeg.nc"))


def test_a_broken_file_is_named_the_others_finish_and_a_second_run_resumes(study):
    (study / "broken.edf").write_bytes(b"0" * 300)
    shutil.copy(SAMPLES / "recording-v1.xdf", study)
    status, said = streamgsp("process", study, "--out", study)
    assert (status, "3 processed, 0 done before, 1 failed" in said) == (1, True), said
    table = pd.read_csv(study / "summary.csv")
    assert table.error.notna().tolist() == [True, False, False, False]
    assert "broken.edf" in table.error[0] in said
    with xr.open_dataset(study / table.results[1] / "eeg.nc") as again:
        assert_allclose(again.smoothness, np.load(SAMPLES / "recording-v1-smoothness.npy"), 1e-4)
    (study / "broken.edf").unlink()
    status, said = streamgsp("process", study, "--out", study)
    assert (status, "0 processed, 3 done before, 0 failed" in said) == (0, True), said


def test_a_process_that_dies_costs_no_file(study):
    with Program("process", study, "--out", out := study / "out") as program:
        until(lambda: unfinished(out))
        workers = [
            p
            for p in psutil.Process(program.process.pid).children()
            if "spawn_main" in str(p.cmdline())
        ]
        workers[0].kill()
        assert program.wait() == 0, program.output
    assert (len(list(out.glob("*/report.html"))), list(out.glob(".*"))) == (2, [])


def test_a_cluster_outlives_one_of_its_workers(study):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, memory_limit=0, **options) as cluster,
        Program(
            "process", study, "--out", study / "out", "--scheduler", cluster.scheduler_address
        ) as program,
    ):
        until(lambda: unfinished(study / "out"))
        [busy, *_] = [w for w in cluster.scheduler.workers.values() if w.processing]
        psutil.Process(cluster.workers[busy.name].pid).kill()
        assert program.wait() == 0, program.output
    assert pd.read_csv(study / "out/summary.csv").smoothness.notna().tolist() == [True, True]


def test_more_sensors_kept_leave_less_error(study):
    status, said = streamgsp("spare", study / "a/rest_raw.fif", "--keep=6", "--keep=20")
    few, many = map(float, re.findall(r"error ([\d.]+) µV", said))
    assert (status, many < 0.8 * few) == (0, True)
    assert [len(line.split(",")) for line in re.findall("spare:.*", said)] == [26, 12]
