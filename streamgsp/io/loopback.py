"""Confines LSL discovery to this machine, for the demo, the tests and the benchmarks."""

import os
from pathlib import Path


def confine_lsl() -> None:
    """Call before any use of LSL, which reads its configuration once. Children inherit it."""
    os.environ["LSLAPICFG"] = str(Path(__file__).with_name("loopback.cfg"))
