"""Validation of what users type, with errors that name the key and the remedy."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import ErrorDetails

from streamgsp.errors import InputError, suggest

MAX_FILE_BYTES = 1_000_000


class Section(BaseModel):
    """An immutable group of settings that refuses keys it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,  # channels are often named 1, 2, 3
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # a heading with everything beneath it commented out
            return {}
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(
                    f"{key!r} is not a key here. {suggest(str(key), cls.model_fields)}"
                )
        return given

    @classmethod
    def parse(cls, given: object, where: str, **context: object) -> Self:
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as error:
            raise InputError(f"{where}: {explain(error.errors())}") from None


def explain(errors: list[ErrorDetails]) -> str:
    """The first fault in one line. Pydantic reports each alternative of a union apart."""

    def key_of(error: ErrorDetails) -> str:
        keys = (str(part) for part in error["loc"])
        return ".".join(key for key in keys if key.replace("_", "").isalnum())

    def wish_of(error: ErrorDetails) -> str:
        if error["type"] == "tuple_type":
            return "should be a list, such as [a, b]"
        if error["type"] == "model_type":
            return "should be a group of `key: value` lines"
        wish = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
        return wish.replace("Tuple", "the list").replace(" after validation", "")

    first, key = errors[0], key_of(errors[0])
    wishes = ", or ".join(dict.fromkeys(wish_of(e) for e in errors if key_of(e) == key))
    if first["type"] == "missing":
        return f"{key} is missing. Add it."
    if first["type"] == "value_error":
        return f"{key}: {wishes}" if key else wishes
    return f"{key or 'the content'} is {first['input']!r:.60}, but {wishes}."


class _Loader(yaml.SafeLoader):
    """Reads scalars as text, for the schema to convert, and refuses a key given twice.

    YAML's own guesses would turn the source id 0123 into 83 and the marker ON into true.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value!r} comes twice", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> object:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over 1 MB, too large for a configuration. Check the path.")
        return yaml.load(path.read_bytes(), _Loader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: {error.problem}. Give each key once, indent with spaces, "
            "and put quotes around text that holds a colon."
        ) from None
    except yaml.YAMLError, RecursionError:
        raise InputError(f"{path} is not YAML text. Check the path, or save it as UTF-8.") from None
