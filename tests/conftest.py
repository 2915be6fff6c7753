import os
from pathlib import Path

import pytest
from hypothesis import settings

from streamgsp.io.loopback import confine_lsl

confine_lsl()
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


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
