import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks/namespaces.py"


def test_results_resume_after_each_cable_is_pulled():
    if not shutil.which("ip") or os.geteuid() != 0:
        pytest.skip("network namespaces need root and iproute2")
    if subprocess.run(["unshare", "--net", "--uts", "true"]).returncode:
        pytest.skip("this container may not make namespaces")
    report = subprocess.check_output([sys.executable, BENCHMARK, "--cut", "2"], text=True)
    assert "stalled at" in report
