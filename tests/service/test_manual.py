"""The manual's commands run as they are written, on stand-ins for the user's files."""

import os
import re
import shlex
import shutil

import mne
import numpy as np
import pytest
from typer.testing import CliRunner

from manual import ROOT, blocks, commands
from rig import Program
from signals import eeg, markers
from streamgsp_services.cli.app import app

ELSEWHERE = re.compile(r"^(demo|train|case) |--host|--scheduler")
"""These need a partner or an extra, or take long, and have tests of their own."""
ENDLESS = {"run": "Ctrl-C stops", "simulate": "Sending", "replay": "Sending"}
LINES = {line for block in blocks("sh") for line in commands(*block.values)}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    ezc3d, home = pytest.importorskip("ezc3d"), tmp_path_factory.mktemp("home")
    shutil.copytree(ROOT / "configs", home / "configs")
    (home / "study").mkdir()
    stream, samples = eeg(12)
    raw = mne.io.RawArray(samples.T * 1e-6, mne.create_info(list(stream.sensors), 256, "eeg"))
    for name in ("rest.edf", "session.edf", "study/a.edf"):
        raw.export(home / name, verbose="error")
    (stream, frames), take = markers(6), ezc3d.c3d()
    point = take["parameters"]["POINT"]
    point["RATE"]["value"], point["UNITS"]["value"] = [stream.rate], ["mm"]
    point["LABELS"]["value"] = [f"Subject:{sensor}" for sensor in stream.sensors]
    take["data"]["points"] = np.pad(frames.T, [(0, 1), (0, 0), (0, 0)], constant_values=1)
    for name in ("walk.c3d", "gait.c3d"):
        take.write(str(home / name))
    return home


def in_this_process(name, arguments, monkeypatch):
    """It has the imports already. `process` sets variables, which must not outlast it."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    result = CliRunner().invoke(app, [name, *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def in_a_terminal(name, arguments):
    free_ports = ["--port=0", "--zmq-port=0"] * (name == "run")
    with Program(name, *arguments, *free_ports) as program:
        if name in ENDLESS:
            program.says(ENDLESS[name])
        else:
            assert program.wait() == 0, program.output
    return program.output


@pytest.mark.parametrize("line", sorted(line for line in LINES if not ELSEWHERE.search(line)))
def test_a_command_of_the_manual_runs(line, home, monkeypatch):
    monkeypatch.chdir(home)
    name, *arguments = shlex.split(line.replace("~", "."))
    if name in (*ENDLESS, "streams"):
        output = in_a_terminal(name, arguments)
    else:
        output = in_this_process(name, arguments, monkeypatch)
    assert not re.search("Traceback|Error", output)
