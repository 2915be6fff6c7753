"""`streamgsp simulate` and `streamgsp replay`."""

from streamgsp.io.files import Recording
from streamgsp_services.logs import printable
from streamgsp_simulators.player import play


def send(
    recording: Recording, name: str | None, speed: float, *, loop: bool = False, wait: bool = False
) -> None:
    description = recording.description
    print(
        f"Sending '{printable(name or description.name)}': {len(description.channels)} channels "
        f"at {description.rate:g} Hz. Ctrl-C stops it.",
        flush=True,
    )
    play(recording, name=name, speed=speed, loop=loop, wait=wait)
