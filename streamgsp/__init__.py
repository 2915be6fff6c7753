"""Real-time graph signal processing for EEG and motion capture."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamgsp.config import Config
    from streamgsp.errors import InputError
    from streamgsp.graph import Graph
    from streamgsp.pipeline import Pipeline
    from streamgsp.status import Status
    from streamgsp.stream import Stream
    from streamgsp.with_mne import repair_raw

__all__ = ["Config", "Graph", "InputError", "Pipeline", "Status", "Stream", "repair_raw"]

# Loaded on first use, so that a process which only moves bytes never imports numba.
_HOMES = {
    "Config": "config",
    "Graph": "graph",
    "InputError": "errors",
    "Pipeline": "pipeline",
    "Status": "status",
    "Stream": "stream",
    "repair_raw": "with_mne",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'streamgsp' has no attribute {name!r}")
    return getattr(import_module(f"streamgsp.{_HOMES[name]}"), name)
