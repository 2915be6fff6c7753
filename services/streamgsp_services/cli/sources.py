"""`streamgsp simulate` and `streamgsp replay`. They import when run, so that --help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from streamgsp_services.logs import printable

if TYPE_CHECKING:
    from streamgsp.io.files import Recording

Kind = Literal["eeg", "mocap"]
Name = Annotated[str | None, Option(help="The LSL stream's name.")]
Speed = Annotated[float, Option(help="Times real time.")]
Faults = Annotated[
    list[str] | None,
    Option("--fault", metavar="KIND:SENSOR@START[+SECONDS]", help="Such as flat:Cz@20+5."),
]


def simulate(
    kind: Kind, name: Name = None, seed: int = 0, speed: Speed = 1.0, faults: Faults = None
) -> None:
    """Send synthetic EEG or motion capture over LSL."""
    import streamgsp_simulators
    from streamgsp_simulators.faults import with_faults

    _send(with_faults(streamgsp_simulators.simulate(kind, seed), faults or [], seed), name, speed)


def replay(
    file: Path,
    name: Name = None,
    speed: Speed = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    wait: Annotated[bool, Option("--wait", help="Send nothing until there is a consumer.")] = False,
    faults: Faults = None,
) -> None:
    """Send a recording over LSL, as though it were happening now."""
    from streamgsp.io.files import open_recording
    from streamgsp_simulators.faults import with_faults

    _send(with_faults(open_recording(file), faults or []), name, speed, loop=loop, wait=wait)


def _send(
    recording: Recording, name: str | None, speed: float, *, loop: bool = False, wait: bool = False
) -> None:
    from streamgsp_simulators.player import play

    description = recording.description
    print(
        f"Sending '{printable(name or description.name)}': {len(description.channels)} channels "
        f"at {description.rate:g} Hz. Ctrl-C stops it.",
        flush=True,
    )
    play(recording, name=name, speed=speed, loop=loop, wait=wait)
