"""`streamgsp simulate` and `streamgsp replay`. They import when run, so that --help is quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from streamgsp.errors import InputError
from streamgsp_services.cli.options import Content, Rate, Unit, Variable
from streamgsp_services.logs import printable

if TYPE_CHECKING:
    from streamgsp.io.files import Recording

Kind = Literal["eeg", "mocap", "anesthesia", "neurofeedback"]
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
    if kind == "neurofeedback":
        _take_part(name or f"sim-{kind}", seed, speed, faults)
    import streamgsp_simulators
    from streamgsp_simulators.faults import with_faults

    recording = with_faults(streamgsp_simulators.simulate(kind, seed), faults or [], seed)
    _send([recording], name, speed)


def _take_part(name: str, seed: int, speed: float, faults: Faults) -> None:
    from streamgsp_simulators import head
    from streamgsp_simulators.participant import take_part
    from streamgsp_simulators.player import check_speed

    if faults:
        raise InputError("The simulated participant takes no --fault. Use `simulate eeg`.")
    check_speed(speed)
    print(printable(f"Sending '{name}', and learning from '{name}-feedback'."), flush=True)
    take_part(head.description(name), seed, speed)


def replay(
    file: Path,
    name: Name = None,
    speed: Speed = 1.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end.")] = False,
    wait: Annotated[bool, Option("--wait", help="Send nothing until there is a consumer.")] = False,
    start: Annotated[float, Option(metavar="SECONDS", help="Begin this far in.")] = 0.0,
    rate: Rate = None,
    unit: Unit = None,
    kind: Content = None,
    variable: Variable = None,
    faults: Faults = None,
) -> None:
    """Send a recording over LSL, as though it were happening now."""
    from streamgsp.io.files import Hints, has_sensors, open_recordings
    from streamgsp_simulators.faults import with_faults

    first, *others = open_recordings(file, Hints(rate, unit, kind, variable))
    _require_length_unit(file, first)
    for note in dict.fromkeys(note for each in (first, *others) for note in each.notes):
        print(printable(note))
    if not has_sensors(first):
        print("No stream is EEG or motion capture. If the first one is, give --kind.")
    recordings = [with_faults(first, faults or []), *others]
    _send(recordings, name, speed, start_s=start, loop=loop, wait=wait)


def _require_length_unit(file: Path, recording: Recording) -> None:
    """A service assumes microvolts for EEG, but cannot use positions without a unit."""
    from streamgsp.layout import kind_of
    from streamgsp.layout.units import is_length

    channels = recording.description.channels
    if kind_of(recording.description) == "markers" and not any(is_length(c.unit) for c in channels):
        raise InputError(f"{file} names no known unit for its positions. Give --unit mm, cm or m.")


def _send(recordings: list[Recording], name: str | None, speed: float, **options: Any) -> None:
    from streamgsp_simulators.player import play, renamed

    recordings = renamed(recordings, name)
    for description in (each.description for each in recordings):
        pace = f"at {description.rate:g} Hz" if description.rate else "at no fixed rate"
        count = len(description.channels)
        print(
            f"Sending '{printable(description.name)}': {count} channel{'s' * (count > 1)} "
            f"{pace}. Ctrl-C stops it.",
            flush=True,
        )
    play(*recordings, speed=speed, **options)
