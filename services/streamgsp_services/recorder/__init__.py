"""The recorder: from rings and spools into XDF files."""

from streamgsp_services.recorder.process import main

__all__ = ["main"]
