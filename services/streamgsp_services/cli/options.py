"""The options that commands on files share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

if TYPE_CHECKING:
    from streamgsp.config import Config

Settings = Annotated[Path | None, Option("--config", help="A YAML file, as for `run`.")]
Rate = Annotated[float | None, Option(help="In Hz, in place of the file's times.")]
Unit = Annotated[str | None, Option(help="Such as uV or mm, if the file has none.")]
Content = Annotated[
    Literal["eeg", "markers"] | None, Option(help="What the file holds, if it does not say.")
]
Variable = Annotated[str | None, Option(help="The array to take from a .mat file.")]


def load_config(path: Path | None) -> Config:
    from streamgsp.config import Config

    return Config.load(path) if path else Config()
