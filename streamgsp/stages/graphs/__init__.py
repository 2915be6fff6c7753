"""The live graph analyses."""

from streamgsp.stages.base import Stage
from streamgsp.stages.graphs.coupling import Coupling
from streamgsp.stages.graphs.ecg import EcgRemoval
from streamgsp.stages.graphs.gradients import Gradients
from streamgsp.stages.graphs.per_sample import Bandlimited, NodeSmoothness, Slepians, Wavelets

GRAPH_STAGES: tuple[type[Stage], ...] = (
    Bandlimited,
    NodeSmoothness,
    Wavelets,
    Slepians,
    EcgRemoval,
    Gradients,
    Coupling,
)
