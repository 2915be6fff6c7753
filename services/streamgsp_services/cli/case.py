"""`streamgsp case`. It imports when run, so that --help is quick."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from streamgsp.errors import InputError
from streamgsp_services.logs import printable

Visit = Annotated[str | None, Option(help="Which visit this is.")]
Load = Annotated[bool, Option("--load", help="Start from what was saved of this participant.")]


def case(
    participant: Annotated[str, Argument(help="A code, not a name: it goes into file names.")],
    visit: Visit = None,
    load: Load = False,
    url: Annotated[str, Option(help="The running service.")] = "http://127.0.0.1:8000",
    keys: Annotated[Path | None, Option(help="If it asks for a token.", metavar="DIR")] = None,
) -> None:
    """Tell a running service that the next person has come."""
    import json
    from urllib.error import HTTPError
    from urllib.request import ProxyHandler, Request, build_opener

    from streamgsp.io.keys import read_token

    body = json.dumps({"participant": participant, "visit": visit or "", "load": load}).encode()
    try:
        request = Request(f"{url.rstrip('/')}/api/case", body, {"Content-Type": "application/json"})
        if keys:
            request.add_unredirected_header("Authorization", f"Bearer {read_token(keys)}")
        with build_opener(ProxyHandler({})).open(request, timeout=10) as response:
            file = json.load(response)["file"]
    except HTTPError as error:
        raise InputError(f"The service refused: {error.read().decode(errors='replace')}") from None
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"No service answers at {url} ({error}). Check --url.") from None
    print(printable(f"Recording to {file}" if file else "The case has begun. It is NOT recorded."))
