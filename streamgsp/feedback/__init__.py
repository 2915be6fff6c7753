"""Neurofeedback: a low-delay envelope, the features built on it, and the course of a protocol."""

from streamgsp.feedback.allocation import allocate
from streamgsp.feedback.envelope import Envelope

__all__ = ["Envelope", "allocate"]
