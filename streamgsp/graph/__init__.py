"""Graphs, their Fourier bases and their filters."""

from streamgsp.graph.graph import Graph

__all__ = ["Graph"]
