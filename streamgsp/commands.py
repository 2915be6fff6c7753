"""What can be changed while a pipeline runs. The REST controls send these."""

from collections.abc import Mapping
from typing import Any, Literal

from streamgsp.config import FilterConfig
from streamgsp.errors import InputError, suggest
from streamgsp.schema import Section


class SetFilter(FilterConfig):
    """Change the graph filter."""

    command: Literal["filter"] = "filter"


class Mark(Section):
    """Say whether a sensor is to be trusted."""

    command: Literal["mark"] = "mark"
    sensor: str
    state: Literal["bad", "good", "auto"]


class Freeze(Section):
    """Keep the graph as it is, or let it adapt again."""

    command: Literal["freeze"] = "freeze"
    frozen: bool = True


class Relearn(Section):
    """Forget the past, and learn the graph from here on."""

    command: Literal["relearn"] = "relearn"


type Command = SetFilter | Mark | Freeze | Relearn

COMMANDS: dict[str, type[Command]] = {
    "filter": SetFilter,
    "mark": Mark,
    "freeze": Freeze,
    "relearn": Relearn,
}


def parse_command(given: Command | Mapping[str, Any]) -> Command:
    if isinstance(given, Section):
        return given
    name = str(given.get("command", ""))
    if name not in COMMANDS:
        raise InputError(f"The key 'command' is {name!r}. {suggest(name, COMMANDS)}")
    return COMMANDS[name].parse(dict(given), where=name)
