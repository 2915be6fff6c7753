"""The sections that are always on: `eeg`, `graph`, `filter` and `repair`."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from streamgsp.config.schema import Section
from streamgsp.config.values import Band, File, Labels, NonNegative, Positive


class EegConfig(Section):
    band: Band | None = (1.0, 40.0)
    """Edges of the causal band-pass in Hz. A low edge of 0 makes it a low-pass."""
    notch: Positive | None = None
    """The mains frequency to remove, in Hz."""
    reference: Literal["recorded", "average", "laplacian"] | Labels = "recorded"
    recorded_reference: str | None = None
    """The electrode that the amplifier measures against, if it is sent: flat, and no fault."""


class GraphConfig(Section):
    method: Literal["log_degree", "fgl3sr"] = "log_degree"
    edges: Literal["plug_in_gait"] | tuple[tuple[str, str], ...] | None = None
    """The first graph, in place of the one from geometry."""
    file: File | None = None
    """A saved graph to start from."""
    frozen: bool = False
    memory: Annotated[float, Field(ge=5)] = 60.0
    """The time constant in seconds with which learning forgets."""
    modes: Annotated[int, Field(ge=1)] | None = None
    """How many of the lowest modes `gft` holds; all of them by default."""

    @model_validator(mode="after")
    def _one_first_graph(self) -> Self:
        if self.edges is not None and self.file is not None:
            raise ValueError("edges and file both give the first graph; keep one of them")
        return self


class FilterConfig(Section):
    """A graph filter. Cut-offs are eigenvalues, which average 1 on the pipeline's graphs."""

    kind: Literal["heat", "tikhonov", "lowpass", "highpass", "bandpass"] = "heat"
    tau: NonNegative | None = None
    """The strength of `heat` and `tikhonov`; 1 by default."""
    cutoff: NonNegative | None = None
    band: Band | None = None

    @property
    def parameters(self) -> dict[str, Any]:
        """The arguments of this kind's response in `streamgsp.graph.filters`."""
        return self.model_dump(include={"tau", "cutoff", "band"}, exclude_none=True)

    @model_validator(mode="after")
    def _parameters_fit_the_kind(self) -> Self:
        takes = {"lowpass": "cutoff", "highpass": "cutoff", "bandpass": "band"}.get(
            self.kind, "tau"
        )
        if foreign := self.parameters.keys() - {takes}:
            raise ValueError(f"a {self.kind} filter takes {takes}, not {min(foreign)}")
        if takes != "tau" and not self.parameters:
            raise ValueError(f"a {self.kind} filter needs {takes}. Add it")
        return self


class RepairConfig(Section):
    bad: tuple[str, ...] = ()
    """Sensors that are marked bad from the start."""
    good: tuple[str, ...] = ()
    """Sensors that no verdict may fault."""
    detect: bool = True
    """Whether sensors are judged. Missing and marked ones are repaired in any case."""
    method: Literal["learned", "graph"] = "learned"
    """For EEG, `graph` fills from the graph's edges alone, and learns nothing."""
