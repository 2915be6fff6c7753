"""One self-contained HTML page on a recording."""

from streamgsp.report.page import render
from streamgsp.report.summary import Summary

__all__ = ["Summary", "render"]
