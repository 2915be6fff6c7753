"""Neurofeedback on a stream: the topics `feedback` and `protocol`."""

from streamgsp.stages.feedback.stage import Feedback

__all__ = ["Feedback"]
