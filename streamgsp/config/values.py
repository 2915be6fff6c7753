"""The kinds of value that sections share."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from streamgsp.config.schema import Section, beside_the_config
from streamgsp.documents import read_text


def _ascending(band: tuple[float, float]) -> tuple[float, float]:
    if band[0] >= band[1]:
        raise ValueError("the low edge must come first, and lie below the high edge")
    return band


def _bare_heading_is_on(given: object) -> object:
    word = str(given).lower() if isinstance(given, str | bool | None) else ""
    return {"none": {}, "true": {}, "on": {}, "false": False, "off": False}.get(word, given)


type Positive = Annotated[float, Field(gt=0)]
type NonNegative = Annotated[float, Field(ge=0)]
type File = Annotated[str, AfterValidator(beside_the_config)]
type Labels = Annotated[tuple[str, ...], Field(min_length=1)]
type Band = Annotated[tuple[NonNegative, Positive], AfterValidator(_ascending)]
type Switched[T] = Annotated[T | Literal[False], BeforeValidator(_bare_heading_is_on)]
"""A section that is off until it is named. `false` turns it off for one stream."""
type Window = Annotated[float, Field(ge=1, le=120)]
type Step = Annotated[float, Field(ge=1, le=600)]


class WithFile(Section):
    file: str | None = None
    content: str | None = Field(default=None, repr=False)
    """Filled in from `file`, so that a recording needs no other."""

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, dict) and given.get("file") and not given.get("content"):
            path = beside_the_config(str(given["file"]), info)
            return given | {"file": path, "content": read_text(Path(path))}
        return given
