"""The live network analyses."""

from streamgsp.stages.base import Stage

NETWORK_STAGES: tuple[type[Stage], ...] = ()
