"""Reads a configuration's YAML, within limits and without YAML's own guesses."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import yaml

from streamgsp.errors import InputError

MAX_FILE_BYTES = 1_000_000
MAX_VALUES = 50_000
MAX_DEPTH = 32


class _Extent(NamedTuple):
    """Of a node, with its aliases written out."""

    values: int
    characters: int
    depth: int


class _TooLarge(yaml.MarkedYAMLError):
    pass


class _BoundedLoader(yaml.SafeLoader):
    """Measures as it reads: through aliases, ten lines can stand for a billion values."""

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._extents: dict[yaml.Node | None, _Extent] = {}
        self._values = self._characters = self._depth = self._deepest = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            node = super().compose_node(parent, index)
            self._count(self._extents.get(node) or self._refuse("an alias lies within itself"))
            return node
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._count(_Extent(1, 0, 1))
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(node, yaml.ScalarNode):
            self._count(_Extent(0, len(node.value), 0))
        self._extents[node] = _Extent(
            self._values - values, self._characters - characters, self._deepest - self._depth
        )
        self._deepest = max(self._deepest, deepest)
        return node

    def _count(self, extent: _Extent) -> None:
        self._values += extent.values
        self._characters += extent.characters
        self._deepest = max(self._deepest, self._depth + extent.depth)
        if self._deepest > MAX_DEPTH:
            self._refuse(f"it is nested more than {MAX_DEPTH} deep")
        if self._values > MAX_VALUES or self._characters > MAX_FILE_BYTES:
            self._refuse(f"with aliases written out, it is over {MAX_VALUES} values or 1 MB")

    def _refuse(self, problem: str) -> NoReturn:
        raise _TooLarge(problem=f"line {self.line + 1}: {problem}")


class _Loader(_BoundedLoader):
    """Reads scalars as text, for the schema to convert, and refuses a key given twice.

    YAML's own guesses would turn the source id 0123 into 83 and the marker ON into true.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in rules if tag.endswith((":null", ":merge"))]
        for first, rules in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    yaml_constructors = {  # noqa: RUF012
        tag: constructor
        for tag, constructor in yaml.SafeLoader.yaml_constructors.items()
        if tag is None or tag.endswith((":null", ":str", ":seq", ":map"))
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
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # a pipe or a device states no size
        if len(content) > MAX_FILE_BYTES:
            raise InputError(f"{path} is over 1 MB, too large for a configuration. Check the path.")
        return yaml.load(content, _Loader)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except _TooLarge as error:
        raise InputError(f"{path}, {error.problem}. Simplify it, or check the path.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, (error.context, error.problem)))
        raise InputError(
            f"{path}, line {line}: {problem}. Give each key once, indent with spaces, close "
            "each bracket, and put single quotes around text with a colon or a backslash."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not YAML text. Check the path, or save it as UTF-8.") from None
