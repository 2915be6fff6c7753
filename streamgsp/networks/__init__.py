"""Connectivity, multilayer networks and their modules."""

from streamgsp.networks.bands import BANDS
from streamgsp.networks.classifier import Classifier
from streamgsp.networks.connectivity import connectivity, phase_amplitude, strongest
from streamgsp.networks.hierarchy import diffusion, hierarchical_modules
from streamgsp.networks.measures import (
    allegiance,
    core_periphery,
    flexibility,
    pagerank,
    participation,
)
from streamgsp.networks.modularity import find_modules, modularity
from streamgsp.networks.motifs import motif_counts, motif_scores
from streamgsp.networks.multilayer import Multilayer
from streamgsp.networks.nulls import permuted_links, phase_randomised, rewired, shuffled_layers

__all__ = [
    "BANDS",
    "Classifier",
    "Multilayer",
    "allegiance",
    "connectivity",
    "core_periphery",
    "diffusion",
    "find_modules",
    "flexibility",
    "hierarchical_modules",
    "modularity",
    "motif_counts",
    "motif_scores",
    "pagerank",
    "participation",
    "permuted_links",
    "phase_amplitude",
    "phase_randomised",
    "rewired",
    "shuffled_layers",
    "strongest",
]
