"""A whole configuration, and the part of it that applies to each stream."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from streamgsp.config.anesthesia import AnesthesiaConfig
from streamgsp.config.core import EegConfig, FilterConfig, GraphConfig, RepairConfig
from streamgsp.config.feedback import FeedbackConfig
from streamgsp.config.graphs import GraphAnalyses
from streamgsp.config.networks import NetworkAnalyses
from streamgsp.config.schema import Section, beside_the_config
from streamgsp.config.server import ServerConfig
from streamgsp.config.values import File, Labels, Positive, Switched
from streamgsp.config.yaml_file import read_yaml
from streamgsp.description import Description


def _name_or_file(value: str, info: ValidationInfo) -> str:
    is_file = Path(value).suffix[1:2].isalpha()  # GSN-HydroCel-64_1.0 is a name
    return beside_the_config(value, info) if is_file else value


def _none_is_empty(given: object) -> object:
    return () if given is None else given


class Processing(GraphAnalyses, NetworkAnalyses):
    """The sections that a `Pipeline` reads."""

    eeg: EegConfig = EegConfig()
    graph: GraphConfig = GraphConfig()
    filter: FilterConfig = FilterConfig()
    repair: RepairConfig = RepairConfig()
    anesthesia: Switched[AnesthesiaConfig] = False
    feedback: Switched[FeedbackConfig] = False


class StreamConfig(Processing):
    """Selects a stream, corrects what it declares, and may override the processing sections."""

    name: str | None = None
    host: str | None = None
    source_id: str | None = None
    alias: Annotated[str, Field(min_length=1)] | None = None

    kind: Literal["eeg", "markers"] | None = None
    labels: Labels | None = None
    """One label for every channel; for markers, also one for every X, Y, Z triple."""
    unit: str | None = None
    rate: Positive | None = None
    channels: Labels | None = None
    """The electrodes or markers to use as sensors, by label."""
    montage: Annotated[str, AfterValidator(_name_or_file)] | None = None

    @property
    def is_specific(self) -> bool:
        """Whether it says which stream it means. Only then may that be another machine's."""
        return (self.name, self.host, self.source_id) != (None, None, None)

    def selects(self, description: Description) -> bool:
        return (
            self.name in (None, description.name)
            and self.source_id in (None, description.source_id)
            and (self.host is None or self.host.lower() == description.host.lower())
        )


class RecordConfig(Section):
    folder: File = "recordings"
    """For recordings, and for what was learned of each participant."""
    at_start: bool = False
    """Record from the first sample, without waiting for a command."""


class Case(Section):
    """One person's visit."""

    participant: Annotated[str, Field(max_length=64)] = ""
    """A code, not a name: it goes into file names."""
    visit: Annotated[str, Field(max_length=32)] = ""
    load: bool = False
    """Start from what was saved of this participant."""


class Config(Processing):
    streams: Annotated[tuple[StreamConfig, ...], BeforeValidator(_none_is_empty)] = ()
    server: ServerConfig = ServerConfig()
    record: RecordConfig = RecordConfig()
    case: Case = Case()

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a YAML file. Paths in it count from its own folder."""
        path = Path(path)
        return cls.parse(read_yaml(path), where=str(path), folder=path.absolute().parent)

    @classmethod
    def of(cls, config: Self | Mapping[str, Any] | None) -> Self:
        return config if isinstance(config, cls) else cls.parse(config or {}, where="config")

    def selecting(self, names: Sequence[str]) -> Self:
        """With only these streams selected. They keep the settings of their entries."""
        general = next((e for e in self.streams if not e.is_specific), StreamConfig())
        entries: list[StreamConfig] = []
        for name in names:
            named = [entry for entry in self.streams if name in (entry.name, entry.alias)]
            entries += named or [general.model_copy(update={"name": name})]
        return self.model_copy(update={"streams": tuple(entries)}) if names else self

    def updated(self, **sections: dict[str, Any]) -> Self:
        """With these keys of these sections changed. None leaves a key as it is."""
        changed = {}
        for name, given in sections.items():
            section, keys = getattr(self, name), {k: v for k, v in given.items() if v is not None}
            changed[name] = section.parse(section.model_dump() | keys, where=name)
        return self.model_copy(update=changed)

    def entry_named(self, name: str) -> StreamConfig | None:
        return next((entry for entry in self.streams if name in (entry.name, entry.alias)), None)

    def entry_for(self, description: Description) -> StreamConfig | None:
        """The first entry of `streams` that selects this stream."""
        return next((entry for entry in self.streams if entry.selects(description)), None)

    def narrowed(self, entry: StreamConfig | None) -> Config:
        """One stream's processing: its entry's keys, laid over the shared sections."""
        sections = {name: getattr(self, name) for name in Processing.model_fields}
        for name in sections.keys() & (entry.model_fields_set if entry else set()):
            if not (getattr(entry, name) and sections[name]):  # one of them is off
                sections[name] = getattr(entry, name)
                continue
            own = getattr(entry, name).model_dump(exclude_unset=True)
            # A filter's parameters belong to its kind, so filters do not merge.
            shared = {} if name == "filter" else sections[name].model_dump()
            if own.get("edges") or own.get("file"):  # its own first graph, of either sort
                shared |= {"edges": None, "file": None}
            sections[name] = shared | own
        return Config.of(sections)
