"""Kernels are kept on disk, and must not outlast the source that went into them."""

import subprocess
import sys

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


def test_a_kernel_is_compiled_again_when_a_file_that_it_rests_on_changes(tmp_path):
    (lab := tmp_path / "lab").mkdir()
    (lab / "caller.py").write_text(CALLER)
    (lab / "middle.py").write_text(MIDDLE)
    code = "from lab.caller import scaled; print(scaled(1), len(scaled.stats.cache_hits))"

    def run(gain):
        (lab / "values.py").write_text(f"GAIN = {gain}")
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path).split()

    assert [run(2), run(2), run(30)] == [[b"2", b"0"], [b"2", b"1"], [b"30", b"0"]]
