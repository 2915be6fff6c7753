"""What runs the stages on a stream: blocks, gaps, slow work and the journal."""

from streamgsp.pipeline.pipeline import Pipeline

__all__ = ["Pipeline"]
