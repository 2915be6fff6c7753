"""The live graph analyses."""

from streamgsp.stages.base import Stage

GRAPH_STAGES: tuple[type[Stage], ...] = ()
