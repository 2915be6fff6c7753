"""What can be changed while a pipeline runs. The REST controls send these."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import Field

from streamgsp.config import FilterConfig
from streamgsp.config.schema import Section
from streamgsp.errors import InputError, suggest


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


class Acknowledge(Section):
    """Say that an alarm has been seen. It stays listed until its cause is gone."""

    needs: ClassVar = "anesthesia"
    command: Literal["acknowledge"] = "acknowledge"
    alarm: str


class Baseline(Section):
    """Fix the graph on which anesthesia trends are compared."""

    needs: ClassVar = "anesthesia"
    command: Literal["baseline"] = "baseline"


class Protocol(Section):
    """Steer a neurofeedback protocol. `start` also resumes, and `repeat` calibrates again."""

    needs: ClassVar = "feedback"
    command: Literal["protocol"] = "protocol"
    action: Literal["start", "pause", "skip", "stop", "repeat"]
    number: Annotated[int, Field(ge=1, le=10**6)] | None = None
    """The participant's place in the schedule of arms."""


type Command = SetFilter | Mark | Freeze | Relearn | Acknowledge | Baseline | Protocol

COMMANDS: dict[str, type[Command]] = {
    kind.model_fields["command"].default: kind for kind in get_args(Command.__value__)
}


def parse_command(given: Command | Mapping[str, Any]) -> Command:
    if isinstance(given, Section):
        return given
    name = str(given.get("command", ""))
    if name not in COMMANDS:
        raise InputError(f"The key 'command' is {name!r}. {suggest(name, COMMANDS)}")
    return COMMANDS[name].parse(dict(given), where=name)
