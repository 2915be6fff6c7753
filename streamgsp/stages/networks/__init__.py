"""The live network analyses. Each imports its mathematics when it is used, as few streams do."""

from streamgsp.stages.base import Stage
from streamgsp.stages.networks.classifier import Classification
from streamgsp.stages.networks.connectivity import Connectivity
from streamgsp.stages.networks.hierarchy import Hierarchy
from streamgsp.stages.networks.modules import Modules

NETWORK_STAGES: tuple[type[Stage], ...] = (Connectivity, Modules, Hierarchy, Classification)
