"""`streamgsp keys`."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def keys(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Make the token and the keys that `run --keys DIR` asks of clients."""
    from streamgsp.io.keys import make_keys

    make_keys(folder)
    print(f"Made keys in {folder}. Serve with `streamgsp run --keys {folder}`.")
    print("A browser or HTTP client needs the text in `token`.")
    print("A ZeroMQ client needs `server.key` and `client.key_secret`.")
