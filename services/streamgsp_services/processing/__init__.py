"""The processing worker: one stream's `Pipeline`, between its ring and the API."""

from streamgsp_services.processing.worker import main

__all__ = ["main"]
