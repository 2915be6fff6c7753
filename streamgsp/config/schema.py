"""Validation of what users type, with errors that name the key and the remedy."""

from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, model_validator
from pydantic_core import ErrorDetails

from streamgsp.errors import InputError, suggest

_LISTS = {
    "band": "a low and a high edge, such as [0.5, 40]",
    "edges": "written in pairs, such as `edges: [[Fz, Cz], [Cz, Pz]]`",
    "streams": "a list, with a line such as `- name: amp` for each stream",
}


class Section(BaseModel):
    """An immutable group of settings that refuses keys it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # channels are often named 1, 2, 3
        use_attribute_docstrings=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # a heading with everything beneath it commented out
            return {}
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(
                    f"{key!r:.60} is not a key here. {suggest(str(key), cls.model_fields)}"
                )
        return given

    @classmethod
    def parse(cls, given: object, where: str, **context: object) -> Self:
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as error:
            raise InputError(f"{where}: {explain(error.errors())}") from None


def beside_the_config(path: str, info: ValidationInfo) -> str:
    folder = (info.context or {}).get("folder", Path())
    if not path or not path.isprintable():
        raise ValueError(f"{path!r} is no path. Name a file, with any backslash in single quotes")
    try:
        return str(folder / Path(path).expanduser())
    except RuntimeError:
        raise ValueError(f"{path!r} names no known user's home. Give the whole path") from None


def explain(errors: list[ErrorDetails]) -> str:
    """The first fault in one line.

    Pydantic reports each alternative of a union apart. The one that got furthest was meant.
    """
    start = _path(errors[0])
    fault = max((e for e in errors if _path(e)[: len(start)] == start), key=lambda e: len(_path(e)))
    path = _path(fault)
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path).lstrip(".")
    if fault["type"] == "value_error":
        reason = fault["msg"].removeprefix("Value error, ").removesuffix(".")
        return f"{key}{': ' if key else ''}{reason}{'' if reason.endswith('?') else '.'}"
    if fault["type"] == "missing" and isinstance(fault["loc"][-1], str):
        return f"{key} is missing. Add it."
    given = "empty" if fault["input"] in (None, "", []) else f"{fault['input']!r:.60}"
    wishes = ", or ".join(dict.fromkeys(_wish(e, key) for e in errors if _path(e) == path))
    return f"{key or 'the content'} is {given}, but should be {wishes}."


def _path(error: ErrorDetails) -> list[str | int]:
    """The keys and list positions that lead to the value, without the names of types."""
    path = [p for p in error["loc"] if isinstance(p, int) or (p.isidentifier() and p.islower())]
    too_short = error["type"] == "missing" and isinstance(path[-1], int)
    return path[:-1] if too_short else path


def _wish(error: ErrorDetails, key: str) -> str:
    match error["type"].split("_")[0]:
        case "tuple" | "missing" | "too":
            return _LISTS.get(key.rpartition(".")[2].split("[")[0], "a list, such as [Fz, Cz]")
        case "model":
            return "a group of `key: value` lines"
        case "float":
            return "a number, such as 0.5 or 50, with no unit"
        case "int":
            return "a whole number"
        case "bool":
            return "true or false"
        case "string":
            return "text"
    return error["msg"].removeprefix("Input should be ")
