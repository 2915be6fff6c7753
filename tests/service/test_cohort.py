"""`streamgsp process` and `spare` as commands: on several cores, and interrupted."""

import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import xarray as xr
from numpy.testing import assert_allclose

from rig import Program, streamgsp, until

SAMPLES = Path(__file__).parents[1] / "samples"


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


def test_more_sensors_kept_leave_less_error(study):
    status, said = streamgsp("spare", study / "a/rest_raw.fif", "--keep=6", "--keep=20")
    few, many = map(float, re.findall(r"error ([\d.]+) µV", said))
    assert (status, many < 0.8 * few) == (0, True)
    assert [len(line.split(",")) for line in re.findall("spare:.*", said)] == [26, 12]
