"""The kinds of value that sections share."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field


def _ascending(band: tuple[float, float]) -> tuple[float, float]:
    if band[0] >= band[1]:
        raise ValueError("the low edge must come first, and lie below the high edge")
    return band


def _bare_heading_is_on(given: object) -> object:
    word = str(given).lower() if isinstance(given, str | bool | None) else ""
    return {"none": {}, "true": {}, "on": {}, "false": False, "off": False}.get(word, given)


type Positive = Annotated[float, Field(gt=0)]
type NonNegative = Annotated[float, Field(ge=0)]
type Labels = Annotated[tuple[str, ...], Field(min_length=1)]
type Band = Annotated[tuple[NonNegative, Positive], AfterValidator(_ascending)]
type Switched[T] = Annotated[T | Literal[False], BeforeValidator(_bare_heading_is_on)]
"""A section that is off until it is named. `false` turns it off for one stream."""
