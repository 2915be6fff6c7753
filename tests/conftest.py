import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from streamgsp.io.loopback import confine_lsl

confine_lsl()
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


COMPILE = """
import sys
from streamgsp import Config, Pipeline, Stream
from streamgsp_services.processing.setup import warm_up
from streamgsp_simulators import simulate

source, config = simulate(sys.argv[1]), Config.of({"anesthesia": {}})
stream = Stream.from_description(source.description)
warm_up(stream, config)
Pipeline(stream, config).process(source.read(2000))
"""


def pytest_sessionstart(session):
    """Compile the common kernels once. Each of the workers would otherwise, all at one time."""
    if session.config.getoption("numprocesses") and "PYTEST_XDIST_WORKER" not in os.environ:
        kinds = "eeg", "mocap"
        for each in [subprocess.Popen([sys.executable, "-c", COMPILE, kind]) for kind in kinds]:
            each.wait()


@pytest.fixture(scope="session", autouse=True)
def _own_lsl_session(tmp_path_factory):
    """Tests that run side by side must not find, or crowd out, each other's streams."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    confined = Path(os.environ["LSLAPICFG"]).read_text()
    path = tmp_path_factory.mktemp("lsl") / "lsl_api.cfg"
    path.write_text(
        confined.replace("[ports]", f"[ports]\nBasePort = {17000 + 100 * worker}").replace(
            "[lab]", f"[lab]\nSessionID = tests-{os.getpid()}"
        )
    )
    os.environ["LSLAPICFG"] = str(path)


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not (folder := os.environ.get("STREAMGSP_DATA")):
        pytest.skip("STREAMGSP_DATA does not name a folder of real recordings")
    return Path(folder).absolute()


@pytest.fixture
def study(tmp_path):
    """Two recordings of one name."""
    import mne

    from signals import eeg  # only now that BLAS is held to one thread

    stream, samples = eeg(20)
    raw = mne.io.RawArray(samples.T * 1e-6, mne.create_info(list(stream.sensors), 256, "eeg"))
    for person in "ab":
        (tmp_path / person).mkdir()
        raw.save(tmp_path / person / "rest_raw.fif", verbose="error")
    return tmp_path
