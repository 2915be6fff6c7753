"""What runs the mathematics on a stream, block by block."""

from pkgutil import resolve_name

from streamgsp.stages.base import Stage

STAGES: list[type[Stage]] = [
    resolve_name(f"{__name__}.{name}")
    for name in (
        "bandpass:BandPass",
        "positions:Positions",
        "marks:Marks",
        "eeg_verdicts:EegVerdicts",
        "marker_verdicts:MarkerVerdicts",
        "lull:Lull",
        "geometry:MarkerGeometry",
        "learning:GraphLearning",
        "eeg_repair:EegRepair",
        "marker_repair:MarkerRepair",
        "sensor_report:SensorReport",
        "reference:Reference",
        "velocity:Velocity",
        "transform:Transform",
        "feedback.stage:Feedback",
        "anesthesia:Anesthesia",
        "graphs.per_sample:Bandlimited",
        "graphs.per_sample:NodeSmoothness",
        "graphs.per_sample:Wavelets",
        "graphs.per_sample:Slepians",
        "graphs.ecg:EcgRemoval",
        "graphs.gradients:Gradients",
        "graphs.coupling:Coupling",
        "networks.connectivity:Connectivity",
        "networks.modules:Modules",
        "networks.hierarchy:Hierarchy",
        "networks.classifier:Classification",
    )
]
"""Every stage, in the order in which they see a block. Each says when it is wanted."""
