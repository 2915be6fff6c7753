"""The sections for live graph analyses. Each gives the topic of its name."""

from typing import Annotated, Literal

from pydantic import Field

from streamgsp.config.schema import Section
from streamgsp.config.values import Labels, Step, Switched, Window, WithFile

type Count = Annotated[int, Field(ge=1)]


class BandlimitedConfig(Section):
    modes: Count = 8
    keep: Literal["lowest", "largest"] = "lowest"


class WaveletsConfig(Section):
    bands: Annotated[int, Field(ge=2, le=16)] = 4
    spacing: Literal["octaves", "even"] = "octaves"


class SlepiansConfig(Section):
    region: Labels
    modes: Count = 8


class GradientsConfig(Section):
    method: Literal["diffusion_map", "laplacian_eigenmaps"] = "diffusion_map"
    count: Count = 3
    window: Window = 10.0
    step: Step = 2.0


class CouplingConfig(WithFile):
    """`file` is a saved graph. Without it, the graph is the last that was not learned."""

    modes: Count | None = None
    """How many are aligned; by default those that hold half of each window's energy."""
    draws: Annotated[int, Field(ge=0, le=9999)] = 0
    surrogates: Literal["informed", "uninformed"] = "informed"
    window: Window = 10.0
    step: Step = 2.0


class EcgConfig(Section):
    channel: str | None = None
    """By default the first with ECG or EKG in its label."""
    method: Literal["regression", "mode"] = "regression"
    lag: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    """The longest delay after the beat that is searched, in seconds."""
    window: Annotated[float, Field(ge=5, le=120)] = 30.0
    step: Step = 5.0


class GraphAnalyses(Section):
    bandlimited: Switched[BandlimitedConfig] = False
    node_smoothness: Switched[Section] = False
    wavelets: Switched[WaveletsConfig] = False
    slepians: Switched[SlepiansConfig] = False
    gradients: Switched[GradientsConfig] = False
    coupling: Switched[CouplingConfig] = False
    ecg: Switched[EcgConfig] = False
