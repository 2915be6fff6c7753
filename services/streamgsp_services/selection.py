"""Which of the streams in reach the service takes, and why it leaves the others."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from streamgsp.config import Config, StreamConfig
from streamgsp.description import MAX_CHANNELS, Description
from streamgsp.io.lsl import is_local
from streamgsp.layout import kind_of
from streamgsp.stream import served_name

NOTHING_FOUND = (
    "Check that the sender is running with its LSL output switched on; that both machines are "
    "on one network, with no VPN; that the firewall passes UDP 16571 and TCP and UDP 16572 to "
    "16604; and that no lsl_api.cfg or LSLAPICFG narrows the search. `streamgsp demo` needs none "
    "of this."
)


@dataclass(frozen=True)
class Choice:
    description: Description
    entry: StreamConfig
    kind: str | None
    action: Literal["take", "record", "list", "refuse"]
    """`record` is for streams that are recorded but not processed."""
    reason: str | None = None

    @property
    def name(self) -> str:
        return served_name(self.description, self.entry)

    def describe(self) -> dict[str, object]:
        description = self.description
        return {
            "name": self.name,
            "lsl_name": description.name,
            "type": description.type,
            "kind": self.kind,
            "host": description.host,
            "source_id": description.source_id,
            "channels": len(description.channels),
            "rate": description.rate,
            "state": "refused" if self.action == "refuse" else "listed",
            "reason": self.reason,
        }


def choose(
    descriptions: Iterable[Description], config: Config, hosts: Container[str] = ()
) -> list[Choice]:
    """`hosts` are those whose streams are taken. Their events belong with them."""
    choices = [_choose_one(description, config, hosts) for description in descriptions]
    takers = Counter(choice.name for choice in choices if choice.action == "take")
    return [
        as_twin(choice) if choice.action == "take" and takers[choice.name] > 1 else choice
        for choice in choices
    ]


def as_twin(choice: Choice) -> Choice:
    description = choice.description
    return replace(
        choice,
        action="refuse",
        reason=f"More than one stream is named {choice.name!r}; this one is on host "
        f"{description.host!r} with source id {description.source_id!r}. Rename one at its "
        "sender, or select each under `streams` by `host` or `source_id`, with an `alias`.",
    )


def _choose_one(description: Description, config: Config, hosts: Container[str]) -> Choice:
    entry = config.entry_for(description)
    kind = kind_of(description, entry)
    named = entry is not None and entry.is_specific
    usable = 0 < len(description.channels) <= MAX_CHANNELS
    if (
        usable
        and kind == "events"
        and (named or is_local(description) or description.host in hosts)
    ):
        return Choice(
            description,
            entry or StreamConfig(),
            kind,
            "record",
            "It carries events, which are recorded.",
        )
    if usable and kind is None and entry and named:
        reason = "It is recorded, not processed. If it is EEG or motion capture, set its `kind`."
        return Choice(description, entry, kind, "record", reason)
    if config.streams and not entry:
        reason = "It is not selected."
    elif kind is None:
        reason = "It is neither EEG nor motion capture. If it is, select it and set its `kind`."
    elif kind == "events" or not (named or is_local(description)):
        reason = "It is on another machine, and may be another person's. Select it with --stream."
    else:
        return Choice(description, entry or StreamConfig(), kind, "take")
    return Choice(description, StreamConfig(), kind, "list", reason)
