"""Measures of EEG under anesthesia, on time-first arrays in microvolts. For research."""

from streamgsp.anesthesia.conditions import Condition, classify
from streamgsp.anesthesia.entropy import permutation_entropy
from streamgsp.anesthesia.spatial import anteriorization, global_coherence
from streamgsp.numerics.spectra import band_power, multitaper, spectral_edge

__all__ = [
    "Condition",
    "anteriorization",
    "band_power",
    "classify",
    "global_coherence",
    "multitaper",
    "permutation_entropy",
    "spectral_edge",
]
