"""Filters in time, spectra and Gaussian conditioning, which the other mathematics shares."""
