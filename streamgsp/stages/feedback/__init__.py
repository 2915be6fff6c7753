"""Neurofeedback on a stream: the topics `feedback` and `protocol`."""
