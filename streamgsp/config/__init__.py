"""The configuration: one schema for the YAML file, for dicts and for the REST controls."""

from streamgsp.config.core import EegConfig, FilterConfig, GraphConfig
from streamgsp.config.root import Case, Config, Processing, StreamConfig

__all__ = [
    "Case",
    "Config",
    "EegConfig",
    "FilterConfig",
    "GraphConfig",
    "Processing",
    "StreamConfig",
]
