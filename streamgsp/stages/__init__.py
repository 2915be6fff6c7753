"""What runs the mathematics on a stream, block by block."""

from streamgsp.stages.anesthesia import Anesthesia
from streamgsp.stages.bandpass import BandPass
from streamgsp.stages.base import Stage
from streamgsp.stages.eeg_repair import EegRepair
from streamgsp.stages.eeg_verdicts import EegVerdicts
from streamgsp.stages.feedback import Feedback
from streamgsp.stages.geometry import MarkerGeometry
from streamgsp.stages.graphs import GRAPH_STAGES
from streamgsp.stages.learning import GraphLearning
from streamgsp.stages.lull import Lull
from streamgsp.stages.marker_repair import MarkerRepair
from streamgsp.stages.marker_verdicts import MarkerVerdicts
from streamgsp.stages.marks import Marks
from streamgsp.stages.networks import NETWORK_STAGES
from streamgsp.stages.positions import Positions
from streamgsp.stages.reference import Reference
from streamgsp.stages.sensor_report import SensorReport
from streamgsp.stages.transform import Transform
from streamgsp.stages.velocity import Velocity

STAGES: tuple[type[Stage], ...] = (
    BandPass,
    Positions,
    Marks,
    EegVerdicts,
    MarkerVerdicts,
    Lull,
    MarkerGeometry,
    GraphLearning,
    EegRepair,
    MarkerRepair,
    SensorReport,
    Reference,
    Velocity,
    Transform,
    Feedback,
    Anesthesia,
    *GRAPH_STAGES,
    *NETWORK_STAGES,
)
"""Every stage, in the order in which they see a block. Each says when it is wanted."""
