"""The manual's examples run, its commands and settings parse, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest
import typer.main
import xarray as xr
import yaml
from numpy.testing import assert_allclose

from manual import PAGES, ROOT, blocks, commands
from streamgsp import Config
from streamgsp.batch.job import run
from streamgsp.batch.plan import Job
from streamgsp.stages import STAGES
from streamgsp_services.cli.app import app


@pytest.mark.parametrize("code", blocks("python"))
def test_the_python_examples_run(code, study, monkeypatch):
    matplotlib.use("agg")
    monkeypatch.chdir(study / "a")
    for name in re.findall(r'"(recordings/.*\.xdf)"', code):
        Path(name).parent.mkdir()
        shutil.copy(ROOT / "tests/samples/recording-v1.xdf", name)
    for name in re.findall(r'"results/(.*)/eeg\.nc"', code):
        Path("results").mkdir()
        run(job := Job(study / "a/rest_raw.fif", Path("results")))
        job.folder.rename(job.folder.with_name(name))
    exec(code, defined := {})
    assert len(defined) > 1


def test_a_new_stage_takes_one_file_and_one_line(study, tmp_path):
    [example] = (block for block in blocks("python") if block.id == "architecture")
    exec(*example.values, defined := {})
    STAGES.append(defined["Peaks"])
    try:
        run(job := Job(study / "a/rest_raw.fif", tmp_path))
    finally:
        STAGES.pop()
    with xr.open_datatree(job.folder / "eeg.nc") as results:
        last = results.signal.where(results.status == 0).isel(time=slice(-4 * 256, None))
        assert_allclose(results["peaks/peak"][-1], abs(last).max("time"))


@pytest.mark.parametrize("text", blocks("yaml"))
def test_the_settings_are_valid(text):
    assert Config.of(yaml.safe_load(text)) != Config()


@pytest.mark.parametrize("text", blocks("sh"))
def test_the_commands_parse(text):
    known = typer.main.get_command(app).commands
    for name, *arguments in map(shlex.split, commands(text)):
        assert known[name].make_context(name, arguments[:]).args == []
        assert all((ROOT / a).exists() for a in arguments if a.startswith("configs/"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_python_reference_is_current():
    generated = runpy.run_path(str(ROOT / "docs/generate.py"))["page"]()
    assert (ROOT / "docs/python.md").read_text() == generated, "Run docs/generate.py."
