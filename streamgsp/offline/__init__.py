"""The pipeline on the streams of one file."""

from streamgsp.offline.source import Source, open_sources

__all__ = ["Source", "open_sources"]
