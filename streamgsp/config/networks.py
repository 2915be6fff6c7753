"""The sections for live network analyses. Each gives the topic of its name."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from streamgsp.config.schema import Section
from streamgsp.config.values import Band, Positive, Step, Switched, Window, WithFile

type Method = Literal[
    "wpli",
    "imaginary_coherence",
    "envelope",
    "coherence",
    "plv",
    "correlation",
    "partial_correlation",
]


class ConnectivityConfig(Section):
    method: Method = "wpli"
    bands: Annotated[dict[str, Band], Field(min_length=1, max_length=12)] | None = None
    """By default, those of delta to gamma that `eeg.band` keeps."""
    window: Window = 10.0
    step: Step = 2.0


class ModulesConfig(ConnectivityConfig):
    layers: Annotated[int, Field(ge=2, le=60)] = 10
    """How many windows the stack holds."""
    density: Annotated[float, Field(gt=0, le=1)] = 0.2
    resolution: Positive = 1.0


class ClassifierConfig(WithFile):
    step: Step = 2.0

    @model_validator(mode="after")
    def _has_a_file(self) -> Self:
        if not self.file:
            raise ValueError("it needs a file, made by `streamgsp train`. Add it")
        return self


class NetworkAnalyses(Section):
    connectivity: Switched[ConnectivityConfig] = False
    modules: Switched[ModulesConfig] = False
    hierarchy: Switched[Section] = False
    classifier: Switched[ClassifierConfig] = False
