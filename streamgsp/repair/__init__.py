"""Verdicts on sensors, and estimates of those that fail. Arrays in, arrays out."""
