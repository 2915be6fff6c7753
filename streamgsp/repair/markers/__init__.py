"""Verdicts on motion-capture markers, and estimates of the hidden ones. Lengths are in mm."""
