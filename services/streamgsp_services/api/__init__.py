"""The API service: the one address that users know. It stores nothing."""

from streamgsp_services.api.server import main

__all__ = ["main"]
