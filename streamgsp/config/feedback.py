"""The section `feedback`."""

from ipaddress import ip_address
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from streamgsp.config.schema import Section, beside_the_config
from streamgsp.config.values import Band, File, Labels, NonNegative

MAX_BLOCKS = 200
BASELINE_S = (10, 600)
_KEYS = {
    "envelope": ("site", "band smoothing"),
    "ratio": ("site band over", "smoothing"),
    "asymmetry": ("site against", "band smoothing"),
    "peak": ("site", "band window"),
    "smoothness": ("", "site band smoothing"),
    "graph_energy": ("graph_band", "site band smoothing"),
    "synchrony": ("", "site smoothing"),
    "function": ("function", "site window"),
}
"""What each kind of feature needs, and what else it takes."""


def _function(reference: str, info: ValidationInfo) -> str:
    path, _, name = reference.rpartition(":")
    if not path.endswith(".py") or not name.isidentifier():
        raise ValueError(f"{reference!r} should name a file and a function, as in mine.py:power")
    return f"{beside_the_config(path, info)}:{name}"


def _udp_address(address: str) -> str:
    host, _, port = address.replace("localhost", "127.0.0.1").rpartition(":")
    try:
        if 0 < int(port) < 2**16:
            return f"{ip_address(host.strip('[]'))}:{int(port)}"
    except ValueError:
        pass
    raise ValueError(f"{address!r} should be an IP address and a port, as in 127.0.0.1:9000")


type Site = str | Labels | Annotated[dict[str, float], Field(min_length=1)]
type Percentile = Annotated[float, Field(gt=0, lt=100)]


class FeatureConfig(Section):
    kind: Literal[
        "envelope",
        "ratio",
        "asymmetry",
        "peak",
        "smoothness",
        "graph_energy",
        "synchrony",
        "function",
    ] = "envelope"
    site: Site | None = None
    """A sensor, several to average, or a weight for each."""
    band: Band | Literal["individual"] | None = None
    over: Band | None = None
    against: Site | None = None
    graph_band: Band | None = None
    smoothing: Annotated[float, Field(ge=0, le=10)] | None = None
    window: Annotated[float, Field(gt=0, le=10)] | None = None
    function: Annotated[str, AfterValidator(_function)] | None = None

    @model_validator(mode="after")
    def _keys_fit_the_kind(self) -> Self:
        needs, takes = (set(keys.split()) for keys in _KEYS[self.kind])
        given = self.model_dump(exclude={"kind"}, exclude_none=True).keys()
        if missing := needs - given:
            raise ValueError(f"the feature {self.kind} needs {min(missing)}. Add it")
        if foreign := given - needs - takes:
            raise ValueError(f"the feature {self.kind} takes no {min(foreign)}. Remove it")
        if self.kind == "peak" and self.band == "individual":
            raise ValueError("the feature peak needs a band to search in, such as [7, 13]")
        return self


class ThresholdConfig(Section):
    """Both count in the rewarded direction: at the percentile 40, 60% of the time is past it."""

    percentile: Percentile | None = None
    z: float | None = None
    update: bool = True
    """Whether each training block sets the threshold of the next."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.percentile is not None and self.z is not None:
            raise ValueError("percentile and z both set the threshold; keep one of them")
        return self


class InhibitConfig(Section):
    band: Band
    percentile: Percentile = 95.0


class BlockConfig(Section):
    phase: Literal["baseline", "training", "rest", "transfer"]
    seconds: Annotated[float, Field(ge=1, le=7200)]
    times: Annotated[int, Field(ge=1, le=MAX_BLOCKS)] = 1
    rest: NonNegative = 0.0
    """Seconds between its repetitions."""

    @model_validator(mode="after")
    def _baseline_can_calibrate(self) -> Self:
        if self.phase == "baseline" and not BASELINE_S[0] <= self.seconds <= BASELINE_S[1]:
            raise ValueError("a baseline lasts from {} to {} seconds".format(*BASELINE_S))
        return self


class ControlConfig(Section):
    arms: Annotated[tuple[Literal["real", "sham", "yoked"], ...], Field(min_length=1)] = ("real",)
    seed: int | None = None
    number: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """The participant's place in the schedule, if the start command gives none."""
    sham_band: Band | None = None
    donor: File | None = None
    """The recording whose feedback the yoked arm gets."""
    trace: str | None = Field(default=None, repr=False)
    """Filled in from `donor`, so that a recording needs no other file."""
    blind: bool | None = None
    """By default, whenever there are several arms."""

    @property
    def is_allocated(self) -> bool:
        return len(set(self.arms)) > 1

    @property
    def is_blind(self) -> bool:
        return self.is_allocated if self.blind is None else self.blind

    @model_validator(mode="after")
    def _arms_are_complete(self) -> Self:
        for arm, key in (("sham", "sham_band"), ("yoked", "donor")):
            if (arm in self.arms) != (getattr(self, key) is not None):
                raise ValueError(f"the arm {arm} and the key {key} go together. Give both")
        if self.is_allocated and self.seed is None:
            raise ValueError("several arms need a seed for their schedule. Add any whole number")
        return self


class FeedbackConfig(Section):
    feature: FeatureConfig
    direction: Literal["up", "down"] = "up"
    delay: Annotated[float, Field(ge=0, le=2)] = 0.05
    threshold: ThresholdConfig = ThresholdConfig()
    inhibit: Annotated[tuple[InhibitConfig, ...], Field(max_length=8)] = ()
    hold: Annotated[float, Field(ge=0, le=10)] = 0.0
    blocks: Annotated[tuple[BlockConfig, ...], Field(min_length=1)] = (
        BlockConfig(phase="baseline", seconds=60),
        BlockConfig(phase="training", seconds=120, times=5, rest=15),
    )
    autostart: bool = False
    control: ControlConfig = ControlConfig()
    lsl: bool = False
    osc: Annotated[str, AfterValidator(_udp_address)] | None = None

    @property
    def steps(self) -> list[tuple[str, float]]:
        """The phase and seconds of each block, with repetitions written out."""
        steps: list[tuple[str, float]] = []
        for block in self.blocks:
            for repetition in range(block.times):
                if repetition and block.rest:
                    steps.append(("rest", block.rest))
                steps.append((block.phase, block.seconds))
        return steps

    @property
    def rule(self) -> dict[str, Any]:
        percentile, sign = self.threshold.percentile or 40.0, 1 if self.direction == "up" else -1
        return {"sign": sign, "percentile": percentile, "z": self.threshold.z}

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        feature, control = self.feature, self.control
        if sum(block.times for block in self.blocks) > MAX_BLOCKS:
            raise ValueError(f"a protocol has at most {MAX_BLOCKS} blocks")
        if control.sham_band and feature.kind in ("synchrony", "function"):
            raise ValueError(f"the feature {feature.kind} has no band to swap. Use the arm yoked")
        if self.autostart and control.is_allocated and not control.number:
            raise ValueError("autostart with several arms needs control.number. Add it")
        return self
