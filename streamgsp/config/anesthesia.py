"""The section `anesthesia`."""

from typing import Annotated

from pydantic import Field

from streamgsp.config.schema import Section
from streamgsp.config.values import Labels, NonNegative, Positive


class AlarmsConfig(Section):
    """A limit of null turns its alarm off."""

    suppression_above: Annotated[float, Field(gt=0, lt=100)] | None = 10.0
    """In percent."""
    spectral_edge_above: Annotated[float, Field(gt=1, lt=30)] | None = None
    spectral_edge_below: Annotated[float, Field(gt=1, lt=30)] | None = None
    delay: NonNegative = 10.0
    """Seconds for which a physiological limit must be passed."""
    technical_delay: NonNegative = 5.0


class AnesthesiaConfig(Section):
    channels: Labels | None = None
    """The electrodes for the spectrum, entropy and suppression; all of them by default."""
    suppression_uv: Positive = 5.0
    """Suppressed EEG stays this close to its trend."""
    baseline: Annotated[float, Field(ge=1)] = 20.0
    """Seconds into the case at which the graph is fixed."""
    alarms: AlarmsConfig = AlarmsConfig()
