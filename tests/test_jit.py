"""Kernels are ready before the first sample, and do not outlast their source."""

import subprocess
import sys

import pytest

CALLER = """
from streamgsp.jit import kernel
from lab.middle import gain

@kernel
def scaled(x):
    return gain() * x
"""
MIDDLE = """
from streamgsp.jit import kernel
from lab.values import GAIN

@kernel
def gain():
    return GAIN
"""


LIVE = """
import gc, sys, numba, numpy as np
from streamgsp import Config, Pipeline, Stream
from streamgsp_services.cli.serve import DEMOS
from streamgsp_services.processing.setup import warm_up
from streamgsp_services.simulator import FAULTS
from streamgsp_simulators import simulate
from streamgsp_simulators.faults import with_faults

def loaded():
    kind = numba.core.dispatcher.Dispatcher
    return sum(len(each.signatures) for each in gc.get_objects() if isinstance(each, kind))

demo, source = sys.argv[1:]
recording = with_faults(simulate(source), FAULTS[source])
stream, config = Stream.from_description(recording.description), Config.of(DEMOS[demo])
warm_up(stream, config)
before, live = loaded(), Pipeline(stream, config, slow_lane=lambda *_: None)
samples = recording.read(4000)
for part in np.split(np.arange(4000), [1, 3, 10, 400, 401]):
    live.process(samples[part], part / stream.rate)
    live.apply({"command": "mark", "sensor": stream.sensors[2], "state": "bad"})
print(before, loaded())
"""


@pytest.mark.parametrize("case", [("anesthesia", "eeg"), ("neurofeedback", "eeg"), ("mocap",) * 2])
def test_no_live_sample_waits_for_a_kernel(case):
    """Compiling one can take so long that the worker would pass for hung."""
    before, after = map(int, subprocess.check_output([sys.executable, "-c", LIVE, *case]).split())
    assert 0 < before == after


def test_a_kernel_is_compiled_again_when_a_file_that_it_rests_on_changes(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    (lab / "caller.py").write_text(CALLER)
    (lab / "middle.py").write_text(MIDDLE)
    code = "from lab.caller import scaled; print(scaled(1), len(scaled.stats.cache_hits))"

    def run(gain):
        (lab / "values.py").write_text(f"GAIN = {gain}")
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path).split()

    assert [run(2), run(2), run(30)] == [[b"2", b"0"], [b"2", b"1"], [b"30", b"0"]]
