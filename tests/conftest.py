import os
from pathlib import Path

import pytest
from hypothesis import settings

from streamgsp.io.loopback import confine_lsl

confine_lsl()
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if not (folder := os.environ.get("STREAMGSP_DATA")):
        pytest.skip("STREAMGSP_DATA does not name a folder of real recordings")
    return Path(folder).absolute()
