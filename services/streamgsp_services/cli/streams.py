"""`streamgsp streams`."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from streamgsp.config import Config
from streamgsp.description import Description
from streamgsp.errors import InputError
from streamgsp.io import lsl
from streamgsp.io.ring import UNKNOWN_RATE_HZ
from streamgsp.stream import Stream
from streamgsp_services.logs import printable
from streamgsp_services.selection import NOTHING_FOUND, Choice, choose

SHOWN_SENSORS = 8


def list_streams(config: Config) -> None:
    if not (sightings := lsl.search()):
        print(f"No LSL stream was found. {NOTHING_FOUND}")
    with ThreadPoolExecutor(32) as pool:
        descriptions = [found for found in pool.map(_describe, sightings) if found]
    for choice in sorted(choose(descriptions, config), key=lambda choice: choice.name):
        print(*map(printable, _lines(choice, config)), sep="\n  ", end="\n\n")


def _describe(sighting: lsl.Sighting) -> Description | None:
    try:
        return sighting.describe()
    except lsl.SourceLost:
        trouble = "It was found, but does not answer. Check that the firewall passes TCP."
    except InputError as error:
        trouble = str(error)
    print(f"{printable(sighting.name)}\n  Refused. {trouble}\n")
    return None


def _lines(choice: Choice, config: Config) -> Iterator[str]:
    found = choice.description
    rate = f"at {found.rate:g} Hz" if found.rate else "with no declared rate"
    yield found.name
    yield f"Type {found.type!r}, {len(found.channels)} channels of {found.dtype} {rate}"
    yield f"Host {found.host!r}, source id {found.source_id!r}"
    if choice.action != "take":
        verdict = {"refuse": "Refused", "record": "Recorded only", "list": "Left alone"}
        yield f"{verdict[choice.action]}. {choice.reason}"
        return
    from streamgsp.pipeline import Pipeline

    try:
        stream = Stream.from_description(found, choice.entry)
        Pipeline(
            replace(stream, rate=stream.rate or UNKNOWN_RATE_HZ), config.narrowed(choice.entry)
        )
    except InputError as error:
        yield f"Refused. {error}"
        return
    sensors = ", ".join(stream.sensors[:SHOWN_SENSORS])
    more = ", ..." if len(stream.sensors) > SHOWN_SENSORS else ""
    kind = "electrodes" if stream.kind == "eeg" else "markers"
    yield f"Taken as {stream.name!r}, with {len(stream.sensors)} {kind}: {sensors}{more}"
    yield from stream.notes
